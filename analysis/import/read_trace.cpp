#include "analysis/import/read_trace.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/platform.h"
#include "analysis/base/text.h"
#include "analysis/import/importers.h"

namespace roofwalk {

namespace {

bool startsLikeDatabase(std::string_view head) {
    return head.starts_with("SQLite format 3");
}

Trace readDatabase(ByteSource& source, const Job& job, const ReadOptions& options) {
    std::optional<platform::ScratchFolder> scratch;
    std::filesystem::path file = source.plainFile();
    if (file.empty()) {
        file = scratch.emplace().path() / "trace.sqlite";
        source.saveAs(file, job);
    }
    Database database(file, job);
    if (isNsightDatabase(database)) return readNsightDatabase(database, job, options);
    if (isRocprofDatabase(database)) return readRocprofDatabase(database, job);
    throw Unreadable(
        database.has("rocpd_op")
            ? "it is an RPD database; record with rocprofv3 or torch.profiler instead"
            : "it is an SQLite database, but not one from Nsight Systems or rocprofv3");
}

// One kind of file. `read` fills a TraceWriter, and throws Unreadable.
struct Importer {
    bool (*recognises)(std::string_view head);
    Trace (*read)(ByteSource& source, const Job& job, const ReadOptions& options);
};

// The first that recognises a file reads it. The last also gets those that none does, as it reads
// through damage, and names foreign formats.
constexpr Importer kImporters[] = {
    {startsLikeDatabase, readDatabase},
    {startsLikeNsightReport, readNsightReport},
    {startsLikeRocprofJson, readRocprofJson},
    {startsLikeKineto, readKineto},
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

std::vector<std::string> traceSuffixes() {
    return {".sqlite", ".db", ".json", ".nsys-rep", ".gz", ".zst", ".zstd"};
}

std::string traceStem(const std::filesystem::path& file) {
    std::filesystem::path name = file.filename();
    while (name.has_extension() &&
           (isNamedLikeTrace(name) || isOneOf(name.extension().string(), {".trace", ".pt"})))
        name = name.stem();
    return name.string();
}

bool isNamedLikeTrace(const std::filesystem::path& file) {
    return std::ranges::count(traceSuffixes(), toLower(file.extension().string())) > 0;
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
