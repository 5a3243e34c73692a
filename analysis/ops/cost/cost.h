#pragma once

#include <span>
#include <variant>

#include "analysis/hardware/gpu_spec.h"
#include "analysis/ops/op_args.h"

namespace roofwalk {

// The least work that one call must do.
struct Cost {
    std::optional<double> flops;  // 0 for a pure copy; nothing when only the traffic is known
    double bytes = 0;             // each distinct input read once, each output written once
    Math math = Math::VectorFp32;
    std::optional<double> bytesAtMost;  // where the trace leaves the traffic in doubt
    std::string arithmetic;             // the working, as lines of plain text
    std::optional<double> flopsAtMost;  // where a hidden window or routing leaves them in doubt
    // It rests on more than the shapes, so a time that beats the roof refutes it.
    bool isInferred = false;
};

enum class NoCost : std::uint8_t {
    NoOp,  // graph replay, launch not recorded, or a direct launch
    ShapesNotRecorded,
    ShapesMalformed,
    ShapesDisagree,
    HiddenArgument,
    NoModel,
    HostTransfer,
    Collective,
};
std::string_view noCostKey(NoCost reason);   // "shapes-not-recorded"
std::string_view noCostText(NoCost reason);  // "shapes were not recorded"

using CostResult = std::variant<Cost, NoCost>;

// What a cost model may look at.
struct OpCall {
    std::string_view name;
    const OpArgs& args;
    std::span<const std::string_view> kernels;  // full names: TF32 shows only there
    std::string_view tritonSettings;            // "XBLOCK=2,R0_BLOCK=2048", if recorded
    Vendor vendor = Vendor::Unknown;
    std::span<const std::int64_t> gridsX;  // each kernel's blocks along x; 0 when not recorded
    // What Inductor counted itself, which it does only under TORCHINDUCTOR_BENCHMARK_KERNEL=1.
    std::optional<double> recordedFlops;
    std::optional<double> recordedBytes;
    const OpArgs* forward = nullptr;  // the forward op's arguments, if usesForwardArguments
    bool gathersFromRanks = false;    // ops of this name have an all-gather inside them
};

// Every figure in a Cost is finite and not negative, whatever the arguments.
CostResult opCost(const OpCall& call);

// The backward of an autograd class records only its gradients. Whether `op` is the one of
// `forwardOp`, and has a model that makes up the rest from that op's arguments.
bool usesForwardArguments(std::string_view op, std::string_view forwardOp);

// Why no model can use these arguments, if none can: they are absent, malformed or absurdly large.
std::optional<NoCost> unusableShapes(const OpArgs& args);

// The profiler gives a list of tensors no dtype, but its kernel is a template over it. A kernel
// that only copies is a template over a size, for which this gives an integer type.
DType listElementType(const OpCall& call);

// The schema's name for each slot ("bias", "A", "B"); empty for an op that is not modelled.
std::vector<std::string_view> argumentNames(std::string_view op);

}  // namespace roofwalk
