#pragma once

#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/timeline/minimap.h"

namespace roofwalk {

// When things ran: GPU streams above the threads that launched their work.
class TimelineView : public DocumentView {
public:
    explicit TimelineView(Document& document);

private:
    void showProfile() override;
    void showSnapshot() override;
    void showSelection() override;
    void showScenario() override;

    QLayout* makeTopRow();
    QWidget* makeBottomRow();
    void addTimelineActions();
    void forgetRun();
    std::optional<EmptyReason> whyNoTracks() const;

    void addModelActions();
    bool showsPath() const;
    void bringUp(TimelineTopic topic);
    void goTo(TimelineTopic topic);
    RichText hintText();

    void pick(std::optional<SpanRef> span);
    void focusOn(std::optional<SpanRef> span);
    void showDetails(const RichText& more = {});
    void fitSelection();

    std::optional<std::size_t> focusedMatch() const;
    void stepThroughMatches(int step);
    void showMatchCount();

    TimelineCanvas* m_canvas;
    Minimap* m_minimap;
    EmptyState* m_empty = nullptr;
    QToolButton* m_framesButton = nullptr;
    QAction* m_pathAction = nullptr;
    QAction* m_predictedAction = nullptr;
    QToolButton* m_pathButton = textButton({}, [] {});
    QToolButton* m_predictedButton = textButton({}, [] {});
    TextBlock* m_details = new TextBlock("timeline details", 0);
    QWidget* m_stepper = new QWidget;
    QLabel* m_matchCount = mutedLabel();

    std::shared_ptr<const Timeline> m_timeline;       // null until it is laid out
    Selection m_followed;                             // that the focus already answers to
    std::shared_ptr<const DerivedTrack> m_pathTrack;  // of the spotlight on show
    std::optional<TimelineTopic> m_destination;       // to go to, once there is something to see
    JobRunner m_layingOut;
    JobRunner m_lighting;
    JobRunner m_explaining;
};

}  // namespace roofwalk
