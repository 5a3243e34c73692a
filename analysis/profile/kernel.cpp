#include "analysis/profile/kernel.h"

#include <bit>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

using Extents = std::array<std::int64_t, 3>;

// Not negative. AMD's launch calls write their numbers as strings.
std::optional<std::int64_t> launchCount(const nlohmann::json& value) {
    std::optional<std::int64_t> count;
    if (value.is_number_integer()) count = value.get<std::int64_t>();
    if (value.is_string()) count = parseInteger(value.get_ref<const std::string&>());
    return count >= 0 ? count : std::nullopt;
}

std::optional<std::int64_t> launchCountAt(const nlohmann::json& args, const char* key) {
    return launchCount(field(args, key));
}

// Inductor writes 0 for a count that it could not make.
std::optional<double> inductorCountAt(const nlohmann::json& args, const char* key, double unit) {
    const std::optional<double> count = numberField(args, key);
    return count > 0 ? std::optional(std::round(*count * unit)) : std::nullopt;
}

std::optional<Extents> launchExtentsAt(const nlohmann::json& args, const char* key) {
    const nlohmann::json& list = listField(args, key);
    if (list.size() != 3) return std::nullopt;
    Extents extents{};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        extents[axis] = launchCount(list[axis]).value_or(0);
        if (extents[axis] < 1 || extents[axis] > UINT32_MAX) return std::nullopt;
    }
    return extents;
}

// From the GPU event, or else its launch call.
template <typename Read>
auto launchFact(const KernelEvidence& evidence, const char* key, Read read) {
    const auto own = read(evidence.eventArgs, key);
    return own ? own : read(evidence.launchArgs, key);
}

std::optional<LaunchShape> launchShapeOf(const KernelEvidence& evidence) {
    const auto grid = launchFact(evidence, "grid", launchExtentsAt);
    const auto block = launchFact(evidence, "block", launchExtentsAt);
    if (!grid || !block) return std::nullopt;
    LaunchShape shape{*grid, *block, launchFact(evidence, "registers per thread", launchCountAt),
                      launchFact(evidence, "shared memory", launchCountAt)};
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

std::string_view tritonOriginKey(TritonOrigin origin) {
    constexpr std::string_view kKeys[] = {"no", "generated", "hand-written",
                                          "probably-hand-written"};
    return kKeys[indexOf(origin)];
}

Kernel describeKernel(const KernelEvidence& evidence) {
    Kernel kernel{evidence.id, evidence.kind};
    if (evidence.kind == GpuEventKind::Kernel) {
        kernel.launch = launchShapeOf(evidence);
        kernel.triton = detectTritonOrigin(evidence, kernel.launch);
        return kernel;
    }
    auto bytes = launchFact(evidence, "bytes", launchCountAt);
    if (!bytes) bytes = launchCountAt(evidence.launchArgs, "size");
    if (bytes) kernel.bytes = static_cast<double>(*bytes);
    return kernel;
}

std::optional<TritonLaunch> parseTritonLaunch(const nlohmann::json& opArgs) {
    if (textField(opArgs, "kernel_backend") != "triton") return std::nullopt;
    return TritonLaunch{textField(opArgs, "kernel_kwargs"),
                        launchCountAt(opArgs, "num_warps"),
                        launchCountAt(opArgs, "num_stages"),
                        textField(opArgs, "kernel_file"),
                        textField(opArgs, "kernel_hash"),
                        inductorCountAt(opArgs, "kernel_flop", 1),
                        inductorCountAt(opArgs, "kernel_num_gb", kGiga)};
}

}  // namespace roofwalk
