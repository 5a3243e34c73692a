#include "analysis/import/trace_files.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/import/read_trace.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> visibleEntries(const fs::path& folder, bool (*isIgnored)(const fs::path&),
                                     std::error_code& problem) {
    std::vector<fs::path> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        if (!entry.path().filename().string().starts_with('.') && !isIgnored(entry))
            entries.push_back(entry);
    }
    std::ranges::sort(entries);
    return entries;
}

TraceListing filesAmong(const std::vector<fs::path>& entries) {
    TraceListing listing;
    std::error_code ignored;
    for (const fs::path& entry : entries) {
        if (fs::is_directory(entry, ignored)) continue;
        const bool isTrace = isNamedLikeTrace(entry) && !fs::is_other(entry, ignored);
        (isTrace ? listing.traces : listing.strays).push_back(entry);
    }
    return listing;
}

}  // namespace

TraceListing listTraces(const fs::path& folder, bool (*isIgnored)(const fs::path&)) {
    std::error_code problem;
    const std::vector<fs::path> entries = visibleEntries(folder, isIgnored, problem);
    if (problem) {
        throw Error(
            fmt::format("Cannot read {}: {}.", quotedPath(folder), toLower(problem.message())));
    }
    TraceListing listing = filesAmong(entries);
    if (!listing.traces.empty()) return listing;
    for (const fs::path& entry : entries) {
        std::ranges::copy(filesAmong(visibleEntries(entry, isIgnored, problem)).traces,
                          std::back_inserter(listing.traces));
    }
    return listing;
}

}  // namespace roofwalk
