#include "analysis/profile/kernel.h"

#include <bit>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// From the GPU event, or else its launch call.
template <typename Fact>
const Fact& launchFact(const KernelEvidence& evidence, Fact LaunchFacts::*fact) {
    return (evidence.onEvent.*fact ? evidence.onEvent : evidence.onLaunch).*fact;
}

// ROCm labels some host copies "DtoD", or runs them as kernels; the launch call is right.
Copy copyOf(const KernelEvidence& evidence) {
    Copy copy = evidence.onEvent.copy;
    if (evidence.onLaunch.copy.crossesToHost()) copy.direction = evidence.onLaunch.copy.direction;
    return copy;
}

std::optional<LaunchShape> launchShapeOf(const KernelEvidence& evidence) {
    const auto grid = launchFact(evidence, &LaunchFacts::grid);
    const auto block = launchFact(evidence, &LaunchFacts::block);
    if (!grid || !block) return std::nullopt;
    LaunchShape shape{*grid, *block, launchFact(evidence, &LaunchFacts::registers),
                      launchFact(evidence, &LaunchFacts::sharedMemory)};
    if (evidence.onEvent.isGridInBlocks) return shape;
    bool gridCountsThreads = evidence.launchCall == "hipExtModuleLaunchKernel";
    // Some ROCm builds write the block as "grid", and the total of threads as "block".
    constexpr double kMostThreadsPerBlock = 1024;
    if (evidence.vendor == Vendor::Amd && shape.threadsPerBlock() > kMostThreadsPerBlock) {
        std::swap(shape.grid, shape.block);
        gridCountsThreads = true;
    }
    for (std::size_t axis = 0; gridCountsThreads && axis < shape.grid.size(); ++axis) {
        shape.grid[axis] = (shape.grid[axis] + shape.block[axis] - 1) / shape.block[axis];
    }
    return shape;
}

// Triton names a kernel after its Python function, and launches a power of two of warps through
// the driver. Library kernels can do all of that too.
bool looksLikeTriton(const KernelEvidence& evidence, const std::optional<LaunchShape>& launch) {
    const KernelName& name = evidence.name;
    if (!name.library.empty() || name.full.starts_with("_Z") ||
        containsAny(name.full, {" ", "(", "<", "::"})) {
        return false;
    }
    if (launch && (launch->block[0] < 32 || launch->block[1] * launch->block[2] != 1 ||
                   !std::has_single_bit(static_cast<std::uint64_t>(launch->block[0])))) {
        return false;
    }
    if (evidence.launchCall.empty() || contains(evidence.launchCall, "GraphLaunch")) {
        return name.full.starts_with('_') || name.full.ends_with("_kernel") ||
               contains(name.full, "triton");
    }
    return !evidence.hasPythonStack &&
           isOneOf(evidence.launchCall,
                   {"cuLaunchKernel", "cuLaunchKernelEx", "hipModuleLaunchKernel"});
}

TritonOrigin detectTritonOrigin(const KernelEvidence& evidence,
                                const std::optional<LaunchShape>& launch) {
    if (!evidence.name.inductorKind.empty()) return TritonOrigin::Generated;
    if (evidence.opSaysTriton || evidence.stackSaysTriton) return TritonOrigin::HandWritten;
    const bool probably = evidence.name.library == "Triton" || looksLikeTriton(evidence, launch);
    return probably ? TritonOrigin::ProbablyHandWritten : TritonOrigin::None;
}

}  // namespace

Kernel describeKernel(const KernelEvidence& evidence) {
    Kernel kernel{.name = evidence.id, .kind = evidence.kind, .copy = copyOf(evidence)};
    if (evidence.kind == GpuEventKind::Kernel) {
        kernel.launch = launchShapeOf(evidence);
        kernel.triton = detectTritonOrigin(evidence, kernel.launch);
        return kernel;
    }
    if (const auto bytes = launchFact(evidence, &LaunchFacts::bytes))
        kernel.bytes = static_cast<double>(*bytes);
    return kernel;
}

}  // namespace roofwalk
