#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/base/error.h"
#include "analysis/report/file_kind.h"

// The one way out: every output is written here, whole or not at all. Nothing replaces an input or
// a file of another kind, and someone's work is replaced only by force.
namespace roofwalk {

// Writing would replace a file that Roofwalk did not write, or that was edited. Force overrides it.
struct NotOursError : Error {
    using Error::Error;
};

struct WriteOptions {
    // All that the command read, as the user named it: files, bundles, folders of traces, "-".
    std::vector<std::filesystem::path> inputs;
    bool force = false;
};

// Writes `content` as it is. Unless that has a signature, only force will replace it later.
void writeFile(const std::filesystem::path& path, FileKind kind, std::string_view content,
               const WriteOptions& options);

// Names are relative to the folder, at most one subfolder down, and their extensions give the kind.
struct OutputFile {
    std::filesystem::path name;
    std::string content;
};
struct FolderUpdate {
    std::vector<OutputFile> files;                // to sign and write
    std::vector<std::filesystem::path> outdated;  // to remove, if Roofwalk wrote them
};

// Calls `plan` once no other export is at work in the folder, so what it sees there still holds
// when its update is made. Nothing is replaced until every file is safely on disk. Returns the
// files written. Throws NotOursError, or Error, and then leaves the folder as it was.
std::vector<std::filesystem::path> updateFolder(const std::filesystem::path& folder,
                                                const std::function<FolderUpdate()>& plan,
                                                const WriteOptions& options);

}  // namespace roofwalk
