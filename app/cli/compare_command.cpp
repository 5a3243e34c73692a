#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/compare/compare_text.h"
#include "analysis/query/filters.h"
#include "analysis/report/html_files.h"
#include "analysis/report/json/compare_json.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/pages/pages.h"
#include "app/cli/input.h"
#include "app/cli/page_output.h"
#include "app/cli/progress_line.h"

namespace roofwalk::cli {
namespace {

struct CompareOptions : InputOptions {
    std::string before;
    std::string beforeCapture;
    std::optional<double> failAbove;
    PageOptions page;
};

std::pair<Breakdown, Breakdown> openBothRuns(const CompareOptions& options, Console& console) {
    if (options.before == "-" && options.input == "-") {
        throw UsageError("Only one of the two runs can come from standard input.");
    }
    const Query query = queryFrom(options);
    const ProgressLine progress(console);
    const auto open = [&](const std::string& input, const std::string& capture) {
        InputOptions one = options;
        one.input = input;
        one.capture = capture;
        return breakDown(openRun(sourceFrom(one), progress.job()), query);
    };
    // A capture belongs to one graph, and the change may well have altered the graph.
    return {open(options.before, options.beforeCapture), open(options.input, options.capture)};
}

int exitCodeOf(const GateResult& gate, Console& console) {
    const std::optional<std::string>& reason = gate.regression ? gate.regression : gate.cannotJudge;
    if (!reason) return kExitDone;
    console.err << "roofwalk: " << visibleLine(*reason) << '\n';
    return gate.regression ? kExitRegressed : kExitFailed;
}

void saveComparison(const Comparison& comparison, const CompareOptions& options) {
    const PageOptions& page = options.page;
    std::vector<std::filesystem::path> inputs = inputsOf(options);
    inputs.insert(inputs.end(), {options.before, options.beforeCapture});
    savePage({[&] { return compareMarkdown(comparison, mostRowsFrom(page)); },
              [&] { return compareHtml(comparison, page.top); }},
             page, std::move(inputs));
}

int runCompare(const CompareOptions& options, Console& console) {
    if (options.failAbove && !(*options.failAbove >= 0))
        throw UsageError("--fail-above takes a percentage of 0 or more.");
    const std::size_t mostRows = mostRowsFrom(options.page);
    const auto [before, after] = openBothRuns(options, console);
    requireNamedPlaces(std::array{before.profile.get(), after.profile.get()}, after.query.filters);
    if (const auto gate = options.failAbove ? gateOnUnlikeRuns(before, after) : std::nullopt) {
        const std::vector<Warning> warnings = compareWarnings(before, after);
        printWarnings(console, warnings);
        if (options.json) console.out << gateJson(*gate, warnings);
        return exitCodeOf(*gate, console);
    }
    const Comparison comparison = compareRuns(before, after, ProgressLine(console).job());
    const GateResult gate =
        options.failAbove ? gateOn(comparison, *options.failAbove) : GateResult{};

    printWarnings(console, compareWarnings(comparison));
    saveComparison(comparison, options);
    if (options.json) {
        console.out << compareJson(comparison, gate);
    } else {
        console.print(comparePage(comparison, mostRows));
    }
    return exitCodeOf(gate, console);
}

}  // namespace

Command compareCommand() {
    const auto options = std::make_shared<CompareOptions>();
    std::vector<Option> own{
        {"BEFORE", "", "The run before the change: a trace, a bundle or a folder of traces",
         &options->before, true},
        {"AFTER", "", "The run after it; --capture applies to this one alone", &options->input,
         true},
        {"--capture-before", "TRACE", "The graph capture or twin of BEFORE",
         &options->beforeCapture},
        {"--fail-above", "PERCENT",
         "Exit with 3 if step time or GPU time per step grew by more than this and beyond noise, "
         "and with 1 if that cannot be judged",
         &options->failAbove}};
    std::ranges::copy(pageOptions(options->page), std::back_inserter(own));
    return {"compare", "What changed between two runs", sharedOptions(*options, own),
            [options](Console& console) { return runCompare(*options, console); }};
}

}  // namespace roofwalk::cli
