#pragma once

#include <filesystem>

#include "analysis/base/job.h"
#include "analysis/classify/rules.h"
#include "analysis/profile/profile.h"

namespace roofwalk {

// The folder of the category bundle that `path` names: itself, or the one around its
// category_data folder or one of its ops CSVs. Nothing for any other path, nor for a folder of
// traces that we have exported into.
std::optional<std::filesystem::path> bundleFolderOf(const std::filesystem::path& path);

// Whether this entry of a folder is there because of an export into it.
bool isPartOfExport(const std::filesystem::path& entry);

// Reads a bundle of TraceLens, early or current, or of our own. Throws Error.
Profile readBundle(const std::filesystem::path& path, const Rules& rules = {}, const Job& job = {});

}  // namespace roofwalk
