#pragma once

#include "analysis/findings/finding.h"

// How long a Triton kernel's work would take as separate PyTorch ops.
namespace roofwalk {

// Of peak bandwidth: the low end for PyTorch's own kernels, so that doubt favours the Triton one.
constexpr double kEagerEfficiency = 0.5;
constexpr double kEagerKernelSeconds = 3e-6;

struct EagerEstimate {
    std::vector<Prose> ops;
    Nanos time{};
    std::string onlyOp;  // of a generated kernel, if PyTorch would run no other for its work
};

// The kernel's own traffic, and a write and a read of its largest tensor between each two ops.
// Nothing if the ops or the cost are unknown.
std::optional<EagerEstimate> eagerEstimate(const Breakdown& breakdown, const GroupStats& stats);

}  // namespace roofwalk
