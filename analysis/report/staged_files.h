#pragma once

#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include "analysis/base/platform.h"

namespace roofwalk {

// Files written beside their targets under temporary names. Unless they are committed, they and
// the folders made for them go away again, also when a signal ends the program. All throw Error.
class StagedFiles {
public:
    StagedFiles() = default;
    StagedFiles(const StagedFiles&) = delete;
    ~StagedFiles();

    // Makes the folder if need be, and has it to itself from then on. Enter a folder before its
    // subfolders, so that two writers cannot wait for each other.
    void enter(const std::filesystem::path& folder);
    void add(const std::filesystem::path& target, std::string_view content);
    void commit();

private:
    struct Staged {
        std::filesystem::path temporary;
        std::filesystem::path target;
    };

    void makeFolder(const std::filesystem::path& folder);

    platform::DeferredSignals m_signals;
    std::map<std::filesystem::path, platform::FileLock> m_locks;  // by canonical folder
    std::vector<Staged> m_files;
    std::vector<std::filesystem::path> m_newFolders;
};

}  // namespace roofwalk
