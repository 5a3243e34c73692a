// Exports that are cut short, or that meet another.
#include "analysis/report/write_files.h"

#include <csignal>
#include <future>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/report/staged_files.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// Runs `work` in a child process, and gives the signal that ended it, or 0.
int signalThatEnds(int signal, const std::function<void()>& work) {
    const pid_t child = fork();
    if (child == 0) {
        std::signal(signal, SIG_DFL);  // Catch has its own handlers
        const rlimit noCoreFile{};
        setrlimit(RLIMIT_CORE, &noCoreFile);
        errorFrom(work);
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

using FileContents = std::map<std::string, std::string>;

}  // namespace

TEST_CASE("a capture beside a trace is an input too", "[write]") {
    const TempFolder folder;
    const auto trace = folder.write("run.json", "[]"),
               capture = folder.write("run-capture.json", "[]");
    CHECK_CONTAINS(errorFrom([&] {
                       writeFile(capture, kindNamedBy(capture), "{}",
                                 {.inputs = {trace}, .force = true});
                   }),
                   "is an input");
}

TEST_CASE("a signal ends the program only once the temporary files are gone", "[write]") {
    const TempFolder folder;
    const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP, SIGUSR1);
    CHECK(signalThatEnds(signal, [&] {
              StagedFiles staged;
              staged.add(folder.path() / "new/a.md", "text");
              std::raise(signal);
          }) == signal);
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("an export that a size limit's signal ends leaves nothing behind", "[write]") {
    const TempFolder folder;
    const auto profile = mixedWorkload().profile();
    CHECK(signalThatEnds(SIGXFSZ, [&] {
              const rlimit limit{3000, 3000};
              setrlimit(RLIMIT_FSIZE, &limit);
              exportProfile(profile, folder.path());
          }) == SIGXFSZ);
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("the next export clears up after one that was killed", "[write]") {
    const TempFolder folder, fresh;
    for (const TempFolder* each : {&folder, &fresh}) each->write(".roofwalk-mine.tmp", "mine");
    CHECK(signalThatEnds(SIGKILL, [&] {
              StagedFiles staged;
              staged.add(folder.path() / "summary.md", "text");
              staged.add(folder.path() / "metadata/gemm_metadata.json", "text");
              std::raise(SIGKILL);
          }) == SIGKILL);
    REQUIRE(filesBelow(folder.path()).size() == 5);  // mine, two temporary files and two locks
    exportProfile(mixedWorkload().profile(), folder.path());
    exportProfile(mixedWorkload().profile(), fresh.path());
    CHECK(filesBelow(folder.path()) == filesBelow(fresh.path()));
    CHECK(filesBelow(folder.path()).contains(".roofwalk-mine.tmp"));
}

TEST_CASE("a signal ends an export that is waiting for another", "[write]") {
    const TempFolder folder;
    CHECK(signalThatEnds(SIGALRM, [&] {
              StagedFiles first;
              first.enter(folder.path());
              std::raise(SIGALRM);
              writeFile(folder.path() / "a.md", FileKind::Markdown, "text", {});
          }) == SIGALRM);
    CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("two exports at once leave the files of one of them", "[write]") {
    TraceBuilder norm;
    norm.op("aten::native_layer_norm", {bf16({64, 64})}, {{"layer_norm", 20us}});
    const std::array profiles{mixedWorkload().profile(), norm.profile()};
    std::vector<FileContents> alone;
    for (const auto& profile : profiles) {
        const TempFolder folder;
        exportProfile(profile, folder.path());
        alone.push_back(filesBelow(folder.path()));
    }
    for (int round = 0; round < 5; ++round) {
        const TempFolder folder;
        const auto exportOne = [&](std::size_t which) {
            exportProfile(profiles[which], folder.path() / "new");
        };
        auto other = std::async(std::launch::async, exportOne, 0);
        exportOne(1);
        other.get();
        CHECK(std::ranges::count(alone, filesBelow(folder.path() / "new")) == 1);
    }
}

TEST_CASE("an export sees the folder only once the one before it has finished", "[write]") {
    const TempFolder folder;
    std::future<void> second;
    {
        StagedFiles first;
        first.add(folder.path() / "first.md", "text");
        second = std::async(std::launch::async, [&] {
            const auto plan = [&] {
                return FolderUpdate{{{"second.md", filesBelow(folder.path())["first.md"]}}};
            };
            updateFolder(folder.path(), plan, {});
        });
        CHECK(second.wait_for(50ms) == std::future_status::timeout);
        first.commit();
    }
    second.get();
    CHECK(filesBelow(folder.path())["second.md"].starts_with("text"));
}

}  // namespace roofwalk::test
