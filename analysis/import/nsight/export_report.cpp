// A report's format is closed, so NVIDIA's own program exports it.
#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/platform.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/import/importers.h"

namespace roofwalk {
namespace {

// It redraws a bar such as "[===12%    ]".
std::uint64_t lastPercentIn(std::string_view output) {
    const std::size_t sign = output.rfind('%');
    if (sign == std::string_view::npos) return 0;
    const std::string_view before = output.substr(0, sign);
    const auto percent = parseInteger(before.substr(before.find_last_not_of("0123456789") + 1));
    return std::min<std::int64_t>(percent.value_or(0), 100);
}

std::string lastLineIn(std::string_view output) {
    output = trim(output);
    if (output.ends_with('.')) output.remove_suffix(1);
    return elide(output.substr(output.find_last_of("\r\n") + 1), 300);
}

void runExport(const std::filesystem::path& report, const std::filesystem::path& database,
               const Job& job) {
    constexpr std::size_t kKeptBytes = 4096;
    std::string output;
    const auto follow = [&](std::string_view more) {
        output += more;
        output.erase(0, output.size() - std::min(output.size(), kKeptBytes));
        job.report({"Exporting with nsys", lastPercentIn(output), 100});
        if (platform::DeferredSignals::isOnePending()) throw Cancelled{};
    };
    const bool succeeded = platform::runProgram(
        {"nsys", "export", "--type", "sqlite", "--output", database, report}, follow);
    if (succeeded && std::filesystem::exists(database)) return;
    const std::string cause = lastLineIn(output);
    throw Unreadable(
        fmt::format("nsys could not export it{}; it may be damaged, or newer than this nsys",
                    cause.empty() ? "" : " (" + cause + ")"));
}

}  // namespace

bool startsLikeNsightReport(std::string_view head) {
    return head.starts_with("NVIDIA Tegra Profiler Report");
}

Trace readNsightReport(ByteSource& source, const Job& job, const ReadOptions& options) {
    const std::filesystem::path& original = source.plainFile();
    const platform::ScratchFolder scratch;
    // Under this name, nothing in its own can pass for an option, and nothing lands beside it.
    const std::filesystem::path report = scratch.path() / "report.nsys-rep";
    const std::filesystem::path exported = scratch.path() / "report.sqlite";
    std::error_code cannotLink;
    if (!original.empty())
        std::filesystem::create_symlink(std::filesystem::absolute(original), report, cannotLink);
    if (original.empty() || cannotLink) source.saveAs(report, job);
    try {
        runExport(report, exported, job);
    } catch (const std::system_error& error) {
        const bool isMissing = error.code() == std::errc::no_such_file_or_directory;
        const std::string name = original.empty() ? "REPORT.nsys-rep" : original.string();
        throw Unreadable(
            fmt::format("it is an Nsight Systems report, and nsys {}. Run `nsys export --type "
                        "sqlite {}`, which needs no GPU, and open the .sqlite file",
                        isMissing ? "is not on the path"
                                  : "cannot be run (" + toLower(error.code().message()) + ")",
                        validUtf8(shellWord(name.starts_with('-') ? "./" + name : name))));
    }
    Database database(exported, job);
    return readNsightDatabase(database, job, options);
}

}  // namespace roofwalk
