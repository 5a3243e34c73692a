#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/ownership.h"
#include "analysis/report/report.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct ReportOptions : InputOptions {
    std::string folder;
    std::string category;
    bool force = false;
};

int runReport(const ReportOptions& options, Console& console) {
    const bool inPlace = options.folder.empty();
    const auto needsFolder = [] {
        return UsageError(
            "Say where to write the report with -o DIR. Only a bundle can do without.");
    };
    std::error_code missing;
    if (inPlace && std::filesystem::is_regular_file(options.input, missing)) throw needsFolder();
    const ExportOptions how{categoryFrom(options.category), options.force, inPlace,
                            inputsOf(options)};
    const Breakdown breakdown = openForWholeSteps(options, console);
    if (inPlace && breakdown.profile->bundleFolder.empty()) throw needsFolder();

    const auto files = exportReport(
        breakdown, findingsOf(breakdown),
        inPlace ? breakdown.profile->bundleFolder : std::filesystem::path(options.folder), how);
    if (inPlace &&
        authorshipOf(breakdown.profile->bundleFolder / "summary.md") == Authorship::Ours) {
        console.err
            << "warning: summary.md still lists the trace's findings. A bundle gives fewer, so its "
               "links may not hold. Export from the trace to bring both back in step.\n";
    }
    if (options.json) {
        console.out << filesJson(files);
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
        "report", "Write a findings file per category, and a bundle that opens again",
        withInput(*options,
                  {{"-o,--output", "DIR",
                    "Where to write; for a bundle, by default into the bundle", &options->folder},
                   categoryOption(options->category),
                   {"--force", "", "Replace files that Roofwalk did not write", &options->force}}),
        [options](Console& console) { return runReport(*options, console); }};
}

}  // namespace roofwalk::cli
