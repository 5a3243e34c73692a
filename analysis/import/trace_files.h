#pragma once

#include <filesystem>
#include <vector>

// Finding the traces in a folder.
namespace roofwalk {

struct TraceListing {
    std::vector<std::filesystem::path> traces;      // by their names alone, so some may be none
    std::vector<std::filesystem::path> strays;      // the folder's other files
    std::vector<std::filesystem::path> otherForms;  // of those traces: a report beside its export
};

// Looks into subfolders only if the folder itself has no trace, as when each rank has its own.
// Hidden entries, and those that `isIgnored`, are passed over. Throws Error.
TraceListing listTraces(const std::filesystem::path& folder,
                        bool (*isIgnored)(const std::filesystem::path&));

}  // namespace roofwalk
