#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/triton/triton_source.h"

// Which kernel the kernel.py and baseline.py of a replay folder belong to. They outlast an export,
// being the user's, and must not pass for the next kernel's. parts/belonging.py is the other half.
namespace roofwalk {

constexpr std::string_view kKernelFile = "kernel.py";
constexpr std::string_view kBaselineFile = "baseline.py";

// Tells kernels apart, though Inductor gives many the same name. A kernel keeps it across shapes
// where the trace shows that the code is the same.
std::string kernelIdOf(const TritonSourceQuery& query, std::string_view groupId);

// The code, with a comment that names its kernel.
std::string withKernelLine(std::string_view code, std::string_view kernelId);

// A file that the user added to the replay of another kernel.
struct LeftoverFile {
    std::string name;
    std::string kernelId;
    std::string checksum;  // once it changes, the file is taken to be the new kernel's
};

// Nothing if the file is absent, or belongs to no kernel but the one known by `ids`.
std::optional<LeftoverFile> leftoverIn(const std::filesystem::path& folder, std::string_view name,
                                       const std::vector<std::string>& ids);

}  // namespace roofwalk
