#include "analysis/import/trace_files.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/import/read_trace.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// Numbers count by value, as ranks and process ids are told by this order: "run_9" before "run_10".
std::pair<std::string, fs::path> orderOfName(const fs::path& entry) {
    constexpr std::size_t kDigits = 20;
    const std::string name = entry.filename().string();
    std::string padded;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (isDigit(name[at]) && (at == 0 || !isDigit(name[at - 1]))) {
            const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
            padded.append(kDigits - std::min(end - at, kDigits), '0');
        }
        padded += name[at];
    }
    return {padded, entry};
}

std::vector<fs::path> visibleEntries(const fs::path& folder, bool (*isIgnored)(const fs::path&),
                                     std::error_code& problem) {
    std::vector<fs::path> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, problem)) {
        if (!entry.path().filename().string().starts_with('.') && !isIgnored(entry))
            entries.push_back(entry);
    }
    std::ranges::sort(entries, {}, orderOfName);
    return entries;
}

// The place of a file's form among the suffixes. Compression makes no other form.
std::size_t formOf(const fs::path& file) {
    const std::vector<std::string> suffixes = traceSuffixes();
    const std::string ending = toLower(file.filename().string().substr(traceStem(file).size()));
    return std::ranges::find_if(
               suffixes, [&](const std::string& suffix) { return contains(ending, suffix); }) -
           suffixes.begin();
}

void setOtherFormsApart(TraceListing& listing) {
    std::map<std::string, std::size_t> bestForm;
    for (const fs::path& file : listing.traces) {
        std::size_t& best = bestForm.try_emplace(traceStem(file), SIZE_MAX).first->second;
        best = std::min(best, formOf(file));
    }
    const auto isOtherForm = [&](const fs::path& file) {
        return formOf(file) != bestForm[traceStem(file)];
    };
    std::ranges::copy_if(listing.traces, std::back_inserter(listing.otherForms), isOtherForm);
    std::erase_if(listing.traces, isOtherForm);
}

TraceListing filesAmong(const std::vector<fs::path>& entries) {
    TraceListing listing;
    std::error_code ignored;
    for (const fs::path& entry : entries) {
        if (fs::is_directory(entry, ignored)) continue;
        const bool isTrace = isNamedLikeTrace(entry) && !fs::is_other(entry, ignored);
        (isTrace ? listing.traces : listing.strays).push_back(entry);
    }
    setOtherFormsApart(listing);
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
