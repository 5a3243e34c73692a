#pragma once

#include <filesystem>
#include <memory>

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

struct OpenOptions {
    Rules rules;
    std::filesystem::path capture;  // a trace of the graph capture; empty for none
};

// Opens one trace or category bundle. Throws Error, also for running out of memory, or Cancelled.
Profile openInput(const std::filesystem::path& path, const OpenOptions& options = {},
                  const Job& job = {});

// The last component of a path, also of "run/" and ".".
std::string inputName(const std::filesystem::path& path);

// The synthetic sample that is compiled in.
std::shared_ptr<const Profile> openSample(const OpenOptions& options = {}, const Job& job = {});

}  // namespace roofwalk
