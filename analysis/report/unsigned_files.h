#pragma once

#include "analysis/report/ownership.h"

namespace roofwalk {

// The first release put no checksum in its CSV and JSON files. One of those is taken to be
// untouched if it has just the columns, keys and layout that the release wrote, and agrees with
// itself and with the files beside it. docs/reports.md says which edits that cannot reveal.
Authorship authorshipOfUnsigned(const std::filesystem::path& path, std::string text,
                                std::string_view successor);

}  // namespace roofwalk
