#include "analysis/saved/saved_file.h"

#include <fstream>

#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/json_file.h"
#include "analysis/base/text.h"
#include "analysis/report/write_files.h"
#include "analysis/saved/saved_format.h"
#include "analysis/saved/saved_paths.h"

namespace roofwalk {

bool isSavedRunFile(const std::filesystem::path& path) {
    std::error_code ignored;
    if (toLower(path.extension().string()) == kSavedRunSuffix)
        return !std::filesystem::is_directory(path, ignored);
    // What is read from a pipe is gone.
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    std::string head(128, '\0');
    std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
    return contains(head, "\"roofwalk\"") && contains(head, fmt::format("\"{}\"", kSavedRunMark));
}

SavedRun readSavedRun(const std::filesystem::path& file) {
    return parseSavedRun(readTextFile(file, 2 * JsonValue::kMostBytes), file);
}

void writeSavedRun(const SavedRun& run, const std::filesystem::path& file) {
    const std::string text = savedRunText(run, file);
    try {
        parseSavedRun(text, file);
    } catch (const Error& error) {
        throw Error(fmt::format("Nothing was saved, as it would not open again. {}", error.what()));
    }
    writeFile(fileBehind(file), FileKind::Json, text, {.inputs = inputsOf(run), .force = true});
}

std::vector<std::filesystem::path> inputsOf(const SavedRun& run) {
    std::vector<std::filesystem::path> inputs{run.query.gpu ? run.query.gpu->file : ""};
    for (const Source& source : {run.source, run.baseline.value_or(Source{})})
        inputs.insert(inputs.end(), {source.path, source.rulesFile, source.capture});
    return inputs;
}

}  // namespace roofwalk
