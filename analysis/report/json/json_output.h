#pragma once

#include <filesystem>

#include "analysis/breakdown/tree.h"
#include "analysis/notes/placed_notes.h"

// What the commands print with --json. Fields may be added, but never renamed or dropped.
namespace roofwalk {

std::string summaryJson(const Breakdown& breakdown, const Findings& findings,
                        const PlacedNotes& notes = kNoNotes);
std::string opsJson(const Breakdown& breakdown, std::span<const GroupStats* const> rows,
                    const PlacedNotes& notes = kNoNotes);
// `rows` are of Findings::ranked. Dismissed ones are listed apart.
std::string findingsJson(const Breakdown& breakdown, const Findings& findings,
                         std::span<const std::size_t> rows, const PlacedNotes& notes = kNoNotes);
// Rows deeper than `depth` are left out.
std::string treeJson(const Breakdown& breakdown, Grouping grouping, std::size_t depth);
std::string filesJson(std::span<const std::filesystem::path> files);
std::string gpusJson(std::span<const GpuSpec> gpus);

}  // namespace roofwalk
