#include "analysis/report/pages/run_figures.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/caveats.h"
#include "analysis/memory/memory_text.h"
#include "analysis/report/pages/step_notes.h"
#include "analysis/report/palette.h"

namespace roofwalk {
namespace {

// Of an even number, the host's step time is the lower of the middle two.
std::string hostStepBasis(std::size_t steps) {
    if (steps < 2) return {};
    return steps == 2 ? "the shorter of 2 steps" : fmt::format("median of {} steps", steps);
}

// "batch of 4", which is what makes tokens per second and time per token agree.
std::string decodeBatchText(const Breakdown& breakdown, const StepTime& typical) {
    if (typical.kind != BatchKind::Decode) return {};
    std::set<std::int64_t> sizes;
    for (const StepTiming& step : breakdown.pace.steps) {
        const std::optional<Batch>& batch = breakdown.profile->steps[step.row].batch;
        if (step.isJudged && batch && batch->kind == BatchKind::Decode && batch->tokens)
            sizes.insert(batch->requests.value_or(*batch->tokens));
    }
    if (sizes.empty()) return {};
    return sizes.size() == 1 ? fmt::format("batch of {}", *sizes.begin())
                             : fmt::format("batches of {} to {}", *sizes.begin(), *sizes.rbegin());
}

std::vector<RunFigure> stepFigures(const Breakdown& breakdown) {
    std::vector<RunFigure> figures;
    for (const StepTime& step : breakdown.pace.times) {
        const Prose serving =
            joinProse({decodeBatchText(breakdown, step), servingRateText(step)}, ": ");
        figures.push_back(
            {.id = RunFigure::Id::StepTime,
             .name = step.kind ? capitalised(batchKindKey(*step.kind)) : "Step time",
             .value = formatTime(step.time),
             .note = joinProse({stepBasisText(step), serving}, "; ").plain(),
             .meaning = "From the end of one step's GPU work to the end of the next's. The range "
                        "is of all warm steps up to five, and of the middle half of more."});
    }
    if (!breakdown.supports(Capability::GpuWork) && breakdown.stepTime) {
        figures.push_back({.id = RunFigure::Id::StepTime,
                           .name = "Step time",
                           .value = formatTime(*breakdown.stepTime),
                           .basis = "on the host",
                           .note = hostStepBasis(breakdown.steps.size()),
                           .meaning = "On the host, from the steps' annotations."});
    }
    return figures;
}

std::string totalsScope(const Breakdown& breakdown) {
    constexpr double kAllOfIt = 0.99;
    if (breakdown.steps.empty()) return {};
    Nanos inSteps{};
    for (const StepStats& step : breakdown.steps) inSteps += step.time;
    const Window& window = breakdown.query.window;
    if (!window.range && share(inSteps, breakdown.activity.time) >= kAllOfIt)
        return breakdown.steps.size() > 1 ? "over " + counted(std::ssize(breakdown.steps), "step")
                                          : "";
    return window.range || window.steps || window.warmOnly ? "over the range"
                                                           : "over the whole trace";
}

std::optional<RunFigure> timeFigure(const Breakdown& breakdown) {
    const bool cpuOnly = !breakdown.profile->supports(Capability::GpuWork);
    return RunFigure{.id = RunFigure::Id::Time,
                     .name = timeName(*breakdown.profile),
                     .value = formatTime(cpuOnly ? breakdown.wholeWeight : breakdown.activity.time),
                     .basis = "in " + (cpuOnly ? counted(std::ssize(breakdown.calls), "call")
                                               : counted(breakdown.activity.events, "event")),
                     .note = totalsScope(breakdown),
                     .meaning = cpuOnly
                                    ? "The sum of the ops' own times."
                                    : "The sum of the durations of kernels, copies and memsets."};
}

std::optional<RunFigure> spanFigure(const Breakdown& breakdown) {
    const Activity& activity = breakdown.activity;
    if (!activity.hasSpan || activity.span == Nanos{}) return std::nullopt;
    return RunFigure{.id = RunFigure::Id::Span,
                     .name = "Span",
                     .value = formatTime(activity.span),
                     .basis = "from the first GPU event to the last",
                     .meaning = "From the first GPU event to the last."};
}

struct KnownRate {
    double flopsPerSecond = 0;
    double ofPeak = 0;
};

KnownRate rateOverJudgedSteps(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    Table<GroupId, std::int64_t> calls(profile.groups.size());
    for (const CallId call : breakdown.calls) {
        if (breakdown.pace.judges(profile.calls[call])) ++calls[profile.groupOf(call)];
    }
    KnownRate sum;
    for (const GroupId group : profile.groups.ids()) {
        const Cost* cost = profile.groups[group].knownCost();
        if (!cost || !cost->flops) continue;
        const double rate = *cost->flops * static_cast<double>(calls[group]) /
                            toSeconds(breakdown.pace.steady.whole);
        sum.flopsPerSecond += rate;
        if (const auto peak = breakdown.gpu ? peakRate(*breakdown.gpu, cost->math) : std::nullopt)
            sum.ofPeak += rate / *peak;
    }
    return sum;
}

// Beside a step time, a rate is of the same steps. Only the span is a sum over several devices.
std::optional<RunFigure> rateFigure(const Breakdown& breakdown) {
    if (!breakdown.flopRate) return std::nullopt;
    const auto devices = std::ranges::count_if(breakdown.activity.spans,
                                               [](const auto& span) { return span.has_value(); });
    const bool isOfSteps =
        breakdown.pace.step() && breakdown.pace.steady.whole > Nanos{} && devices == 1;
    const KnownRate rate = isOfSteps
                               ? rateOverJudgedSteps(breakdown)
                               : KnownRate{*breakdown.flopRate, breakdown.peakShare.value_or(0)};
    if (rate.flopsPerSecond <= 0) return std::nullopt;
    const std::string scope = isOfSteps ? "over the step" : "over the span";
    return RunFigure{
        .id = RunFigure::Id::Rate,
        .name = "Rate",
        .value = formatFlopRate(rate.flopsPerSecond),
        .basis = "of known FLOPs " + scope,
        .note = breakdown.peakShare ? formatPercent(rate.ofPeak) + " of peak" : "",
        .meaning = "Known FLOPs " + scope +
                   ", idle time included. Each op counts against the peak for its own precision.",
        .caveat = rateCaveat(breakdown),
        .scope = scope};
}

std::optional<RunFigure> memoryFigure(const Breakdown& breakdown) {
    const PoolUse* use = breakdown.memory.main();
    if (!use) return std::nullopt;
    return RunFigure{.id = RunFigure::Id::Memory,
                     .name = "Memory",
                     .value = peakText(*use),
                     .basis = breakdown.profile->trace.pools[use->pool].device
                                  ? "at its peak on " + poolName(*breakdown.profile, use->pool)
                                  : "at its peak on the host",
                     .note = capacityText(*use),
                     .meaning = "The most that was allocated at once."};
}

void addFigureRows(std::vector<doc::Facts::Row>& rows, const RunFigure& figure) {
    const Prose amount = joinProse({figure.value, figure.basis}, " ");
    rows.push_back(
        {figure.name, joinProse({amount, figure.note}, figure.basis.empty() ? ": " : ", ")});
    rows.push_back({"", figure.caveat});
}

// "compute 41%, transfers 1.0%; idle: host code 57%".
std::string splitText(const std::vector<TimePart>& parts) {
    constexpr double kLeastShown = 0.005;
    std::vector<std::string> busy, idle;
    for (const TimePart& part : parts) {
        if (part.share >= kLeastShown)
            (part.cause ? idle : busy)
                .push_back(fmt::format("{} {}", toLower(part.name), formatPercent(part.share)));
    }
    return joinProse({join(busy, ", "), idle.empty() ? "" : "idle: " + join(idle, ", ")}, "; ")
        .plain();
}

}  // namespace

std::uint32_t colorOfPart(const TimePart& part) {
    switch (part.id) {
    case TimePart::Id::Compute: return kComputeColor;
    case TimePart::Id::Communication: return categoryColor(Category::Other, Kind::Communication);
    case TimePart::Id::Transfers: return categoryColor(Category::Other, Kind::Memory);
    case TimePart::Id::Idle: break;
    }
    return idleColor(part.cause.value_or(IdleCause::Queued));
}

std::vector<TimePart> partsOf(const TimeSplit& split, std::int64_t steps, bool knowsCauses) {
    using Id = TimePart::Id;
    std::vector<TimePart> parts{
        {Id::Compute, {}, "Compute", "A kernel that is not a collective runs.", split.computing()},
        {Id::Communication,
         {},
         "Communication",
         "A collective runs and no other kernel does.",
         split.exposedCommunication},
        {Id::Transfers, {}, "Transfers", "Only copies and memsets run.", split.exposedTransfers}};
    if (knowsCauses) {
        for (const IdleCause cause : kIdleCauses)
            parts.push_back({Id::Idle, cause, idleCauseLabel(cause), idleCauseExplanation(cause),
                             split.idle[cause]});
    } else {
        parts.push_back({Id::Idle, {}, "Idle", "The GPU runs nothing.", split.idle.total()});
    }
    std::erase_if(parts, [](const TimePart& part) { return part.time <= Nanos{}; });
    for (TimePart& part : parts) {
        part.share = share(part.time, split.whole);
        part.time /= steps;
    }
    return parts;
}

std::vector<TimePart> partsOfStep(const Breakdown& breakdown) {
    return partsOf(breakdown.pace.steady, breakdown.pace.steadySteps,
                   breakdown.supports(Capability::Launches));
}

std::string totalsScopeSuffix(const Breakdown& breakdown) {
    const std::string scope = totalsScope(breakdown);
    return scope.empty() ? "" : ", " + scope;
}

std::vector<RunFigure> runFigures(const Breakdown& breakdown) {
    std::vector<RunFigure> figures = stepFigures(breakdown);
    for (const auto figureOf : {timeFigure, spanFigure, rateFigure, memoryFigure}) {
        if (std::optional<RunFigure> figure = figureOf(breakdown))
            figures.push_back(std::move(*figure));
    }
    return figures;
}

std::vector<doc::Facts::Row> stepTimeFacts(const Breakdown& breakdown) {
    std::vector<doc::Facts::Row> rows;
    for (const RunFigure& figure : stepFigures(breakdown)) addFigureRows(rows, figure);
    return rows;
}

std::vector<doc::Facts::Row> runFigureFacts(const Breakdown& breakdown) {
    std::vector<doc::Facts::Row> rows = stepTimeFacts(breakdown);
    rows.push_back({"Split", splitText(partsOfStep(breakdown))});
    for (const RunFigure& figure : runFigures(breakdown)) {
        if (figure.id != RunFigure::Id::StepTime) addFigureRows(rows, figure);
    }
    return rows;
}

doc::Blocks stepBlocks(const Breakdown& breakdown) {
    const StepTime* step = breakdown.pace.step();
    doc::Table table{{{"The GPU"},
                      {step ? "In the mean step" : "Time", doc::Column::Number},
                      {"Share", doc::Column::Number},
                      {"Meaning", doc::Column::Aside}}};
    for (const TimePart& part : partsOfStep(breakdown)) {
        table.rows.push_back({part.cause ? "Idle: " + toLower(part.name) : std::string(part.name),
                              formatTime(part.time), formatPercent(part.share), part.meaning});
        table.looks.push_back({colorOfPart(part)});
    }
    const std::vector<std::string> notes = stepNotes(breakdown);
    return doc::table(table) +
           doc::paragraph(
               step ? prose("A step's GPU events take {} together, and the host spends {} in it.",
                            step->gpu, step->host)
                    : Prose()) +
           doc::bullets({notes.begin(), notes.end()});
}

doc::Blocks totalSentences(const Breakdown& breakdown) {
    const Activity& activity = breakdown.activity;
    std::vector<Prose> parts;
    if (spanFigure(breakdown)) {
        parts.push_back(prose(
            "These are totals over the range. Its span is {}, of which the GPU is busy for {}.",
            activity.span, activity.busy));
    }
    if (const std::optional<RunFigure> rate = rateFigure(breakdown)) {
        parts.push_back(prose("Known FLOPs {} come to {}.", rate->scope,
                              joinProse({rate->value, rate->note}, ", ")));
        parts.emplace_back(rate->caveat);
    }
    return doc::sentences(parts);
}

}  // namespace roofwalk
