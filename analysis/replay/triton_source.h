#pragma once

#include <filesystem>

#include "analysis/base/job.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

// What the trace knows of where a Triton kernel came from.
struct TritonSourceQuery {
    std::string op;
    std::string kernel;
    std::string recordedFile;  // on the traced machine
    std::string hash;
    std::filesystem::path sourceDir;  // a copy of Inductor's cache, or the user's code; optional

    bool operator==(const TritonSourceQuery&) const = default;
};
// The group must have a TritonLaunch.
TritonSourceQuery tritonSourceQuery(const Profile& profile, PathId path,
                                    const std::filesystem::path& sourceDir);

// By Inductor, and not written by hand.
bool isGeneratedKernel(const TritonSourceQuery& query);
// The name of the kernel's file in Inductor's cache, a hash of its code; empty if the trace has
// none.
std::filesystem::path cacheFileName(const TritonSourceQuery& query);

struct TritonSource {
    std::filesystem::path file;
    std::string code;
    // The PyTorch ops that Inductor fused: its "Graph fragment" comment, line by line.
    std::vector<std::string> graphFragment;
};

// Reads only Python files, and returns only one that defines this kernel, so a path in a trace
// cannot draw any other file into a replay; nor is such a path ever resolved against the working
// folder. Throws Error if `sourceDir` is not a folder, or holds different kernels of this name and
// the trace does not say which.
std::optional<TritonSource> findTritonSource(const TritonSourceQuery& query, const Job& job = {});

// A sentence on which file to fetch from the traced machine.
std::string whichSourceToFetch(const TritonSourceQuery& query);

}  // namespace roofwalk
