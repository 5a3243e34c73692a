#pragma once

#include "analysis/notes/placed_notes.h"

namespace roofwalk {

// The rows that TraceLens files under one of its names.
struct TraceLensFiles {
    std::string ops;
    std::string metadata;
};

// One category's part of a bundle, and the same rows as TraceLens's scripts expect them.
struct BundleFiles {
    std::string ops;
    std::string tree;
    std::string metadata;
    std::map<std::string_view, TraceLensFiles> traceLens;  // by name
};

BundleFiles bundleFilesOf(const Breakdown& breakdown, const Findings& findings, Category category,
                          const PlacedNotes& notes = kNoNotes);

// What TraceLens calls a category: one name, or one for forward and one for backward.
std::vector<std::string_view> traceLensNames(Category category);

}  // namespace roofwalk
