#include "analysis/report/staged_files.h"

#include <atomic>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLockFileName = ".roofwalk.lock";
constexpr std::string_view kTemporaryStart = ".roofwalk-";
constexpr std::string_view kTemporaryEnd = ".tmp";

[[noreturn]] void failToWrite(const fs::path& path, std::error_code cause) {
    throw Error(fmt::format("Cannot write {}: {}.", quotedPath(path), toLower(cause.message())));
}

std::string newTemporaryName() {
    static std::atomic<unsigned> serial;
    return fmt::format("{}{}-{}{}", kTemporaryStart, platform::processId(), serial++,
                       kTemporaryEnd);
}

bool isTemporaryName(std::string_view name) {
    return name.starts_with(kTemporaryStart) &&
           name.substr(std::min(name.find_first_not_of("0123456789-", kTemporaryStart.size()),
                                name.size())) == kTemporaryEnd;
}

// Whoever has temporary files in a folder holds its lock, so those that the next holder finds are
// a killed writer's. A process id could not tell, as the writer may be on another machine.
void removeAbandonedFiles(const fs::path& folder) {
    std::error_code problem, ignored;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
         entry.increment(problem)) {
        if (isTemporaryName(entry->path().filename().string())) fs::remove(entry->path(), ignored);
    }
}

}  // namespace

StagedFiles::~StagedFiles() {
    std::error_code ignored;
    for (const Staged& file : m_files) fs::remove(file.temporary, ignored);
    m_locks.clear();
    for (auto folder = m_newFolders.rbegin(); folder != m_newFolders.rend(); ++folder) {
        fs::remove(*folder, ignored);
    }
}

void StagedFiles::enter(const fs::path& folder) {
    makeFolder(folder);
    std::error_code problem;
    const fs::path whole = fs::canonical(folder / ".", problem);
    if (problem) failToWrite(folder, problem);
    const auto [lock, isNew] = m_locks.try_emplace(whole, whole / kLockFileName);
    if (isNew && lock->second.isHeld()) removeAbandonedFiles(whole);
}

void StagedFiles::add(const fs::path& target, std::string_view content) {
    enter(target.parent_path());
    const fs::path temporary = target.parent_path() / newTemporaryName();
    if (const auto problem = platform::writeNewFile(temporary, content))
        failToWrite(target, problem);
    m_files.push_back({temporary, target});
    std::error_code ignored;
    if (const fs::file_status existing = fs::status(target, ignored); fs::exists(existing))
        fs::permissions(temporary, existing.permissions(), ignored);
}

void StagedFiles::commit() {
    for (const Staged& file : m_files) {
        std::error_code problem;
        fs::rename(file.temporary, file.target, problem);
        if (problem) failToWrite(file.target, problem);
    }
    m_files.clear();
    m_newFolders.clear();
}

void StagedFiles::makeFolder(const fs::path& folder) {
    std::error_code problem;
    const fs::file_status status = fs::status(folder, problem);
    if (!folder.has_relative_path() || fs::is_directory(status)) return;
    if (fs::exists(status))
        throw Error(fmt::format("Cannot write into {}: it is not a folder.", quotedPath(folder)));
    makeFolder(folder.parent_path());
    if (fs::create_directory(folder, problem)) m_newFolders.push_back(folder);
    if (problem) failToWrite(folder, problem);
}

}  // namespace roofwalk
