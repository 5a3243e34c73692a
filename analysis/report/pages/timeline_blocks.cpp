#include <map>
#include <utility>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/compare/compare.h"
#include "analysis/compare/stacked_steps.h"
#include "analysis/report/exhibits.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/pages/step_notes.h"
#include "analysis/report/palette.h"

namespace roofwalk {
namespace {

// One step, with the lanes of it that are drawn.
struct DrawnStep {
    struct PickedLane {
        std::size_t row = 0;  // of the excerpt, as is the next
        std::size_t lane = 0;
        Nanos busy{};
    };

    const Breakdown& breakdown;
    std::string title;
    std::string name;
    Excerpt excerpt;
    std::vector<PickedLane> lanes;  // in the excerpt's order
    std::vector<Prose> omissions;
    bool hasHostLanes = false;

    const Lane& laneOf(const PickedLane& picked) const {
        return excerpt.rows[picked.row].lanes[picked.lane];
    }
};

// Takes the busiest lanes of these sorts, and says what the others hold.
void pickLanes(DrawnStep& step, std::initializer_list<ExcerptPiece::Sort> sorts,
               std::string_view noun) {
    constexpr std::size_t kMostLanes = 12;
    std::vector<DrawnStep::PickedLane> lanes;
    for (std::size_t at = 0; at < step.excerpt.rows.size(); ++at) {
        const ExcerptRow& row = step.excerpt.rows[at];
        if (std::ranges::count(sorts, row.pieces.front().sort) == 0) continue;
        for (std::size_t lane = 0; lane < row.lanes.size(); ++lane) {
            lanes.push_back({at, lane});
            for (const std::uint32_t piece : row.lanes[lane].rows())
                lanes.back().busy += row.range(piece).duration();
        }
    }
    if (lanes.size() > kMostLanes) {
        std::ranges::stable_sort(lanes, std::greater(), &DrawnStep::PickedLane::busy);
        Nanos rest{};
        for (const DrawnStep::PickedLane& lane : std::span(lanes).subspan(kMostLanes))
            rest += lane.busy;
        step.omissions.push_back(
            prose("Left out{}: {} of {}, with {}.",
                  step.title.empty() ? "" : " (" + toLower(step.title) + ")",
                  counted(static_cast<std::int64_t>(lanes.size() - kMostLanes), "more lane"), noun,
                  rest));
        lanes.resize(kMostLanes);
    }
    std::ranges::sort(lanes, {},
                      [](const auto& picked) { return std::pair(picked.row, picked.lane); });
    step.lanes.insert(step.lanes.end(), lanes.begin(), lanes.end());
}

DrawnStep drawnStep(const Breakdown& breakdown, const StepSpan& span, std::string title) {
    using Sort = ExcerptPiece::Sort;
    DrawnStep step{breakdown, std::move(title), span.name,
                   excerptOf(*breakdown.profile, {span.window, span.window.start, span.device},
                             breakdown.pace.slices)};
    pickLanes(step, {Sort::Annotation, Sort::Op}, "the host");
    step.hasHostLanes = !step.lanes.empty();
    pickLanes(step, {Sort::Work}, "GPU work");
    pickLanes(step, {Sort::Idle, Sort::Unrecorded}, "idle time");
    return step;
}

// The finest resolution at which the bars are few enough.
Nanos resolutionFor(std::span<const DrawnStep> steps, Nanos length, std::size_t mostBars) {
    const auto barsAt = [&](Nanos resolution) {
        std::size_t bars = 0;
        for (const DrawnStep& step : steps) {
            for (const auto& lane : step.lanes)
                bars += step.laneOf(lane).marks(step.excerpt.range, resolution).size();
        }
        return bars;
    };
    constexpr std::int64_t kFinest =
        250'000;  // parts of the length: about a pixel, fully zoomed in
    Nanos resolution = std::max(length / kFinest, Nanos{1});
    while (resolution < length && barsAt(resolution) > mostBars)
        resolution += resolution / 2 + Nanos{1};
    return resolution;
}

class TimeChartBuilder {
public:
    TimeChartBuilder(Nanos length, Nanos resolution) : m_resolution(resolution) {
        m_chart.length = length;
    }

    void add(const DrawnStep& step) {
        constexpr std::uint32_t kStepColor = 0xC9D8F0;
        const TimeRange whole = step.excerpt.range;
        m_chart.rows.push_back(
            {step.title, {{whole, whole.duration(), 1, m_chart.subjects.size()}}, true});
        m_chart.subjects.push_back({.name = step.name, .color = kStepColor});
        m_subjectRows.clear();
        std::optional<std::size_t> previous;
        for (const DrawnStep::PickedLane& lane : step.lanes) {
            const ExcerptRow& row = step.excerpt.rows[lane.row];
            m_chart.rows.push_back(
                {std::exchange(previous, lane.row) == lane.row ? "" : row.title});
            for (const Mark& mark : step.laneOf(lane).marks(whole, m_resolution))
                addBar(step, row.pieces[mark.row], mark);
        }
    }

    bool hasMerged() const { return m_hasMerged; }

    doc::Blocks finish() {
        doc::Legend legend;
        for (const auto& [order, entry] : m_legend) legend.colors.push_back(entry);
        return doc::exhibit(std::move(m_chart)) + doc::exhibit(std::move(legend));
    }

private:
    void addBar(const DrawnStep& step, const ExcerptPiece& piece, const Mark& mark) {
        const auto [place, isNew] = m_subjectRows.try_emplace(
            {piece.sort, piece.label, piece.group}, m_chart.subjects.size());
        if (isNew) m_chart.subjects.push_back(subjectOf(step, piece));
        m_chart.rows.back().bars.push_back(
            {mark.range, mark.count > 1 ? mark.busy : piece.length, mark.count, place->second});
        m_hasMerged |= mark.count > 1;
    }

    doc::TimeChart::Subject subjectOf(const DrawnStep& step, const ExcerptPiece& piece) {
        constexpr std::size_t kLongestName = 100;  // characters
        const std::string name = elide(step.excerpt.labels[piece.label], kLongestName);
        if (piece.sort == ExcerptPiece::Sort::Annotation)
            return {name, "Annotation, on the host", kAnnotationColor};
        if (piece.sort == ExcerptPiece::Sort::Op) return {name, "Op, on the host", kHostOpColor};
        if (piece.sort == ExcerptPiece::Sort::Idle) {
            m_legend[{1, indexOf(piece.cause), 0}] = {"Idle: " + toLower(name),
                                                      idleColor(piece.cause)};
            return {name, "The GPU is idle. " + std::string(idleCauseExplanation(piece.cause)),
                    idleColor(piece.cause)};
        }
        if (piece.sort != ExcerptPiece::Sort::Work) return {name, {}, idleColor(IdleCause::Queued)};

        const OpGroup& group = step.breakdown.profile->groups[piece.group];
        const std::string category(categoryLabel(piece.category, piece.kind));
        const std::uint32_t color = categoryColor(piece.category, piece.kind);
        m_legend[{0, indexOf(piece.category), indexOf(piece.kind)}] = {category, color};
        const std::string op =
            group.owner == Owner::Op ? opLabel(group) + " " + opDetail(group) : "";
        return {name, joinProse({category, elide(trim(op), kLongestName)}, " · ").plain(), color,
                Link{Link::To::Op, step.breakdown.rowOfGroup[piece.group]}};
    }

    Nanos m_resolution;
    doc::TimeChart m_chart;
    std::map<std::tuple<ExcerptPiece::Sort, StringId, GroupId>, std::size_t>
        m_subjectRows;  // of the latest step
    // Work by category and kind, and then idle time by cause.
    std::map<std::array<std::size_t, 3>, std::pair<std::string, std::uint32_t>> m_legend;
    bool m_hasMerged = false;
};

Prose sharedClockNote(const DrawnStep& step) {
    if (!step.breakdown.supports(Capability::GpuWork) || !step.breakdown.supports(Capability::Ops))
        return {};
    return "The host's lanes are on the GPU's clock, so a host that runs ahead shows later work, "
           "or none.";
}

doc::Blocks chartOfSteps(std::span<const DrawnStep> steps, std::size_t mostBars,
                         const Prose& clockNote) {
    Nanos length{1};
    for (const DrawnStep& step : steps) length = std::max(length, step.excerpt.range.end);
    const Nanos resolution = resolutionFor(steps, length, mostBars);
    TimeChartBuilder builder(length, resolution);
    std::vector<Prose> notes;
    for (const DrawnStep& step : steps) {
        builder.add(step);
        notes.insert(notes.end(), step.omissions.begin(), step.omissions.end());
    }
    notes.push_back(builder.hasMerged()
                        ? prose("Neighbours shorter than {} are merged into one bar, which is as "
                                "tall as it is full, and has the name and colour of a long one.",
                                resolution)
                        : "Nothing is merged.");
    if (std::ranges::any_of(steps, &DrawnStep::hasHostLanes))
        notes.emplace_back("Of the host, only annotations and the outermost ops are drawn.");
    notes.push_back(clockNote);
    return builder.finish() + doc::sentences(notes);
}

// A host that ran ahead can have finished before the GPU begins. Its part is then drawn apart.
doc::Blocks chartOfTypicalStep(const Breakdown& breakdown, const TypicalStep& typical,
                               std::size_t mostBars) {
    std::vector<DrawnStep> steps;
    steps.push_back(drawnStep(breakdown, typical.span, {}));
    const Prose note = sharedClockNote(steps[0]);
    if (steps[0].hasHostLanes || !typical.timing) return chartOfSteps(steps, mostBars, note);
    const TimeRange host = breakdown.profile->steps[typical.timing->row].range;
    const Nanos start = typical.span.window.start;
    if (host.start >= start) return chartOfSteps(steps, mostBars, note);
    DrawnStep launching =
        drawnStep(breakdown, {"Launched earlier", {host.start, std::min(host.end, start)}}, "Host");
    if (!launching.hasHostLanes) return chartOfSteps(steps, mostBars, note);
    steps[0].title = "GPU";
    steps.push_back(std::move(launching));
    return chartOfSteps(steps, mostBars,
                        prose("The host began this step {} before the GPU came to it, so each is "
                              "drawn from its own start.",
                              start - host.start));
}

Prose whichStep(const Breakdown& breakdown, const TypicalStep& typical) {
    const Prose drawn =
        prose("{} takes {}.", strong(typical.span.name), typical.span.window.duration());
    if (!typical.timing) return drawn;
    const StepTime& step = *breakdown.pace.step();
    if (typical.timing->state != StepState::Warm)
        return drawn + prose(" No step is warm: this one is {}.", stepStateText(*typical.timing));
    if (step.warm < 2) return drawn + " It is warm.";
    // Their median lies between them, and may be far from both.
    if (step.warm == 2) return drawn + " It is one of 2 warm steps.";
    return drawn + prose(" Of the {} warm {}steps, it is nearest to the median.", step.warm,
                         step.kind ? std::string(batchKindKey(*step.kind)) + " " : "");
}

Prose whyNoStep(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    if (profile.supports(Capability::Steps))
        return "No step can be timed here, so all the work is drawn.";
    return prose("No steps were found, so the whole run is drawn. {}",
                 profile.howToGet(Capability::Steps));
}

}  // namespace

doc::Blocks timelineBlocks(const Breakdown& breakdown, std::size_t mostBars) {
    if (!breakdown.supports(Capability::Timestamps))
        return whyMissing(breakdown, {Capability::Timestamps}, "timeline");
    const std::optional<TypicalStep> typical = typicalStepOf(breakdown);
    if (!typical) return doc::paragraph("There is no work in this range.");
    return doc::paragraph(typical->isStep ? whichStep(breakdown, *typical) : whyNoStep(breakdown)) +
           chartOfTypicalStep(breakdown, *typical, mostBars);
}

doc::Blocks timelineBlocks(const Comparison& comparison, std::size_t mostBars) {
    std::vector<DrawnStep> steps;
    for (const ComparedRun* run : {&comparison.before, &comparison.after}) {
        if (!run->breakdown.supports(Capability::Timestamps))
            return doc::paragraph(
                prose("`{}` has no timestamps, so there is no timeline. Compare with its trace.",
                      run->name()));
        const std::vector<StepSpan> spans = stepSpansOf(*run);
        if (spans.empty())
            return doc::paragraph(prose("`{}` has no work in this range.", run->name()));
        steps.push_back(drawnStep(run->breakdown,
                                  spans[stepsByLength(spans)[(spans.size() - 1) / 2]],
                                  steps.empty() ? "Before" : "After"));
    }
    return doc::paragraph(comparison.isPerStep()
                              ? "Of each run's compared steps, this is the one of median length."
                              : "The runs are compared whole, and drawn whole.") +
           chartOfSteps(steps, mostBars, sharedClockNote(steps[0]));
}

}  // namespace roofwalk
