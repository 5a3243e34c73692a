#include "model/saved_place.h"

#include "analysis/base/text.h"
#include "analysis/saved/saved_work.h"
#include "model/qt_text.h"

namespace roofwalk {
namespace {

// A run of a span, a step, or all work with some name.
Selection selectionOfSubject(const Profile& profile, const Filter& subject, std::string title) {
    if (subject.kind == FilterKind::Run) {
        const std::vector<HostSpan> runs = runsNamed(profile.trace, subject.text);
        return subject.run < runs.size()
                   ? selectionOfHostSpan(profile, runs[subject.run], std::move(title))
                   : Selection{};
    }
    if (subject.kind == FilterKind::Step) {
        const auto step =
            std::ranges::find(profile.steps, parseInteger(subject.text), &Step::number);
        return step == profile.steps.end() ? Selection{}
                                           : selectionOfStep(profile, *step, std::move(title));
    }
    Selection selection = selectionOfFilter(profile, subject);
    if (!selection.empty()) selection.title = std::move(title);
    return selection;
}

Filter filterOfSpan(const Trace& trace, HostSpan span) {
    const std::vector<HostSpan> runs = runsNamed(trace, nameOfSpan(trace, span));
    return {.kind = FilterKind::Run,
            .text = std::string(nameOfSpan(trace, span)),
            .run = static_cast<std::size_t>(std::ranges::find(runs, span) - runs.begin())};
}

SavedSelection savedSelectionOf(const Document& document) {
    const Selection& selection = document.selection();
    const Profile& profile = document.profile();
    if (selection.finding) return {{.finding = document.findings().ranked[*selection.finding].id}};
    if (selection.span)
        return {.title = selection.title, .subject = filterOfSpan(profile.trace, *selection.span)};
    SavedSelection saved{.title = selection.title, .subject = selection.subject};
    const auto pathsOf = [&](const Selection& some) {
        return selectedPaths(document.breakdown(), some);
    };
    if (selection.subject &&
        pathsOf(selectionOfSubject(profile, *selection.subject, {})) == pathsOf(selection))
        return saved;
    saved.work = savedWorkOf(profile, {selection.groups, selection.paths});
    // Whole ops are near enough, and the file stays small.
    constexpr std::size_t kMostSavedParts = 2000;
    if (saved.work.parts.size() > kMostSavedParts) saved.work.parts.clear();
    if (selection.call == kNone<CallId> || profile.eventsOf(selection.call).empty()) return saved;
    saved.isWholeCall = selection.event == kNone<EventId>;
    saved.launch =
        profile.trace.gpu
            .start[saved.isWholeCall ? profile.eventsOf(selection.call).front() : selection.event];
    return saved;
}

std::optional<EventId> eventStartingAt(const Profile& profile, Nanos start,
                                       const Selection& among) {
    const GpuEvents& gpu = profile.trace.gpu;
    for (const EventId event : gpu.ids()) {
        if (gpu.start[event] == start && among.contains(profile.groupOf(event))) return event;
    }
    return std::nullopt;
}

Selection selectionOfSaved(const Document& document, const SavedSelection& saved) {
    const Profile& profile = document.profile();
    const std::vector<Finding>& ranked = document.findings().ranked;
    if (const auto finding = std::ranges::find(ranked, saved.work.finding, &Finding::id);
        finding != ranked.end())
        return selectionOfFinding(profile, document.findings(), finding - ranked.begin());
    if (saved.subject && saved.work.ops.empty())
        return selectionOfSubject(profile, *saved.subject, saved.title);
    WorkRows rows = rowsOf(profile, saved.work);
    if (rows.groups.empty()) return {};
    Selection selection{.groups = std::move(rows.groups),
                        .paths = std::move(rows.paths),
                        .title = saved.title,
                        .subject = saved.subject};
    const auto event =
        saved.launch ? eventStartingAt(profile, *saved.launch, selection) : std::nullopt;
    if (!event) return selection;
    return saved.isWholeCall ? selectionOfCall(profile, profile.links[*event].call)
                             : selectionOfEvent(profile, *event);
}

// Returns the labels of those whose ops have gone.
std::vector<std::string> supposeAgain(Document& document, std::span<const SavedSupposition> items) {
    std::vector<std::string> lost;
    for (const SavedSupposition& saved : items) {
        WorkRows rows = rowsOf(document.profile(), saved.work);
        const Supposition item{
            saved.kind,
            {saved.work.finding, std::move(rows.groups), std::move(rows.paths), saved.filters},
            saved.subject};
        if (item.work.groups.empty() && !saved.work.ops.empty()) {
            lost.push_back(item.label());
        } else {
            document.scenario().set(item, true);
        }
    }
    return lost;
}

}  // namespace

SavedRun savedRunOf(const Document& document) {
    const Baseline& baseline = document.baseline();
    SavedRun saved{.source = document.source(),
                   .fingerprint = fingerprintOf(document.profile()),
                   .query = document.query(),
                   .grouping = document.grouping(),
                   .view = document.view().toStdString(),
                   .selection = savedSelectionOf(document),
                   .baseline = baseline.chosen(),
                   .isBaselineAfter = baseline.isSwapped(),
                   .notes = document.notebook().notes()};
    // The lowest rank, which opens by default, may be another one later.
    if (!saved.source.rank) saved.source.rank = noteRank(document.profile());
    for (const Supposition& item : document.scenario().items()) {
        SavedWork work = savedWorkOf(document.profile(), {item.work.groups, item.work.paths});
        work.finding = item.work.finding;
        saved.suppositions.push_back({item.kind, std::move(work), item.work.filters, item.subject});
    }
    return saved;
}

std::vector<std::string> returnToPlace(Document& document, const SavedRun& saved) {
    std::vector<std::string> gone;
    document.baseline().clear();
    if (saved.baseline) document.baseline().open(*saved.baseline, saved.isBaselineAfter);
    if (const auto lost = supposeAgain(document, saved.suppositions); !lost.empty())
        gone.push_back("No longer supposed, as the run has no such work: " + listInWords(lost, 3) +
                       ".");
    if (!saved.view.empty()) Q_EMIT document.viewRequested(qt(saved.view));
    document.select(selectionOfSaved(document, saved.selection));
    if (document.selection() == Selection{} && saved.selection != SavedSelection{})
        gone.emplace_back("What was selected is no longer there.");
    return gone;
}

}  // namespace roofwalk
