#include "analysis/findings/eager_estimate.h"

#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/triton_facts.h"
#include "analysis/findings/wording.h"
#include "analysis/ops/inductor_name.h"
#include "analysis/ops/op_name.h"
#include "analysis/ops/traits.h"

namespace roofwalk {
namespace {

// A name also lists ops that cost PyTorch nothing here: a matmul whose bias the kernel adds, a
// piece of softmax, and a forward op that its own backward op takes in.
std::string onlyEagerOp(const std::vector<std::string>& fused) {
    std::vector<std::string> ops = InductorName{.ops = fused}.opsWithoutViews();
    std::erase_if(ops, [&](const std::string& op) {
        return isOneOf(op, {"addmm", "prepare_softmax_online"}) ||
               std::ranges::count(fused, op + "_backward") > 0;
    });
    // A name has each op once, and these often come several times.
    return ops.size() == 1 && !isOneOf(ops.front(), {"add", "sub", "mul", "div"}) ? ops.front()
                                                                                  : "";
}

}  // namespace

std::optional<EagerEstimate> eagerEstimate(const Breakdown& breakdown, const GroupStats& stats) {
    const OpGroup& group = breakdown.group(stats);
    const KernelId kernel = longestKernel(breakdown, stats);
    if (!stats.efficiency || stats.efficiency->bound == Bound::Latency || kernel == kNone<KernelId>)
        return std::nullopt;
    const KernelName& name = breakdown.profile->nameOf(kernel);
    if (name.inductorKind == "template") return std::nullopt;

    EagerEstimate estimate;
    for (const std::string& op :
         group.equivalentOps.empty() ? name.fusedOps : group.equivalentOps) {
        if (!traitsOf(std::string(kAtenPrefix) + op).has(Trait::View))
            estimate.ops.push_back(code(op));
    }
    if (estimate.ops.empty()) return std::nullopt;
    if (group.equivalentOps.empty()) estimate.onlyOp = onlyEagerOp(name.fusedOps);
    Cost cost = *group.knownCost();
    double largest = 0;
    for (const Argument& slot : group.args.slots) largest = std::max(largest, slot.tensor.bytes());
    // A kernel in a graph has its sizes from its source alone.
    if (const KernelWork* work = workFromSource(group); work && largest == 0) {
        for (const BufferUse& buffer : work->buffers)
            largest =
                std::max(largest, std::max(buffer.read, buffer.written) * byteSize(buffer.dtype));
    }
    const auto count = static_cast<double>(estimate.ops.size());
    cost.bytes =
        cost.bytesAtMost.value_or(cost.bytes) + 2 * std::min(largest, cost.bytes) * (count - 1);
    const double seconds = std::max(cost.bytes / (breakdown.gpu->bandwidth * kEagerEfficiency),
                                    achievableSeconds(cost, *breakdown.gpu).value_or(0));
    estimate.time =
        fromSeconds((seconds + count * kEagerKernelSeconds) * static_cast<double>(stats.calls));
    return estimate;
}

}  // namespace roofwalk
