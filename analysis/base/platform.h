#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

// What writing files safely needs of the operating system, beyond the standard library.
namespace roofwalk::platform {

int processId();

// Creates a file that is not there yet, and returns once it is on disk. If it cannot be written
// whole, none of it stays.
std::error_code writeNewFile(const std::filesystem::path& path, std::string_view content);

// While any of these lives, a signal that would end the process is put off, so that there is time
// to tidy up. It takes effect as the last one goes.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    ~DeferredSignals();

    static bool isOnePending();
};

// Keeps out every other holder of a lock on this path: in this process, in another, or over NFS on
// another machine. The file is there only while it is held, or after its holder was killed.
class FileLock {
public:
    // Waits its turn. Throws Error if a deferred signal arrives meanwhile.
    explicit FileLock(std::filesystem::path path);
    FileLock(const FileLock&) = delete;
    ~FileLock();

    // False where the file cannot be made, or the file system has no locks.
    bool isHeld() const { return m_descriptor >= 0; }

private:
    std::filesystem::path m_path;
    int m_descriptor = -1;
};

}  // namespace roofwalk::platform
