#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/hardware/occupancy.h"

namespace roofwalk {

// The output tile that one block computes, in PyTorch's M and N (BLAS names swap them).
struct Tile {
    std::int64_t m = 0;
    std::int64_t n = 0;
};

// A rule of some list, and which of its patterns matched.
struct RuleMatch {
    std::size_t rule = 0;
    std::size_t pattern = 0;
};

// What a kernel's name alone says.
struct KernelName {
    std::string full;           // as in the trace
    std::string shortName;      // demangled, without return type, namespaces or parameters
    std::string qualifiedName;  // the short name with its namespaces: what rules match
    std::string library;        // "cuBLAS", "Triton"; empty when unknown
    std::optional<Tile> tile;
    std::string inductorKind;  // "pointwise", "persistent reduction"; empty unless Inductor's
    std::vector<std::string> fusedOps;  // of an Inductor kernel: "add", "native_layer_norm"
    bool isLayoutTranspose = false;     // changes a convolution's memory layout
    std::optional<RuleMatch> rule;      // the first built-in rule that matches
};

KernelName decodeKernelName(std::string_view name);

enum class TritonOrigin : std::uint8_t { None, Generated, HandWritten, ProbablyHandWritten };
std::string_view tritonOriginKey(TritonOrigin origin);  // "hand-written", as in JSON and bundles

// One kernel (or memcpy, or memset) with one launch shape.
struct Kernel {
    KernelNameId name{};
    GpuEventKind kind = GpuEventKind::Kernel;
    TritonOrigin triton = TritonOrigin::None;
    std::optional<LaunchShape> launch;
    std::optional<double> bytes;  // of a memcpy or memset
};

// All that the trace says of one launch.
struct KernelEvidence {
    KernelNameId id;
    const KernelName& name;
    GpuEventKind kind;
    const nlohmann::json& eventArgs;
    std::string_view launchCall;  // "hipExtModuleLaunchKernel"; empty when not recorded
    const nlohmann::json& launchArgs;
    bool opSaysTriton;     // the op around the launch has kernel_backend "triton"
    bool stackSaysTriton;  // a frame of Triton's launcher encloses the launch
    bool hasPythonStack;
    Vendor vendor;
};

Kernel describeKernel(const KernelEvidence& evidence);

// What torch.compile records on the op that launches a Triton kernel.
struct TritonLaunch {
    std::string settings;  // "XBLOCK=2,R0_BLOCK=2048"
    std::optional<std::int64_t> warps;
    std::optional<std::int64_t> stages;
    std::string sourceFile;
    std::string hash;
    std::optional<double> flops;  // Inductor's own counts, which are off by default
    std::optional<double> bytes;
};

std::optional<TritonLaunch> parseTritonLaunch(const nlohmann::json& opArgs);

}  // namespace roofwalk
