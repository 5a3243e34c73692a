#pragma once

#include <filesystem>

// Paths in a saved file, which hold when it moves with what they name, and when it moves alone.
namespace roofwalk {

struct SavedPath {
    std::filesystem::path relative;  // to the saved file's folder
    std::filesystem::path absolute;
};

SavedPath savedPathOf(const std::filesystem::path& path, const std::filesystem::path& file);
// The relative one, unless only the absolute one is there. Either may be empty.
std::filesystem::path resolvedPath(const SavedPath& path, const std::filesystem::path& file);

// Itself, or what it leads to if it is a link.
std::filesystem::path fileBehind(const std::filesystem::path& file);

}  // namespace roofwalk
