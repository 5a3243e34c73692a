#pragma once

#include "analysis/saved/saved_run.h"

namespace roofwalk {

constexpr std::string_view kSavedRunSuffix = ".roofwalk";

// By its suffix, or by its first lines if it has been renamed.
bool isSavedRunFile(const std::filesystem::path& path);

// Both throw Error.
SavedRun readSavedRun(const std::filesystem::path& file);
// Whole or not at all. It replaces an earlier file, but no input and nothing of another kind.
void writeSavedRun(const SavedRun& run, const std::filesystem::path& file);

// All that the run is read from, which no output may replace.
std::vector<std::filesystem::path> inputsOf(const SavedRun& run);

}  // namespace roofwalk
