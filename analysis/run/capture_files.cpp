#include "analysis/run/capture_files.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/import/trace_files.h"
#include "analysis/run/open_file.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// As vLLM and SGLang name them: "graph_capture_rank_3.17.pt.trace.json.gz", "…-TP-3.json.gz".
bool isCaptureOfRank(const fs::path& file, std::int64_t rank) {
    const std::string name = toLower(file.filename().string());
    return std::ranges::any_of(std::array{"rank_", "rank", "tp-"}, [&](const char* label) {
        const std::string words = label + std::to_string(rank);
        const std::size_t at = name.find(words);
        return at != name.npos && !isDigit(name[at + words.size()]);
    });
}

}  // namespace

fs::path captureBeside(const fs::path& trace) {
    if (trace.empty() || trace == "-") return {};
    const std::string name = trace.filename().string();
    const std::string stem = traceStem(trace);
    std::vector<std::string> stems{stem + "-capture", stem + "_capture", stem + ".capture"};
    if (stem == "trace") stems.emplace_back("capture");
    std::vector<std::string> names;
    for (const std::string& other : stems) {
        names.push_back(other + name.substr(stem.size()));
        for (const std::string& suffix : traceSuffixes())
            names.insert(names.end(),
                         {other + suffix + ".gz", other + suffix + ".zst", other + suffix});
        names.push_back(other);
    }
    names.insert(names.end(), {"capture_traces", "graph_capture_profile"});
    std::error_code ignored;
    for (const std::string& candidate : names) {
        fs::path path = trace.parent_path() / candidate;
        if (fs::is_regular_file(path, ignored) || fs::is_directory(path, ignored)) return path;
    }
    return {};
}

Capture captureAt(const fs::path& path, std::optional<std::int64_t> rank, const Job& job) {
    std::error_code ignored;
    std::vector<fs::path> files{path};
    if (fs::is_directory(path, ignored)) files = listTraces(path, isPartOfExport).traces;
    if (files.empty())
        throw Error(fmt::format("Cannot attach {}: it holds no trace.", quotedPath(path)));
    const auto isOfOtherRank = [&](const fs::path& file) {
        return !isCaptureOfRank(file, rank.value_or(0));
    };
    if (!std::ranges::all_of(files, isOfOtherRank)) std::erase_if(files, isOfOtherRank);

    Capture capture{inputName(path)};
    for (const fs::path& file : files)
        capture.traces.emplace_back([file, job] { return readTrace(file, job); });
    return capture;
}

}  // namespace roofwalk
