#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/report/html_files.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/ownership.h"
#include "analysis/report/report.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct ReportOptions : InputOptions {
    std::string folder;
    std::string html;
    std::string category;
    bool force = false;
};

UsageError noPlaceToWrite() {
    return UsageError(
        "Say where to write the report with -o DIR, or one page with --html FILE. Only a bundle "
        "can do without.");
}

void requireSoundTargets(const ReportOptions& options) {
    std::error_code missing;
    if (options.html.empty()) {
        if (options.folder.empty() &&
            std::filesystem::is_regular_file(sourceFrom(options).path, missing))
            throw noPlaceToWrite();
        return;
    }
    if (std::filesystem::is_directory(options.html, missing) || options.html.ends_with('/') ||
        options.html == "-")
        throw UsageError("--html takes the name of the file to write, such as report.html.");
    if (options.folder.empty() && !options.category.empty())
        throw UsageError(
            "--category chooses among the files of -o DIR. The page of --html always has every "
            "category.");
}

std::vector<std::filesystem::path> writeReportFolder(const ReportedRun& run,
                                                     const ReportOptions& options,
                                                     std::optional<Category> only,
                                                     Console& console) {
    const bool inPlace = options.folder.empty();
    const std::filesystem::path folder =
        inPlace ? run.profile().bundleFolder : std::filesystem::path(options.folder);
    auto files = exportReport(run.breakdown, run.findings, folder,
                              {only, options.force, inPlace, inputsOf(options), run.notes});
    if (inPlace && authorshipOf(folder / "summary.md") == Authorship::Ours) {
        console.err
            << "warning: summary.md still lists the trace's findings. A bundle gives fewer, so its "
               "links may not hold. Export from the trace to bring both back in step.\n";
    }
    return files;
}

int runReport(const ReportOptions& options, Console& console) {
    requireSoundTargets(options);
    const std::optional<Category> only = categoryFrom(options.category);
    const OpenInput input = openForWholeSteps(options, console);
    const Breakdown& breakdown = input.breakdown;
    const bool writesPage = !options.html.empty();
    if (!writesPage && options.folder.empty() && breakdown.profile->bundleFolder.empty())
        throw noPlaceToWrite();
    if (writesPage && !options.filters.search.empty())
        console.err << "warning: The page is of whole steps, so --search does not narrow it.\n";
    if (!writesPage && kindNamedBy(options.folder) == FileKind::Html)
        console.err << "warning: -o writes a folder, whatever its name. For one web page, use "
                       "--html FILE.\n";

    const auto [findings, notes] = notedFindingsOf(input, console);
    const ReportedRun run{breakdown, findings, notes};
    std::vector<std::filesystem::path> files;
    if (!writesPage || !options.folder.empty())
        files = writeReportFolder(run, options, only, console);
    if (writesPage) {
        writeHtml(options.html, runHtml(run), {inputsOf(options), options.force});
        files.insert(files.begin(), options.html);
    }
    if (options.json) {
        console.out << filesJson(files);
    } else if (writesPage && files.size() == 1) {
        console.out << "Wrote " << visibleLine(options.html) << '\n';
    } else if (!files.empty()) {
        console.out << "Wrote " << counted(std::ssize(files), "file") << ". Start with "
                    << visibleLine(files.front().string()) << '\n';
    }
    return kExitDone;
}

}  // namespace

Command reportCommand() {
    const auto options = std::make_shared<ReportOptions>();
    return {
        "report",
        "Write a findings file per category, and a bundle that opens again; or one web page",
        withInput(*options,
                  {{"-o,--output", "DIR",
                    "Where to write; for a bundle, by default into the bundle", &options->folder},
                   {"--html", "FILE", "Write one self-contained page, to send to someone",
                    &options->html},
                   categoryOption(options->category),
                   {"--force", "", "Replace files that Roofwalk did not write", &options->force}}),
        [options](Console& console) { return runReport(*options, console); }};
}

}  // namespace roofwalk::cli
