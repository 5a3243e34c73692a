#pragma once

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"
#include "analysis/run/source.h"

namespace roofwalk {

// Opens one trace, one category bundle or the sample. Throws Error, also for running out of
// memory, or Cancelled. `read` is that file's trace, if it has been read already.
Profile openFile(const Source& source, const Rules& rules, const Job& job,
                 std::optional<Trace> read = {});

// The last component of a path, also of "run/" and ".".
std::string inputName(const std::filesystem::path& path);

}  // namespace roofwalk
