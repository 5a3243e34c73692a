#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"
#include "analysis/run/source.h"

namespace roofwalk {

// Opens one trace, one category bundle or the sample. Throws Error, also for running out of
// memory, or Cancelled.
Profile openFile(const Source& source, const Rules& rules, const Job& job);

// The last component of a path, also of "run/" and ".".
std::string inputName(const std::filesystem::path& path);

}  // namespace roofwalk
