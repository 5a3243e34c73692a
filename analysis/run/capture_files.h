#pragma once

#include "analysis/profile/borrowed_ops.h"

// Finding the files of a capture.
namespace roofwalk {

// The capture that lies beside a trace under a usual name; empty if there is none.
std::filesystem::path captureBeside(const std::filesystem::path& trace);

// One file, or all the traces in a folder; of several ranks' files, those of `rank`. Throws Error.
Capture captureAt(const std::filesystem::path& path, std::optional<std::int64_t> rank,
                  const Job& job);

}  // namespace roofwalk
