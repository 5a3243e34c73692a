#pragma once

#include <filesystem>

#include "analysis/notes/placed_notes.h"

namespace roofwalk {

std::string rooflineSvg(const Breakdown& breakdown, std::optional<Category> only);
// Of the GPU with the highest peak. Empty if there is none.
std::string memorySvg(const Breakdown& breakdown);

// The table of `roofwalk ops --csv`. No cell can become a spreadsheet formula. If any op has a
// note, a last column holds them.
std::string opsCsv(const Breakdown& breakdown, std::span<const GroupStats* const> rows,
                   const PlacedNotes& notes = kNoNotes);

struct ExportOptions {
    std::optional<Category> only;
    bool force = false;                         // replace files that are not ours
    bool findingsOnly = false;                  // just category_findings/, to add to a bundle
    std::vector<std::filesystem::path> inputs;  // as WriteOptions has them
    PlacedNotes notes;                          // among the findings that are exported
};

// Writes the report into `folder` and returns the files written, the one to read first in front.
// The search is ignored. Throws NotOursError, or Error, and then leaves earlier output intact.
std::vector<std::filesystem::path> exportReport(const Breakdown& breakdown,
                                                const Findings& findings,
                                                const std::filesystem::path& folder,
                                                const ExportOptions& options = {});

}  // namespace roofwalk
