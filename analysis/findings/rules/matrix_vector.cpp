#include "analysis/base/text.h"
#include "analysis/breakdown/category_details.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/memory_cover.h"

namespace roofwalk {
namespace {

constexpr double kStreamingShare = 0.2;  // of GPU time
// Up to this many rows, reading the weights takes longer than multiplying, on every GPU listed.
constexpr std::int64_t kMostStreamingRows = 16;
// A shorter kernel is limited by latency, whatever it reads.
constexpr Nanos kLeastStreamingKernel = std::chrono::microseconds(8);
// Further under peak bandwidth, it is the kernel that is slow, and not the reading.
constexpr double kLeastStreamingEfficiency = 0.3;
constexpr double kNearlyAllWide = 0.9;
// With 8-bit weights for 16-bit ones. Assumed from their bytes.
constexpr Remaining kQuantisedRemaining{0.5, 0.6, 0.85};

// The tokens of the serving step that launched this call, if it only decodes.
std::optional<std::int64_t> tokensDecoded(const Profile& profile, CallId call) {
    const std::uint32_t step = profile.calls[call].step;
    if (step == kNone<std::uint32_t>) return std::nullopt;
    const auto& batch = profile.steps[step].batch;
    return batch && batch->kind == BatchKind::Decode ? batch->tokens : std::nullopt;
}

// Matmuls of a few rows, known by shape, by kernel name, or by the size of their step.
struct Streaming {
    std::vector<CallId> calls;
    std::vector<EventId> onWideWeights;  // known to take 16 bits or more
    std::int64_t mostRows = 0;           // 0 if only names show it
};

void addIfStreaming(Streaming& found, const RuleInput& input, const GroupStats& stats) {
    const Profile& profile = input.profile;
    const auto& matmul = input.ops.outline(stats.id).matmul;
    const KernelName& kernel = profile.nameOf(longestKernel(input.breakdown, stats));
    const auto efficiency = typicalEfficiency(input.breakdown, stats);
    if (matmul && matmul->isBatched) return;  // that reads activations, such as a cache of keys
    if (typicalCallTime(stats) < kLeastStreamingKernel ||
        (efficiency &&
         (efficiency->bound != Bound::Memory || efficiency->ofPeak < kLeastStreamingEfficiency)))
        return;
    const bool isWide =
        !namesQuantisedWeights(kernel) &&
        (matmul ? byteSize(matmul->b->dtype) >= 2
                : mathInName(kernel).has_value() || contains(kernel.full, "<float"));
    for (const CallId call : stats.callIds) {
        if (profile.paths[profile.calls[call].path].phase == Phase::Backward) continue;
        const auto rows =
            matmul ? std::optional(matmul->n == 1 ? 1 : matmul->m) : tokensDecoded(profile, call);
        if (rows ? *rows > kMostStreamingRows : !namesMatrixVector(kernel)) continue;
        found.calls.push_back(call);
        found.mostRows = std::max(found.mostRows, rows.value_or(0));
        if (isWide)
            std::ranges::copy(profile.eventsOf(call), std::back_inserter(found.onWideWeights));
    }
}

Prose streamingAdvice(const RuleInput& input, double wideShare) {
    Prose advice;
    if (wideShare > 0 && !input.run.trains) {
        advice = wideShare > kNearlyAllWide
                     ? Prose("Quantise the weights to 8 or 4 bits, so that there is less to read. ")
                     : prose(
                           "Quantise the weights that are still 16-bit or wider, which take {} of "
                           "this time. ",
                           formatPercent(wideShare));
    }
    // An engine sets memory aside for its requests beforehand, so its peak says nothing of room.
    if (input.run.serves)
        return advice +
               "Serve more requests at once, or decode speculatively: more rows take hardly "
               "longer.";
    return advice + "Run more inputs at once: more rows take hardly longer." +
           roomForBatch(input.breakdown);
}

Found matrixVector(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    Streaming streaming;
    for (const GroupStats* stats : groupsIn(breakdown, Category::Gemm))
        addIfStreaming(streaming, input, *stats);
    if (share(timeOf(input.profile, streaming.calls), breakdown.activity.time) <= kStreamingShare)
        return {};

    Finding finding = coverCalls(breakdown, streaming.calls);
    finding.subject = "Reading weights for a few rows";
    finding.title =
        streaming.mostRows > 0
            ? prose("Matmuls of {}{} read all their weights each time",
                    streaming.mostRows > 1 ? "at most " : "", counted(streaming.mostRows, "row"))
            : Prose("Matrix-vector kernels read all their weights for one result");
    finding.evidence = {
        prose("With so few rows, memory bandwidth limits a matmul, and the matrix units "
              "mostly idle (threshold {} of GPU time).",
              formatThreshold(kStreamingShare))};
    Groups groups;
    for (const GroupId id : finding.groups) groups.push_back(breakdown.find(id));
    listGroups(finding, breakdown, groups);
    Nanos wide{};
    for (const EventId event : streaming.onWideWeights)
        wide += input.profile.trace.gpu.duration(event);
    if (!input.run.trains) {
        KernelFix fix(input.breakdown);
        fix.shorten(streaming.onWideWeights, kQuantisedRemaining);
        fix.giveTo(finding,
                   "Assumes 8 bits for the weights that now take 16 or more. More rows raise "
                   "throughput, and do not shorten a step.");
    }
    if (const double part = share(wide, finding.time); part <= kNearlyAllWide)
        finding.fixedPart =
            "the weights that are still unquantised (" + formatPercent(part) + " of that time)";
    finding.pathA = streamingAdvice(input, share(wide, finding.time));
    finding.pathB = replayAdvice(breakdown, breakdown.group(*groups.front()),
                                 "and see how near to peak bandwidth it gets");
    return {finding};
}

}  // namespace

const FindingRule kMatrixVectorRule{
    .name = "matrix-vector",
    .category = Category::Gemm,
    .needs = {Capability::Timestamps},
    .uses = {Capability::Shapes, Capability::Steps},
    .outranks = {&kSlowGemmRule, &kCustomTritonRule},
    .find = matrixVector,
};

}  // namespace roofwalk
