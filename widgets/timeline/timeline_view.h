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

    QLayout* makeTopRow();
    QWidget* makeBottomRow();
    void addTimelineActions();
    void forgetRun();
    std::optional<EmptyReason> whyNoTracks() const;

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
    TextBlock* m_details = new TextBlock("timeline details", 0);
    QWidget* m_stepper = new QWidget;
    QLabel* m_matchCount = mutedLabel();

    std::shared_ptr<const Timeline> m_timeline;  // null until it is laid out
    Selection m_followed;                        // that the focus already answers to
    JobRunner m_layingOut;
    JobRunner m_lighting;
    JobRunner m_explaining;
};

}  // namespace roofwalk
