#include "analysis/import/read_trace.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/import/stream/byte_source.h"

namespace roofwalk {

bool startsLikeKineto(std::string_view head);
Trace readKineto(ByteSource& source, const Job& job, const ReadOptions& options);

namespace {

// One file format. `read` fills a TraceWriter, and throws Unreadable.
struct Importer {
    std::string_view suffix;  // of its files in a folder, unless they are compressed
    bool (*recognises)(std::string_view head);
    Trace (*read)(ByteSource& source, const Job& job, const ReadOptions& options);
};

// The first that recognises a file reads it. The last also gets those that none does, as it reads
// through damage, and names foreign formats.
constexpr Importer kImporters[] = {
    {".json", startsLikeKineto, readKineto},
};

const Importer* importerFor(ByteSource& source) {
    const auto* found = std::ranges::find_if(
        kImporters, [&](const Importer& importer) { return importer.recognises(source.head()); });
    return found == std::end(kImporters) ? nullptr : found;
}

template <typename Input>
Trace readInput(const Input& input, std::string_view label, const Job& job,
                const ReadOptions& options) {
    try {
        ByteSource source(input);
        const Importer* importer = importerFor(source);
        return (importer ? *importer : *std::rbegin(kImporters)).read(source, job, options);
    } catch (const Unreadable& cause) {
        throw Error(fmt::format("Cannot open {}: {}.", label, cause.what()));
    }
}

}  // namespace

Trace readTrace(const std::filesystem::path& path, const Job& job, const ReadOptions& options) {
    return readInput(path, path == "-" ? "standard input" : quotedPath(path), job, options);
}

Trace readTraceBytes(std::string_view bytes, const Job& job, const ReadOptions& options) {
    return readInput(bytes, "the trace", job, options);
}

bool isNamedLikeTrace(const std::filesystem::path& file) {
    const std::string name = toLower(file.filename().string());
    return name.ends_with(".gz") || std::ranges::any_of(kImporters, [&](const Importer& importer) {
               return name.ends_with(importer.suffix);
           });
}

bool startsLikeTrace(const std::filesystem::path& file) {
    try {
        ByteSource source(file);
        return importerFor(source) != nullptr;
    } catch (const Unreadable&) {
        return false;
    }
}

}  // namespace roofwalk
