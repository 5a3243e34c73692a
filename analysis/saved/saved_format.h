#pragma once

#include "analysis/saved/saved_run.h"

// A saved run as JSON; docs/notes.md lists the keys. `file` is where the text is kept, as paths in
// it are relative to that.
namespace roofwalk {

constexpr int kSavedRunFormat = 1;
constexpr std::string_view kSavedRunMark = "saved run";  // the value of "roofwalk"

// In the order of their enums.
constexpr std::array<std::string_view, 13> kSavedFilterKinds{
    "search",  "regex", "inside", "run", "step",      "ops",   "category",
    "library", "phase", "frame",  "op",  "call-site", "kernel"};
static_assert(kSavedFilterKinds.size() == indexOf(FilterKind::Kernel) + 1);
constexpr std::array<std::string_view, 3> kSavedSuppositionKinds{"fixed", "faster", "removed"};
constexpr std::array<std::string_view, 2> kSavedNoteSubjects{"finding", "op"};

std::string savedRunText(const SavedRun& run, const std::filesystem::path& file);
// Each path is the relative one if that is there, and else the absolute one if that is. Throws
// Error, with the place of the mistake.
SavedRun parseSavedRun(std::string_view text, const std::filesystem::path& file);

}  // namespace roofwalk
