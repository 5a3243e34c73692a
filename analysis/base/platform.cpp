#include "analysis/base/platform.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/base/error.h"

namespace roofwalk::platform {
namespace {

constexpr mode_t kReadAndWriteForAll = 0666;
constexpr std::chrono::milliseconds kLockRetryPause{10};

// Those that a terminal, a resource limit or a cluster's scheduler ends a program with.
constexpr int kEndingSignals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM,
                                  SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

std::mutex deferralMutex;
int deferrals = 0;
std::vector<int> deferredSignals;
std::atomic<int> pendingSignal = 0;

std::error_code lastSystemError() {
    return {errno, std::generic_category()};
}

// Some file systems report a full disk only on syncing or closing.
std::error_code writeAndClose(int descriptor, std::string_view content) {
    std::error_code problem;
    while (!content.empty() && !problem) {
        const ssize_t written = ::write(descriptor, content.data(), content.size());
        if (written >= 0) content.remove_prefix(written);
        if (written < 0 && errno != EINTR) problem = lastSystemError();
    }
    if (!problem && ::fsync(descriptor) != 0 && errno != EINVAL) problem = lastSystemError();
    if (::close(descriptor) != 0 && !problem) problem = lastSystemError();
    return problem;
}

bool hasDefaultAction(int signal) {
    struct sigaction action {};
    return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

bool isStillAt(int descriptor, const std::filesystem::path& path) {
    struct stat opened {};
    struct stat named {};
    return ::fstat(descriptor, &opened) == 0 && ::lstat(path.c_str(), &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

// NFS locks only a file that is open for writing, so it is made writable for whoever comes next.
int openLockFile(const std::filesystem::path& path) {
    const int descriptor =
        ::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, kReadAndWriteForAll);
    if (descriptor >= 0) ::fchmod(descriptor, kReadAndWriteForAll);
    return descriptor;
}

// A program that prints into a pipe. It leads a process group, so that its own children end with
// it.
class ChildProcess {
public:
    explicit ChildProcess(std::vector<std::string>& words) {
        std::vector<char*> arguments;
        for (std::string& word : words) arguments.push_back(word.data());
        arguments.push_back(nullptr);
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(lastSystemError());

        posix_spawn_file_actions_t streams;
        ::posix_spawn_file_actions_init(&streams);
        ::posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        ::posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
        ::posix_spawn_file_actions_adddup2(&streams, ends[1], STDERR_FILENO);
        posix_spawnattr_t attributes;
        ::posix_spawnattr_init(&attributes);
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const int failure =
            ::posix_spawnp(&m_id, arguments[0], &streams, &attributes, arguments.data(), environ);
        ::posix_spawnattr_destroy(&attributes);
        ::posix_spawn_file_actions_destroy(&streams);
        ::close(ends[1]);
        m_output = ends[0];
        if (failure == 0) return;
        ::close(m_output);
        throw std::system_error(failure, std::generic_category());
    }
    ChildProcess(const ChildProcess&) = delete;
    ~ChildProcess() {
        ::close(m_output);
        if (m_hasEnded) return;
        ::kill(-m_id, SIGKILL);
        ::waitpid(m_id, nullptr, 0);
    }

    // Waits a moment for it to print something.
    std::string read() {
        constexpr int kPatienceMillis = 20;
        std::string text(4096, '\0');
        pollfd wanted{.fd = m_isSilent ? -1 : m_output, .events = POLLIN};
        if (::poll(&wanted, 1, kPatienceMillis) <= 0) return {};
        const ssize_t size = ::read(m_output, text.data(), text.size());
        m_isSilent = size == 0;
        text.resize(std::max<ssize_t>(size, 0));
        return text;
    }

    // Nothing while it runs.
    std::optional<bool> succeeded() {
        int status = -1;
        m_hasEnded = ::waitpid(m_id, &status, WNOHANG) != 0;
        return m_hasEnded ? std::optional(status == 0) : std::nullopt;
    }

private:
    pid_t m_id = 0;
    int m_output = -1;
    bool m_isSilent = false;  // it has closed the pipe
    bool m_hasEnded = false;
};

}  // namespace

int processId() {
    return ::getpid();
}

std::error_code writeNewFile(const std::filesystem::path& path, std::string_view content) {
    const int descriptor =
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadAndWriteForAll);
    if (descriptor < 0) return lastSystemError();
    const std::error_code problem = writeAndClose(descriptor, content);
    if (problem) ::unlink(path.c_str());
    return problem;
}

// A handler and not a mask, as any of the window's threads may be given the signal.
DeferredSignals::DeferredSignals() {
    const std::scoped_lock lock(deferralMutex);
    if (deferrals++ > 0) return;
    for (const int signal : kEndingSignals) {
        if (!hasDefaultAction(signal)) continue;
        struct sigaction action {};
        action.sa_handler = [](int arrived) { pendingSignal = arrived; };
        action.sa_flags = SA_RESTART;
        ::sigaction(signal, &action, nullptr);
        deferredSignals.push_back(signal);
    }
}

DeferredSignals::~DeferredSignals() {
    const std::scoped_lock lock(deferralMutex);
    if (--deferrals > 0) return;
    for (const int signal : deferredSignals) std::signal(signal, SIG_DFL);
    deferredSignals.clear();
    if (const int signal = pendingSignal.exchange(0)) std::raise(signal);
}

bool DeferredSignals::isOnePending() {
    return pendingSignal != 0;
}

FileLock::FileLock(std::filesystem::path path) : m_path(std::move(path)) {
    while ((m_descriptor = openLockFile(m_path)) >= 0) {
        const bool isLocked = ::flock(m_descriptor, LOCK_EX | LOCK_NB) == 0;
        const bool cannotLock = !isLocked && errno != EWOULDBLOCK && errno != ESTALE;
        // The last holder may have removed the file between our opening and locking it.
        if (isLocked && isStillAt(m_descriptor, m_path)) return;
        ::close(m_descriptor);
        m_descriptor = -1;
        if (cannotLock) {
            ::unlink(m_path.c_str());
            return;
        }
        if (DeferredSignals::isOnePending()) throw Error("The export was interrupted.");
        std::this_thread::sleep_for(kLockRetryPause);
    }
}

FileLock::~FileLock() {
    if (!isHeld()) return;
    ::unlink(m_path.c_str());
    ::close(m_descriptor);
}

ScratchFolder::ScratchFolder() {
    std::error_code problem;
    std::string name = std::filesystem::temp_directory_path(problem) / "roofwalk-XXXXXX";
    if (!problem && !::mkdtemp(name.data())) problem = lastSystemError();
    if (problem)
        throw Error("Cannot make a temporary folder (" + problem.message() +
                    "). Set TMPDIR to a folder with room.");
    m_path = std::filesystem::absolute(name);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

bool runProgram(std::vector<std::string> words,
                const std::function<void(std::string_view)>& onOutput) {
    ChildProcess child(words);
    std::optional<bool> succeeded;
    while (true) {
        const std::string output = child.read();
        onOutput(output);
        if (!output.empty()) continue;
        // One more read follows its end, for its last words.
        if (succeeded) return *succeeded;
        succeeded = child.succeeded();
    }
}

}  // namespace roofwalk::platform
