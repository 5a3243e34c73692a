#pragma once

#include <array>

#include "analysis/ops/collective.h"
#include "analysis/ops/op_args.h"

// What a profiler recorded about an event, beyond its name and time. An importer fills these in,
// and leaves empty what its format lacks. Events with equal facts share one row.
namespace roofwalk {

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

// Of an op or an annotation.
struct OpFacts {
    OpArgs inputs;
    std::optional<TritonLaunch> triton;
    CollectiveFacts collective;
    std::vector<std::string> callers;  // outermost first; for formats with no spans of frames
};

enum class CopyDirection : std::uint8_t { Unknown, ToDevice, ToHost, OnDevice, OnHost, ToPeer };

struct Copy {
    CopyDirection direction = CopyDirection::Unknown;
    bool isPageable = false;  // the host's memory is not pinned

    bool crossesToHost() const {
        return direction == CopyDirection::ToDevice || direction == CopyDirection::ToHost;
    }
    bool leavesTheDevice() const {
        return direction != CopyDirection::Unknown && direction != CopyDirection::OnDevice;
    }
};

using Extents = std::array<std::int64_t, 3>;

// Of a GPU event, or of the call that launched it. Vendors differ in which of the two has what.
struct LaunchFacts {
    std::optional<Extents> grid;
    std::optional<Extents> block;
    std::optional<std::int64_t> registers;     // per thread
    std::optional<std::int64_t> sharedMemory;  // bytes per block
    std::string kernel;                        // on a launch call that names what it launches
    std::optional<std::int64_t> bytes;         // of a memcpy or memset
    Copy copy;
    CollectiveFacts collective;
    std::optional<std::int64_t> rank;  // as tools that merge ranks note it
    bool isGridInBlocks = false;       // for certain; some profilers' grids can count threads
    bool isWholeGraph = false;         // one event stands for all of a graph's replay
};

}  // namespace roofwalk
