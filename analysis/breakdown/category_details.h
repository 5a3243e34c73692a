#pragma once

#include "analysis/breakdown/breakdown.h"

// Views of one category. Lists are longest first.
namespace roofwalk {

std::vector<const GroupStats*> groupsIn(const Breakdown& breakdown, Category category);

// The op that takes most of a category, whatever its shapes.
struct LargestOp {
    const OpGroup* example = nullptr;
    Nanos time{};
};
std::optional<LargestOp> largestOpOf(const Breakdown& breakdown, const CategoryStats& category);

// Some groups' time by what limits it.
struct Standing {
    Nanos compute{}, memory{}, latency{}, unjudged{};
    // What the first two would take at data-sheet rates, and at achievable ones.
    Nanos ideal{}, achievable{};
    bool bytesInDoubt = false;
};
Standing standingOf(std::span<const GroupStats* const> groups);

// The whole run's, though a bundle may hold only some of its categories.
Nanos wholeComputeTime(const Breakdown& breakdown);

// A group's longest Triton kernel.
std::optional<KernelId> tritonKernelOf(const Breakdown& breakdown, const GroupStats& stats);

// The Triton kernels of a group that counts under its purpose, and not under Category::Triton.
struct TritonElsewhere : Tally {
    const GroupStats* group = nullptr;
    KernelId longest{};
};
std::vector<TritonElsewhere> tritonElsewhere(const Breakdown& breakdown);

}  // namespace roofwalk
