#pragma once

#include <filesystem>

#include "analysis/replay/replay_plan.h"

namespace roofwalk {

struct ReplayOptions {
    std::filesystem::path sourceDir;            // for Triton source, in place of the run's own
    bool force = false;                         // replace files that are not ours
    std::vector<std::filesystem::path> inputs;  // as WriteOptions has them
};

struct ReplayFolder {
    std::vector<std::filesystem::path> files;
    std::filesystem::path kernelSource;  // the file that kernel.py was taken from; empty for none
    std::string missingSource;  // for a Triton kernel that was not found: which file to fetch
    std::string leftovers;      // if the folder holds another kernel's files: which, and what to do
};

// Writes a folder that re-runs the plan with PyTorch alone. A baseline.py that the user wrote
// always stays. Throws NotOursError, or Error, and then leaves the folder as it was.
ReplayFolder exportReplay(const Breakdown& breakdown, const ReplayPlan& plan,
                          const std::filesystem::path& folder, const ReplayOptions& options = {});

}  // namespace roofwalk
