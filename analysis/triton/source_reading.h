#pragma once

#include <array>

#include "analysis/ops/cost/cost.h"
#include "analysis/triton/kernel_work.h"
#include "analysis/triton/triton_source.h"

namespace roofwalk {

// Why a generated kernel's figures do not come from its source.
enum class SourceGap : std::uint8_t { Missing, Stale, Ambiguous, SizesUnknown, OtherForm };
std::string_view sourceGapKey(SourceGap gap);   // "sizes-unknown"
std::string_view sourceGapText(SourceGap gap);  // "the source was not found"

// What its source says of one op group of a generated kernel.
struct SourceReading {
    std::optional<KernelWork> work;
    SourceGap gap = SourceGap::Missing;  // without `work`
    std::filesystem::path file;          // empty unless the source is this kernel's
    std::vector<std::string> sourceNodes;
    std::vector<std::string> modelLines;  // frames; the one with most of its ops is first
};

// What the trace shows of the calls of one group.
struct TracedKernel {
    const OpArgs& args;
    std::string_view settings;
    std::span<const std::array<std::int64_t, 3>> grids;  // all different
};

// The work of the one candidate that fits these calls. `chosen` is also set where a kernel is the
// right one but its work cannot be told.
struct FittedSource {
    const TritonSource* chosen = nullptr;
    std::variant<KernelWork, SourceGap> work = SourceGap::Missing;
};
FittedSource fitSource(const SourceMatches& matches, const TracedKernel& traced);

CostResult costFromSource(const KernelWork& work, const OpCall& call);

}  // namespace roofwalk
