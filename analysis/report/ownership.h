#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "analysis/report/file_kind.h"

// Telling the files that Roofwalk wrote from everyone else's.
namespace roofwalk {

// Sixteen hex digits. Line ends do not count, as version control may change them. Stored in users'
// files and repeated in replay.py, so it must never change.
std::string checksumOf(std::string_view text);

// The content with a checksum where its readers pass over it: a comment on the last line, a last
// column, or a member before the first "roofwalk". A picture, or JSON without that member, stays
// as it is.
std::string withSignature(FileKind kind, std::string content);

enum class Authorship {
    Absent,
    Ours,
    Edited,    // ours, with someone's changes that replacing it would lose
    Disputed,  // at odds with a file written with it, so one of the two was edited
    Foreign,
};
// `successor` is what is about to replace the file, if anything.
Authorship authorshipOf(const std::filesystem::path& path, std::string_view successor = {});

// What an earlier export left at `path`; empty if that is no ordinary file, or cannot be read.
std::string textIfReadable(const std::filesystem::path& path);

}  // namespace roofwalk
