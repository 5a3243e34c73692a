#include "widgets/timeline/timeline_view.h"

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/node_filters.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/theme/style_sheet.h"
#include "widgets/timeline/span_text.h"

namespace roofwalk {
namespace {

constexpr std::array kFrameChoices{std::pair{PythonFrames::Folded, "Fold wrappers"},
                                   std::pair{PythonFrames::All, "All frames"},
                                   std::pair{PythonFrames::Own, "Without the framework's"},
                                   std::pair{PythonFrames::Hidden, "No frames"}};

struct Lighting {
    Spotlight spotlight;
    std::shared_ptr<const DerivedTrack> path;  // null unless it is asked for
};

// The inspector, which also names the selection, is often shut beside the timeline.
RichText selectionNote(const Document& document) {
    const Selection& selection = document.selection();
    if (selection.empty()) return {};
    std::string name = selection.title;
    if (selection.finding) {
        name = numberedSubject(document.findings(), *selection.finding);
    } else if (name.empty()) {
        name = filterOfGroups(document.profile(), selection.groups).label;
    }
    return rich::text(prose("Selected: {}. ", strong(elide(name, 60))));
}

}  // namespace

TimelineView::TimelineView(Document& document)
    : DocumentView(document),
      m_canvas(new TimelineCanvas({
          .picked = [this](std::optional<SpanRef> span) { pick(span); },
          .measured = [&document](std::optional<TimeRange> range) { document.setRange(range); },
          .pickedMoment =
              [&document](MemoryPoint moment) {
                  document.select(selectionOfMoment(document.breakdown(), moment));
              },
          .askedForMemory = [&document] { document.showView("memory"); },
      })),
      m_minimap(new Minimap(*m_canvas)) {
    fillWithSurface(this);
    setFocusProxy(m_canvas);
    auto* content = new QWidget;
    QVBoxLayout* layout = columnLayout(content);
    layout->addLayout(makeTopRow());
    layout->addWidget(m_canvas, 1);
    layout->addWidget(makeBottomRow());
    m_empty = new EmptyState(content);
    columnLayout(this)->addWidget(m_empty);
    addTimelineActions();
    addModelActions();
    addSelectionMenu(m_canvas, document);

    for (const JobRunner* runner : {&m_layingOut, &m_lighting, &m_explaining}) {
        document.watch(*runner);
    }
    // At once, even out of sight: a timeline keeps its whole run in memory.
    connect(&document, &Document::profileChanged, this, &TimelineView::forgetRun);
    connect(&document, &Document::queryChanged, this,
            [this, &document] { m_canvas->setMeasured(document.query().window.range); });
    connect(&document, &Document::selectionCleared, this, [this] {
        if (!m_canvas->focused()) return;
        m_canvas->setFocused(std::nullopt);
        showAgain();
    });
    connect(&document, &Document::timelineRequested, this, &TimelineView::bringUp);
    onThemeChange(this, [this] {
        m_canvas->takeTheme();
        m_minimap->redraw();
    });
}

QLayout* TimelineView::makeTopRow() {
    m_framesButton = menuButton("Python", [this](QMenu* menu) {
        for (const auto& choice : kFrameChoices) {
            addMenuChoice(menu, choice.second, choice.first == m_canvas->pythonFrames(),
                          [this, &choice] { m_canvas->setPythonFrames(choice.first); });
        }
    });
    QToolButton* fit = iconButton(Glyph::Fit, "Fit", [this] { m_canvas->showAll(); });
    fit->setToolTip("Fit the whole run (0). F fits the selection.");
    // The controls stand over the tracks' names, so that the minimap is as wide as the ruler.
    auto* controls = new QWidget;
    controls->setFixedWidth(m_canvas->gutter());
    QHBoxLayout* buttons = rowLayout(controls);
    buttons->setContentsMargins(4, 0, 2, 0);
    buttons->addWidget(m_framesButton);
    buttons->addStretch();
    buttons->addWidget(fit);
    QHBoxLayout* row = rowLayout();
    row->setContentsMargins(0, 3, kScrollBarWidth, 1);
    row->addWidget(controls);
    row->addWidget(m_minimap, 1);
    return row;
}

QWidget* TimelineView::makeBottomRow() {
    m_matchCount->setObjectName("match count");
    QHBoxLayout* stepper = rowLayout(m_stepper, 2);
    stepper->addWidget(m_matchCount);
    stepper->addWidget(
        iconButton(Glyph::Back, "Previous match (Shift+N)", [this] { stepThroughMatches(-1); }));
    stepper->addWidget(
        iconButton(Glyph::Forward, "Next match (N)", [this] { stepThroughMatches(1); }));

    auto* strip = new QWidget;
    strip->setMinimumHeight(em(2) + 6);  // two lines, so that few clicks move the canvas
    QHBoxLayout* row = rowLayout(strip, 8);
    row->setContentsMargins(10, 2, 6, 2);
    row->addWidget(m_details, 1, Qt::AlignVCenter);
    row->addWidget(m_stepper);
    row->addWidget(m_predictedButton);
    row->addWidget(m_pathButton);
    return strip;
}

void TimelineView::addTimelineActions() {
    const auto add = [this](const QString& text, const QKeySequence& keys, const Callback& run) {
        addCanvasAction(m_canvas, text, {keys}, run);
    };
    m_canvas->addMoveActions(*this);
    add("Fit the selection", Qt::Key_F, [this] { fitSelection(); });
    add("Next match", Qt::Key_N, [this] { stepThroughMatches(1); });
    add("Previous match", Qt::SHIFT | Qt::Key_N, [this] { stepThroughMatches(-1); });
    add("Filter to the outlined span, or to what is in sight", Qt::Key_R, [this] {
        if (!m_timeline) return;
        const std::optional<SpanRef> span = m_canvas->focused();
        document().setRange(span ? m_timeline->range(*span) : m_canvas->viewport().visible());
    });
    add("Show or hide Python frames", Qt::Key_P, [this] {
        const bool isHidden = m_canvas->pythonFrames() == PythonFrames::Hidden;
        m_canvas->setPythonFrames(isHidden ? PythonFrames::Folded : PythonFrames::Hidden);
    });
    add("Fold or unfold wrappers", Qt::Key_U, [this] {
        const bool isFolded = m_canvas->pythonFrames() == PythonFrames::Folded;
        m_canvas->setPythonFrames(isFolded ? PythonFrames::All : PythonFrames::Folded);
    });
    add("Fold or unfold all tracks", Qt::Key_C, [this] { m_canvas->foldOrUnfoldAll(); });
}

void TimelineView::forgetRun() {
    for (JobRunner* runner : {&m_layingOut, &m_lighting, &m_explaining}) {
        runner->cancelQuietly();
    }
    m_timeline.reset();
    m_followed = {};
    m_pathTrack.reset();
    m_destination.reset();
    m_canvas->setTimeline(nullptr);
    m_minimap->redraw();
}

void TimelineView::showProfile() {
    const std::optional<EmptyReason> reason = whyNoTracks();
    m_empty->setReason(reason);
    if (reason) return;
    m_framesButton->setVisible(
        std::ranges::any_of(document().profile().trace.threads,
                            [](const Thread& thread) { return thread.frames.size() > 0; }));
    m_details->setContent(rich::muted("Laying out the tracks…"));
    m_stepper->hide();
    m_layingOut.start(
        [profile = document().breakdown().profile](const Job& job) {
            return std::make_shared<const Timeline>(timelineOf(profile, job));
        },
        [this](std::shared_ptr<const Timeline> timeline) {
            m_timeline = std::move(timeline);
            m_canvas->setTimeline(m_timeline);
            m_minimap->redraw();
            showAgain();
        });
}

void TimelineView::showSnapshot() {
    m_canvas->setMeasured(document().query().window.range);
    m_pathButton->setVisible(document().snapshot().critical->exists());
}

void TimelineView::showSelection() {
    if (!m_timeline) return;
    const Selection& selection = document().selection();
    std::optional<SpanRef> focused = m_canvas->focused();
    if (std::exchange(m_followed, selection) != selection) {
        focused = selection.span ? spanOnTimeline(*m_timeline, *selection.span) : std::nullopt;
        if (selection.call != kNone<CallId>) focused = spanOf(*m_timeline, selection.call);
        if (selection.event != kNone<EventId>) focused = spanOf(*m_timeline, selection.event);
        if (focused) m_canvas->reveal(*focused);
    }
    focusOn(focused);
    m_canvas->setMoment(selection.moment);
    m_lighting.start(
        [timeline = m_timeline, snapshot = document().snapshot(), selection,
         withPath = showsPath()](const Job& job) -> Lighting {
            Spotlight lit = spotlightOf(*timeline, snapshot, selection, job);
            if (!withPath) return {std::move(lit), nullptr};
            const CriticalPath& path = snapshot.critical->path();
            return {narrowedToPath(std::move(lit), *timeline, path, job),
                    criticalTrackOf(*timeline->profile, path)};
        },
        [this](Lighting lighting) {
            m_canvas->setSpotlight(std::move(lighting.spotlight));
            m_pathTrack = std::move(lighting.path);
            showMatchCount();
            showScenario();
        });
}

std::optional<EmptyReason> TimelineView::whyNoTracks() const {
    const Profile& profile = document().profile();
    if (auto reason = whyUnsupported(document(), {Capability::Timestamps})) {
        reason->remedy = "Show the flame graph";
        reason->runRemedy = [this] { document().showView("flame"); };
        return reason;
    }
    const bool hasSpans = std::ranges::any_of(profile.trace.threads, [](const Thread& thread) {
        return thread.frames.size() + thread.annotations.size() + thread.runtime.size() > 0;
    });
    return hasSpans || !profile.groups.empty() ? std::nullopt : whyNoOps(document());
}

void TimelineView::pick(std::optional<SpanRef> span) {
    focusOn(span);
    // A gap is no op, so it leaves the selection alone.
    if (span && m_timeline->tracks[span->track].kind == TrackKind::Idle) return;
    m_followed = {};
    if (span) {
        m_followed = selectionOfSpan(*m_timeline, onHost(*m_timeline, *span),
                                     spanTitle(*m_timeline, *span).toStdString());
    }
    document().select(m_followed);
}

void TimelineView::focusOn(std::optional<SpanRef> span) {
    m_explaining.cancel();
    m_canvas->setFocused(span);
    showDetails();
    showMatchCount();
    if (!span || m_timeline->tracks[span->track].kind != TrackKind::Idle) return;
    const IdleSlice slice = sliceOf(*m_timeline, *span);
    m_explaining.start(
        [profile = m_timeline->profile, slice](const Job&) {
            return hostWorkDuring(*profile, {&slice, 1});
        },
        [this, slice](const HostWork& work) {
            const QString stack = qt(framesText(*m_timeline->profile, work.chain));
            const RichText copy =
                m_details->link(rich::text(stack.isEmpty() ? "" : "Copy call stack"),
                                [this, stack] { copyText(document(), stack, "the call stack"); });
            showDetails(hostWorkText(*m_timeline->profile, slice, work) + rich::text(" ") + copy);
        });
}

void TimelineView::showDetails(const RichText& more) {
    const std::optional<SpanRef> span = m_canvas->focused();
    if (!span) return m_details->setContent(selectionNote(document()) + hintText());
    RichText text = spanDetails(*m_timeline, *span) + more;
    const EventId event = eventOf(*m_timeline, *span);
    const auto launch = event == kNone<EventId> ? std::nullopt : launchOf(*m_timeline, event);
    if (launch && !m_timeline->tracks[span->track].stretches) {
        const auto showBoth = [this, launch, work = spanOf(*m_timeline, event)] {
            if (!m_timeline) return;
            const TimeRange from = m_timeline->range(*launch);
            const TimeRange to = m_timeline->range(work);
            m_canvas->reveal(*launch);
            m_canvas->showRange(
                withMargin({std::min(from.start, to.start), std::max(from.end, to.end)}, 0.1));
        };
        text += rich::text(" ") + m_details->link(rich::text("Show both"), showBoth);
    }
    m_details->setContent(text);
}

void TimelineView::fitSelection() {
    if (!m_timeline) return;
    if (const std::optional<SpanRef> span = m_canvas->focused()) {
        m_canvas->reveal(*span);
        return m_canvas->showRange(withMargin(m_timeline->range(*span), 0.25));
    }
    const std::vector<SpanRef>& matches = m_canvas->spotlight().matches;
    TimeRange range = document().query().window.range.value_or(m_canvas->viewport().bounds());
    if (!matches.empty()) range = m_timeline->range(matches.front());
    for (const SpanRef match : matches)
        range.end = std::max(range.end, m_timeline->range(match).end);
    m_canvas->showRange(withMargin(range, 0.03));
}

std::optional<std::size_t> TimelineView::focusedMatch() const {
    const std::optional<SpanRef> span = m_canvas->focused();
    if (!span) return std::nullopt;
    const std::vector<SpanRef>& matches = m_canvas->spotlight().matches;
    const auto startOf = [this](SpanRef match) { return m_timeline->range(match).start; };
    const auto first = std::ranges::lower_bound(matches, startOf(*span), {}, startOf);
    const auto last = std::ranges::upper_bound(matches, startOf(*span), {}, startOf);
    const auto found = std::find(first, last, *span);
    if (found == last) return std::nullopt;
    return found - matches.begin();
}

// From the outlined span, else from the left edge of the view. The selection stays as it is,
// unless it is itself one call.
void TimelineView::stepThroughMatches(int step) {
    const std::vector<SpanRef>& matches = m_canvas->spotlight().matches;
    if (matches.empty()) return document().tell("Select or search for something to step through");
    const auto startOf = [this](SpanRef match) { return m_timeline->range(match).start; };
    std::size_t next = 0;
    if (const std::optional<std::size_t> current = focusedMatch()) {
        next = *current + step;
    } else {
        const std::optional<SpanRef> span = m_canvas->focused();
        const Nanos from = span ? startOf(*span) : m_canvas->viewport().visible().start;
        next = std::ranges::lower_bound(matches, from, {}, startOf) - matches.begin();
        if (step < 0) --next;
    }
    const SpanRef match = matches[(next + matches.size()) % matches.size()];
    m_canvas->reveal(match);
    document().selection().call == kNone<CallId> ? focusOn(match) : pick(match);
}

void TimelineView::showMatchCount() {
    const std::vector<SpanRef>& matches = m_canvas->spotlight().matches;
    m_stepper->setVisible(!matches.empty());
    if (matches.empty()) return;
    const TrackKind kind = m_timeline->tracks[matches.front().track].kind;
    const char* noun = kind == TrackKind::Idle ? "gap" : kind == TrackKind::Ops ? "call" : "event";
    const std::optional<std::size_t> current = focusedMatch();
    const std::string place =
        current ? formatCount(static_cast<std::int64_t>(*current) + 1) + " of " : "";
    m_matchCount->setText(qt(place + counted(std::ssize(matches), noun)));
}

}  // namespace roofwalk
