#pragma once

#include <cstdint>
#include <filesystem>

namespace roofwalk {

enum class FileKind : std::uint8_t {
    Markdown,
    Html,
    Svg,
    Python,
    Csv,
    Json,
    Picture,
    // Roofwalk writes none of the rest.
    PlainText,
    Trace,
    Binary,
};

// By the extension alone. PlainText for one that says nothing.
FileKind kindNamedBy(const std::filesystem::path& path);

// Throws Error if `path` holds another kind of thing than `kind`, so that writing it can only be a
// slip. Its first bytes decide where they can, and else its name.
void requireKind(const std::filesystem::path& path, FileKind kind);

}  // namespace roofwalk
