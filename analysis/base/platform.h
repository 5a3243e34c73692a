#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

// What writing files safely, and running another program, need of the operating system.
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

// A new temporary folder that only this user can enter, removed with all it holds. Signals are
// deferred while it lives, so its user must stop when one is pending. Throws Error.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return m_path; }

private:
    DeferredSignals m_signals;
    std::filesystem::path m_path;
};

// Runs a program from the path, without a shell, and returns whether it succeeded. `onOutput` gets
// what it prints on either stream, and is called many times a second even if that is nothing. If
// it throws, the program is killed. Throws std::system_error if it cannot start.
bool runProgram(std::vector<std::string> words,
                const std::function<void(std::string_view)>& onOutput);

}  // namespace roofwalk::platform
