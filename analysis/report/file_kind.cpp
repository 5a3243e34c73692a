#include "analysis/report/file_kind.h"

#include <array>
#include <fstream>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/ids.h"
#include "analysis/base/text.h"
#include "analysis/import/read_trace.h"
#include "analysis/import/stream/byte_source.h"

namespace roofwalk {
namespace {

// In the order of the enum.
constexpr std::array kFileKindNames{"markdown",    "a web page", "an SVG drawing", "Python",
                                    "a CSV table", "JSON",       "a picture",      "text",
                                    "a trace",     "binary data"};

std::string headOfFile(const std::filesystem::path& path) {
    std::string head(64 << 10, '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(head.data(), std::ssize(head));
    head.resize(file.gcount());
    return head;
}

// Markdown can start with a bracket too, but not with these pairs.
bool startsLikeJson(std::string_view text) {
    if (!text.starts_with('{') && !text.starts_with('[')) return false;
    const std::string pair = text.front() + std::string(trim(text.substr(1)).substr(0, 1));
    return isOneOf(pair, {"{\"", "{}", "{/", "[{", "[\""});
}

FileKind kindOfFile(const std::filesystem::path& path) {
    const std::string head = headOfFile(path);
    if (head.starts_with("\x89PNG") || head.starts_with("\xFF\xD8\xFF")) return FileKind::Picture;
    // Our own JSON quotes names from a trace, which could be any of a trace's keys.
    const bool isJson = startsLikeJson(trim(head.substr(head.starts_with("\uFEFF") ? 3 : 0)));
    const bool isPacked = startsCompressed(head);
    const bool isBinary = head.find('\0') != std::string::npos;
    if ((isJson || isPacked || isBinary) && !contains(head, "\"roofwalk\":") &&
        startsLikeTrace(path))
        return FileKind::Trace;
    if (isPacked) return FileKind::Binary;
    if (isJson) return FileKind::Json;
    if (toLower(head.substr(0, 14)) == "<!doctype html") return FileKind::Html;
    const FileKind named = kindNamedBy(path);
    // A note can be written under any name. In Python and CSV, "# " is no heading.
    if (head.starts_with("# ") && named != FileKind::Python && named != FileKind::Csv)
        return FileKind::Markdown;
    return named == FileKind::PlainText && isBinary ? FileKind::Binary : named;
}

}  // namespace

FileKind kindNamedBy(const std::filesystem::path& path) {
    const std::string extension = toLower(path.extension().string());
    if (isOneOf(extension, {".md", ".markdown"})) return FileKind::Markdown;
    if (isOneOf(extension, {".html", ".htm"})) return FileKind::Html;
    if (extension == ".svg") return FileKind::Svg;
    if (extension == ".py") return FileKind::Python;
    if (extension == ".csv") return FileKind::Csv;
    if (extension == ".json") return FileKind::Json;
    // All that Qt can write.
    return isOneOf(extension, {".png", ".jpg", ".jpeg", ".jfif", ".jp2", ".bmp", ".tif", ".tiff",
                               ".webp", ".wbmp", ".heic", ".ico", ".icns", ".cur", ".pbm", ".pgm",
                               ".ppm", ".xbm", ".xpm"})
               ? FileKind::Picture
               : FileKind::PlainText;
}

void requireKind(const std::filesystem::path& path, FileKind kind) {
    std::error_code missing;
    if (std::filesystem::file_size(path, missing) == 0 || missing) return;
    const FileKind held = kindOfFile(path);
    if (held == kind || (held == FileKind::PlainText && kind != FileKind::Picture)) return;
    // The first release's `compare -o` wrote markdown under any name.
    if (held == FileKind::Markdown && kind == FileKind::Html && kindNamedBy(path) == kind) return;
    throw Error(fmt::format(
        "{} is {}, and Roofwalk will not replace it with {}. Name another "
        "file, or remove that one first.",
        quotedPath(path), kFileKindNames[indexOf(held)], kFileKindNames[indexOf(kind)]));
}

}  // namespace roofwalk
