// How TimelineView shows the critical path and the predicted step.

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/theme/style_sheet.h"
#include "widgets/theme/theme.h"
#include "widgets/theme/time_colors.h"
#include "widgets/timeline/timeline_view.h"

namespace roofwalk {
namespace {

// Of the colours that take enough time to be seen.
RichText timelineLegend(const Breakdown& run) {
    constexpr double kLeastShare = 0.01;
    RichText legend;
    for (const CategoryStats& stats : run.categories) {
        if (run.shareOf(stats) >= kLeastShare)
            legend += rich::legendEntry(colorOf(stats.category, stats.kind),
                                        categoryLabel(stats.category, stats.kind));
    }
    RichText causes;
    for (const IdleCause cause : kIdleCauses) {
        if (share(run.pace.idle[cause], run.pace.extent) >= kLeastShare)
            causes += rich::legendEntry(colorOf(cause), idleCauseLabel(cause));
    }
    if (!causes.empty() && run.supports(Capability::Launches))
        legend += rich::muted("Idle: ") + causes;
    return legend.empty() ? legend : legend + rich::text("\n");
}

}  // namespace

void TimelineView::addModelActions() {
    const auto addToggle = [this](const QString& text, Qt::Key key, QToolButton* button,
                                  const Callback& run) {
        addCanvasAction(m_canvas, text, {key}, run);
        QAction* action = actions().back();
        action->setCheckable(true);
        button->setDefaultAction(action);
        setLook(button, "toggle");
        return action;
    };
    m_pathAction = addToggle("Critical path", Qt::Key_K, m_pathButton, [this] {
        if (!m_pathAction->isChecked()) return showAgain();
        const auto isInSight = [this](TimeRange window) {
            return overlap(window, m_canvas->viewport().visible()) > Nanos{};
        };
        const PathShares& critical = *document().snapshot().critical;
        if (std::ranges::none_of(critical.path().windows, isInSight))
            return bringUp(TimelineTopic::CriticalPath);
        showAgain();
    });
    m_pathAction->setToolTip("Draw the chain that decides the step's time, and dim the rest (K)");
    m_predictedAction = addToggle("Predicted step", Qt::Key_T, m_predictedButton, [this] {
        m_predictedAction->isChecked() ? bringUp(TimelineTopic::PredictedStep) : showAgain();
    });
    m_predictedAction->setToolTip(
        "Draw the step with what is supposed, under the recorded one (T)");
    m_predictedAction->setChecked(true);
}

bool TimelineView::showsPath() const {
    return m_pathAction->isChecked() && document().snapshot().critical->exists();
}

void TimelineView::bringUp(TimelineTopic topic) {
    const bool isPath = topic == TimelineTopic::CriticalPath;
    const StepModel& model = document().unsearched().stepModel;
    (isPath ? m_pathAction : m_predictedAction)->setChecked(!isPath || model.predicts());
    if (!model.predicts()) {
        document().tell(qt("The step cannot be replayed. " + model.withheld));
    } else if (!isPath && document().scenario().items().empty()) {
        document().tell("Tick a fix, or make a selection faster, to see the step with it");
    } else {
        m_destination = topic;
    }
    showAgain();
}

// To the step that is predicted, or to the steps that have a path.
void TimelineView::goTo(TimelineTopic topic) {
    if (!m_timeline) return;
    const Forecast* forecast = document().scenario().forecast();
    std::vector<TimeRange> ranges = document().snapshot().critical->path().windows;
    if (topic == TimelineTopic::PredictedStep) {
        if (!forecast || forecast->tracks.empty()) return;
        ranges = {forecast->recordedStep};
    }
    if (ranges.empty()) return;
    TimeRange all = ranges.front();
    for (const TimeRange range : ranges) all = hull(all, range);
    m_canvas->showRange(withMargin(all, 0.03));
    m_canvas->revealDerivedTracks();
}

void TimelineView::showScenario() {
    const Scenario& scenario = document().scenario();
    m_predictedButton->setVisible(!scenario.items().empty() &&
                                  document().snapshot().critical->exists());
    if (!m_timeline) return;
    DerivedTracks tracks;
    if (m_pathTrack) tracks.push_back(m_pathTrack);
    if (const Forecast* forecast = scenario.forecast(); forecast && m_predictedAction->isChecked())
        tracks.insert(tracks.end(), forecast->tracks.begin(), forecast->tracks.end());
    m_canvas->setDerivedTracks(std::move(tracks));
    if (!m_canvas->focused()) showDetails();
    if (m_destination && !m_lighting.isBusy() && !scenario.runner().isBusy())
        goTo(*std::exchange(m_destination, std::nullopt));
}

// What the derived tracks are, or else what the colours mean and how to move.
RichText TimelineView::hintText() {
    const auto linkTo = [this](const char* text, TimelineTopic topic) {
        return m_details->link(rich::unbroken(rich::text(text)), [this, topic] { goTo(topic); });
    };
    const StepModel& model = document().unsearched().stepModel;
    RichText hint;
    if (m_pathTrack) {
        const auto replayed = std::ssize(document().snapshot().critical->path().windows);
        const std::string where =
            model.isWholeRun ? "" : " of " + counted(replayed, "replayed step");
        hint = rich::muted("Work off the critical path" + where + " is dimmed. ") +
               linkTo("Go there", TimelineTopic::CriticalPath);
    }
    if (std::ssize(m_canvas->derivedTracks()) > (m_pathTrack ? 1 : 0)) {
        hint += rich::muted(prose("{}The prediction lies under {}. ", hint.empty() ? "" : "\n",
                                  model.isWholeRun ? "what was recorded" : "one typical step")) +
                linkTo("Fit it", TimelineTopic::PredictedStep);
    }
    if (!hint.empty()) return hint;
    return timelineLegend(document().unsearched()) +
           rich::muted(
               std::string(
                   "The wheel or W and S zoom; a drag or A and D pan. Drag along the ruler to "
                   "measure and filter.") +
               (m_timeline->profile->supports(Capability::GpuWork)
                    ? " Click a gap to see why the GPU waited."
                    : ""));
}

}  // namespace roofwalk
