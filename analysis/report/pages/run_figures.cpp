#include "analysis/report/pages/run_figures.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/caveats.h"

namespace roofwalk {
namespace {

std::optional<RunFigure> stepFigure(const Breakdown& breakdown) {
    if (!breakdown.stepTime) return std::nullopt;
    const std::size_t steps = breakdown.steps.size();
    return RunFigure{.id = RunFigure::Id::StepTime,
                     .name = "Step time",
                     .value = formatTime(*breakdown.stepTime),
                     .basis = "on the host",
                     .note = steps > 1 ? fmt::format("median of {} steps", steps) : "",
                     .meaning = "On the host, from the profiler's step annotations."};
}

std::optional<RunFigure> timeFigure(const Breakdown& breakdown) {
    const bool cpuOnly = !breakdown.profile->supports(Capability::GpuWork);
    return RunFigure{.id = RunFigure::Id::Time,
                     .name = timeName(*breakdown.profile),
                     .value = formatTime(cpuOnly ? breakdown.wholeWeight : breakdown.activity.time),
                     .basis = "in " + (cpuOnly ? counted(std::ssize(breakdown.calls), "call")
                                               : counted(breakdown.activity.events, "event")),
                     .meaning = cpuOnly
                                    ? "The sum of the ops' own times."
                                    : "The sum of the durations of kernels, copies and memsets."};
}

std::optional<RunFigure> spanFigure(const Breakdown& breakdown) {
    std::vector<std::string> parts;
    for (const SpanPart& part : splitOfSpan(breakdown.activity))
        parts.push_back(fmt::format("{} {}", toLower(part.name), formatPercent(part.share)));
    if (parts.empty()) return std::nullopt;
    return RunFigure{.id = RunFigure::Id::Span,
                     .name = "Span",
                     .value = formatTime(breakdown.activity.span),
                     .note = join(parts, ", "),
                     .meaning = "From the first GPU event to the last.",
                     .caveat = leadInText(breakdown)};
}

std::optional<RunFigure> rateFigure(const Breakdown& breakdown) {
    if (breakdown.flopRate.value_or(0) <= 0) return std::nullopt;
    return RunFigure{
        .id = RunFigure::Id::Rate,
        .name = "Rate",
        .value = formatFlopRate(*breakdown.flopRate),
        .basis = "of known FLOPs over the span",
        .note = breakdown.peakShare ? formatPercent(*breakdown.peakShare) + " of peak" : "",
        .meaning = "Known FLOPs over the span.",
        .caveat = rateCaveat(breakdown)};
}

Prose spanSentence(const Activity& activity) {
    std::vector<Prose> parts;
    for (const SpanPart& part : splitOfSpan(activity))
        parts.push_back(prose("{} {} ({})", part.time, part.inSentence, formatPercent(part.share)));
    return parts.empty() ? Prose() : prose("The span is {}: {}.", activity.span, proseList(parts));
}

}  // namespace

std::vector<SpanPart> splitOfSpan(const Activity& activity) {
    if (!activity.hasSpan || activity.span == Nanos{}) return {};
    using Id = SpanPart::Id;
    std::vector<SpanPart> parts{
        {Id::Compute, "Compute", "computing", "A kernel that is not a collective runs.",
         activity.computing()},
        {Id::Communication, "Communication", "exposed communication",
         "A collective runs and no other kernel does.", activity.exposedCommunication},
        {Id::Transfers, "Transfers", "exposed transfers", "Only copies and memsets run.",
         activity.exposedTransfers},
        {Id::Idle, "Idle", "idle", "The GPU runs nothing.", activity.idle}};
    std::erase_if(parts, [](const SpanPart& part) { return part.time <= Nanos{}; });
    for (SpanPart& part : parts) part.share = share(part.time, activity.span);
    return parts;
}

std::vector<RunFigure> runFigures(const Breakdown& breakdown) {
    std::vector<RunFigure> figures;
    for (const auto figureOf : {stepFigure, timeFigure, spanFigure, rateFigure}) {
        if (std::optional<RunFigure> figure = figureOf(breakdown))
            figures.push_back(std::move(*figure));
    }
    return figures;
}

std::vector<doc::Facts::Row> runFigureFacts(const Breakdown& breakdown) {
    std::vector<doc::Facts::Row> rows;
    for (const RunFigure& figure : runFigures(breakdown)) {
        const Prose amount = joinProse({figure.value, figure.basis}, " ");
        rows.push_back(
            {figure.name, joinProse({amount, figure.note}, figure.basis.empty() ? ": " : ", ")});
        rows.push_back({"", figure.caveat});
    }
    return rows;
}

doc::Blocks runFigureSentences(const Breakdown& breakdown) {
    std::vector<Prose> parts{spanSentence(breakdown.activity)};
    if (const std::optional<RunFigure> step = stepFigure(breakdown))
        parts.push_back(
            prose("The {} takes {}.", step->note.empty() ? "step" : step->note, step->value));
    parts.emplace_back(leadInText(breakdown));
    if (const std::optional<RunFigure> rate = rateFigure(breakdown)) {
        parts.push_back(prose("Known FLOPs over the span come to {}.",
                              joinProse({rate->value, rate->note}, ", ")));
        parts.emplace_back(rate->caveat);
    }
    return doc::sentences(parts);
}

}  // namespace roofwalk
