#include <map>

#include "analysis/base/text.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr std::size_t kManyShapes = 8;
constexpr double kEfficiencyRatio = 2;

bool namesCompilation(std::string_view name) {
    if (name.ends_with("): _compile")) return contains(name, "_dynamo/convert_frame.py");
    if (name.ends_with("): compile")) return contains(name, "triton/compiler/compiler.py");
    return name.ends_with("(dynamo_timed)") || name == "entire_frame_compile";
}

// Disjoint and in order.
std::vector<TimeRange> compilations(const Trace& trace) {
    Table<StringId, bool> compiles(trace.strings.size());
    for (const StringId name : compiles.ids())
        compiles[name] = namesCompilation(trace.strings[name]);
    std::vector<TimeRange> ranges;
    if (std::ranges::find(compiles, true) == compiles.end()) return ranges;
    for (const Thread& thread : trace.threads) {
        for (const Spans* spans : std::initializer_list<const Spans*>{
                 &thread.frames, &thread.annotations, &thread.ops}) {
            for (std::size_t row = 0; row < spans->size(); ++row) {
                if (compiles[spans->name[row]]) ranges.push_back(spans->range(row));
            }
        }
    }
    std::ranges::sort(ranges, {}, &TimeRange::start);
    std::vector<TimeRange> merged;
    for (const TimeRange range : ranges) {
        if (merged.empty() || range.start > merged.back().end) merged.push_back(range);
        merged.back().end = std::max(merged.back().end, range.end);
    }
    return merged;
}

Found compilingDuringTrace(const RuleInput& input) {
    const std::vector<TimeRange> compiling = compilations(input.profile.trace);
    std::vector<Gap> gaps;
    for (const Gap& gap : input.breakdown.activity.gaps) {
        auto range = std::ranges::upper_bound(compiling, gap.range.start, {}, &TimeRange::end);
        for (; range != compiling.end() && range->start < gap.range.end; ++range) {
            gaps.push_back(
                {{std::max(range->start, gap.range.start), std::min(range->end, gap.range.end)},
                 gap.before,
                 gap.next});
        }
    }
    if (gaps.empty()) return {};
    Finding finding = coverGaps(input.breakdown, gaps);
    finding.occurrences = std::ssize(compiling);
    finding.subject = "Waiting for compilation";
    finding.title = prose("The GPU idles for {} while the host compiles", finding.time);
    finding.evidence = {
        prose("The trace holds {}, and the GPU is idle during them for {} of the span.",
              counted(finding.occurrences, "compilation"),
              formatPercent(share(finding.time, input.breakdown.activity.span)))};
    finding.saving = Saving{Nanos{}, finding.time,
                            prose("All of it if these are recompiles; none in the long run if they "
                                  "are only the first steps' warm-up.")};
    finding.pathA = prose(
        "If shapes vary, pad or bucket them, or mark the dimension with "
        "`torch._dynamo.mark_dynamic`. Otherwise warm up before profiling.");
    finding.pathB = prose("Run with `TORCH_LOGS=recompiles` to see which guard fails.");
    return {finding};
}

double efficiencyOfGroup(const GroupStats* stats) {
    return stats->efficiency->ofPeak;
}

Found oneKernelOnManyShapes(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    std::map<std::pair<std::string_view, std::string_view>, Groups> byKernel;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        if (!group.triton || !stats.efficiency || stats.efficiency->bound == Bound::Latency)
            continue;
        byKernel[{group.name, group.triton->hash}].push_back(&stats);
    }
    Groups uneven;
    std::vector<Prose> evidence;
    Nanos excess{};
    for (const auto& [kernel, groups] : byKernel) {
        const auto [worst, best] = std::ranges::minmax(groups, {}, efficiencyOfGroup);
        if (groups.size() < kManyShapes ||
            efficiencyOfGroup(best) < kEfficiencyRatio * efficiencyOfGroup(worst))
            continue;
        for (const GroupStats* stats : groups)
            excess += scaled(stats->time, 1 - efficiencyOfGroup(stats) / efficiencyOfGroup(best));
        uneven.insert(uneven.end(), groups.begin(), groups.end());
        if (evidence.size() == kListed) continue;
        evidence.push_back(
            prose("`{}` runs on {} shapes, from {} of its roof on `{}` to {} on `{}`.",
                  kernel.first, std::ssize(groups), formatPercent(efficiencyOfGroup(worst)),
                  shapeText(breakdown.group(*worst).args), formatPercent(efficiencyOfGroup(best)),
                  shapeText(breakdown.group(*best).args)));
    }
    if (uneven.empty()) return {};
    std::ranges::stable_sort(uneven, std::greater(), &GroupStats::time);
    Finding finding = coverGroups(breakdown, uneven);
    finding.subject = "Triton work on ever-changing shapes";
    finding.title =
        prose("{}: one tuning serves many shapes, and suits only some", nameOps(breakdown, uneven));
    finding.evidence = std::move(evidence);
    finding.evidence.push_back(prose("The threshold is {} shapes, with efficiencies twofold apart.",
                                     static_cast<std::int64_t>(kManyShapes)));
    finding.saving = Saving{Nanos{}, excess,
                            prose("The top of the range assumes that every shape reaches the best "
                                  "one's efficiency, with no cost for padding.")};
    finding.pathA = prose(
        "Pad or bucket the inputs to a few sizes, and compile for each with `dynamic=False`.");
    finding.pathB = prose("{}, and sweep its tile sizes for the commonest shapes.",
                          replayOp(breakdown, breakdown.group(*uneven.front())));
    return {finding};
}

Found dynamicShapes(const RuleInput& input) {
    Found compiling = compilingDuringTrace(input);
    Found uneven = oneKernelOnManyShapes(input);
    if (compiling.empty() || uneven.empty()) return compiling.empty() ? uneven : compiling;
    // One finding for the rule: the larger, with the other as more evidence.
    if (uneven.front().time > compiling.front().time) std::swap(compiling, uneven);
    compiling.front().evidence.push_back(uneven.front().evidence.front());
    return compiling;
}

}  // namespace

const FindingRule kDynamicShapesRule{
    .name = "dynamic-shapes",
    .needs = {Capability::Timestamps},
    .uses = {Capability::Ops, Capability::Shapes, Capability::Stacks, Capability::Peaks},
    .find = dynamicShapes,
};

}  // namespace roofwalk
