#include "analysis/profile/tf32_evidence.h"

#include <algorithm>

namespace roofwalk {
namespace {

// Cards boost past their rated clock, but not by this much.
constexpr double kBeyondAnyClock = 1.25;

bool isFp32Template(const OpGroup& group) {
    const Cost* cost = group.knownCost();
    if (!cost || (cost->math != Math::VectorFp32 && cost->math != Math::MatrixFp32)) return false;
    return group.category == Category::Triton && group.name.starts_with("triton_tem_");
}

void moveToTf32(OpGroup& group, std::string_view reason) {
    Cost& cost = std::get<Cost>(group.cost);
    cost.math = Math::MatrixTf32;
    cost.arithmetic.append("\nIt is taken to use TF32, as ").append(reason);
}

void recogniseByRate(Profile& profile, const GpuSpec& gpu, std::span<const GroupId> templates) {
    Table<GroupId, Tally> tallies(profile.groups.size());
    for (const CallId id : profile.calls.ids())
        tallies[profile.groupOf(id)] += {.calls = 1, .time = profile.calls[id].time};
    for (const GroupId id : templates) {
        const Cost& cost = *profile.groups[id].knownCost();
        const double flops = cost.flops.value_or(0) * static_cast<double>(tallies[id].calls);
        const double possible = peakRate(gpu, cost.math).value_or(0) * toSeconds(tallies[id].time);
        if (possible > 0 && flops > kBeyondAnyClock * possible)
            moveToTf32(profile.groups[id], "it beats the GPU's fp32 peak.");
    }
}

bool isTf32Matmul(const OpGroup& group) {
    const Cost* cost = group.knownCost();
    return cost && cost->math == Math::MatrixTf32 &&
           (group.category == Category::Gemm || group.category == Category::Triton);
}

}  // namespace

void recogniseTf32(Profile& profile) {
    std::vector<GroupId> templates;
    for (const GroupId id : profile.groups.ids()) {
        if (isFp32Template(profile.groups[id])) templates.push_back(id);
    }
    if (templates.empty() || profile.trace.gpu.size() == 0) return;
    const std::optional<GpuSpec>& gpu = profile.gpu.spec;
    if (gpu && peakRate(*gpu, Math::MatrixTf32) > peakRate(*gpu, Math::MatrixFp32))
        recogniseByRate(profile, *gpu, templates);

    // One switch allows TF32 to both cuBLAS and Inductor.
    if (std::ranges::none_of(profile.groups, isTf32Matmul)) return;
    for (const GroupId id : templates) {
        OpGroup& group = profile.groups[id];
        if (!isTf32Matmul(group)) moveToTf32(group, "other matmuls of this run do.");
    }
}

}  // namespace roofwalk
