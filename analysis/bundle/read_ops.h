#pragma once

#include <filesystem>

#include "analysis/bundle/bundle_row.h"
#include "analysis/classify/rules.h"

namespace roofwalk::bundle {

struct OpsFile {
    std::vector<Row> rows;
    bool isOurs = false;
    std::vector<Warning> warnings;
};

// Reads one `<category>_ops.csv` with the tree file beside it, if there is one. TraceLens's rows
// are placed and costed by our rules; our own keep what they were exported with. Throws Error.
OpsFile readOpsFile(const std::filesystem::path& path, const Rules& rules, Vendor vendor);

// "sdpa_fwd" for "…/sdpa_fwd_ops.csv".
std::string categoryOfFile(const std::filesystem::path& opsFile);

}  // namespace roofwalk::bundle
