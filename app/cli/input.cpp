#include "app/cli/input.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/query/filters.h"
#include "analysis/saved/reopen.h"
#include "analysis/saved/saved_file.h"
#include "app/cli/progress_line.h"

namespace roofwalk::cli {
namespace {

std::string categoryNames() {
    return join(categoryChoices(), ", ");
}

std::vector<std::string> stepChoices() {
    return {"warm"};
}

Source givenSource(const InputOptions& options, const std::string& path) {
    return {path,         options.rules,      options.capture,
            options.rank, options.stepChoice, options.sourceDir};
}

// With the options applied. Nothing for any other kind of input.
std::optional<SavedRun> savedRunFrom(const InputOptions& options) {
    if (!isSavedRunFile(options.input)) {
        if (!options.trace.empty() || options.unfiltered)
            throw UsageError("--trace and --unfiltered are for an INPUT that is a saved run.");
        return std::nullopt;
    }
    SavedRun saved = readSavedRun(options.input);
    saved.baseline.reset();
    if (options.unfiltered) saved.query = {.gpu = saved.query.gpu};
    saved = withOptions(std::move(saved), givenSource(options, options.trace), queryFrom(options));
    if (const auto why = whyTraceIsMissing(saved)) {
        throw Error(
            options.trace.empty()
                ? *why + " Name it with --trace, or open the saved run in the window."
                : fmt::format("Cannot open {}: there is no such file.", quotedPath(options.trace)));
    }
    return saved;
}

// What was saved may have gone, and is then left out. What an option asks for must be there.
ReopenedRun reopenFor(const InputOptions& options, const SavedRun& saved, Console& console) {
    ReopenedRun run = reopenRun(saved, ProgressLine(console).job());
    const Source given = givenSource(options, options.trace);
    const SavedRun insisted = withOptions(run.saved, given, queryFrom(options));
    if (insisted.source != run.saved.source)
        run.profile = openRun(insisted.source, ProgressLine(console).job());
    run.saved = insisted;
    return run;
}

// So that figures are not taken for those of the whole run.
void tellSavedScope(const InputOptions& options, const Breakdown& breakdown, Console& console) {
    const Query given = queryFrom(options);
    const Query& query = breakdown.query;
    const Prose scope = joinProse({query.window == given.window ? "" : scopeText(breakdown),
                                   query.filters == given.filters ? "" : filtersText(query)},
                                  "; ");
    if (scope.empty()) return;
    console.err << "note: As saved, this is narrowed to: " << visibleLine(scope.plain())
                << ". --unfiltered gives the whole run.\n";
}

OpenInput openFiltered(const InputOptions& options, Console& console, bool usesSavedFilters) {
    const Query given = queryFrom(options);
    const std::optional<SavedRun> saved = savedRunFrom(options);
    ReopenedRun run = saved ? reopenFor(options, *saved, console)
                            : ReopenedRun{openRun(sourceFrom(options), ProgressLine(console).job()),
                                          {.query = given}};
    if (!usesSavedFilters) run.saved.query.filters = given.filters;
    requireNamedPlaces(std::array{run.profile.get()}, given.filters);
    OpenInput input{breakDown(std::move(run.profile), run.saved.query), std::move(run.saved.notes)};
    printWarnings(console, run.warnings);
    printWarnings(console, input.breakdown.warnings);
    tellSavedScope(options, input.breakdown, console);
    return input;
}

}  // namespace

std::vector<Option> sharedOptions(InputOptions& options, const std::vector<Option>& more) {
    std::vector<Option> all = more;
    all.insert(
        all.end(),
        {
            {"--json", "", "Print JSON", &options.json},
            {"--gpu", "NAME|FILE", "Use this GPU's peaks; see roofwalk gpus", &options.gpu, false,
             gpuChoices},
            {"--device", "N", "Only this device", &options.device},
            {"--rank", "N", "Of a folder of traces, this rank; by default the lowest",
             &options.rank},
            {"--step", "N[..M]|warm", "Only work launched in these steps", &options.steps, false,
             stepChoices},
            {"--step-count", "N", "The launches are N like steps", &options.stepChoice.count},
            {"--step-by", "PATTERN",
             "A step starts at each annotation with this name; * is any text",
             &options.stepChoice.annotation},
            {"--search", "TEXT", "Only ops with TEXT in their name, shape, kernels or call stack",
             &options.filters.search},
            {"--regex", "", "Read --search as a regular expression", &options.filters.isRegex},
            {"--in", "PATTERN",
             "Only work launched in annotations or modules with this name; * is any text",
             &options.filters.inside},
            {"--not-in", "PATTERN", "Only work launched outside them", &options.filters.outside},
            {"--rules", "FILE", "Your own category and cost rules, tried first", &options.rules},
            {"--capture", "TRACE",
             "Borrow ops and shapes from graph captures, or from a twin: the same program, "
             "recorded without graphs or with shapes",
             &options.capture},
            sourceDirOption(options.sourceDir),
        });
    return all;
}

std::vector<Option> withInput(InputOptions& options, const std::vector<Option>& more) {
    std::vector<Option> all = sharedOptions(options, more);
    all.insert(all.begin(), {"INPUT", "",
                             "A trace (or - for standard input), a category "
                             "bundle, a folder of traces, or a saved run",
                             &options.input, true});
    all.push_back({"--trace", "PATH",
                   "Of a saved run: its trace has moved here, or use this one instead",
                   &options.trace});
    all.push_back({"--unfiltered", "", "Of a saved run: leave out its range and filters",
                   &options.unfiltered});
    return all;
}

Query queryFrom(const InputOptions& options) {
    Query query{{.device = options.device}, filtersFrom(options.filters)};
    if (!options.steps.empty()) query.window = withSteps(query.window, options.steps);
    if (!options.gpu.empty()) query.gpu = chooseGpu(options.gpu);
    return query;
}

Source sourceFrom(const InputOptions& options) {
    // An unset variable in a script must not open the sample.
    if (options.input.empty()) throw Error("Cannot open '': there is no such file.");
    const std::optional<SavedRun> saved = savedRunFrom(options);
    return saved ? saved->source : givenSource(options, options.input);
}

std::vector<std::filesystem::path> inputsOf(const InputOptions& options) {
    const std::optional<SavedRun> saved = savedRunFrom(options);
    auto inputs = saved ? roofwalk::inputsOf(*saved) : std::vector<std::filesystem::path>();
    inputs.insert(inputs.end(), {options.input, options.gpu, options.rules, options.capture});
    return inputs;
}

OpenInput openInput(const InputOptions& options, Console& console) {
    return openFiltered(options, console, true);
}

OpenInput openForWholeSteps(const InputOptions& options, Console& console) {
    OpenInput input = openFiltered(options, console, false);
    if (!options.filters.inside.empty() || !options.filters.outside.empty()) {
        console.err << "warning: Findings, predictions and reports are of whole steps, so --in and "
                       "--not-in do not narrow them.\n";
    }
    return input;
}

NotedFindings notedFindingsOf(const OpenInput& input, Console& console) {
    NotedFindings noted{findingsOf(input.breakdown)};
    noted.notes = placeNotes(input.notes, input.breakdown, noted.findings);
    setDismissed(noted.findings, input.breakdown, dismissedRows(noted.notes));
    if (const auto lost = lostNotesWarning(noted.notes)) printWarnings(console, {&*lost, 1});
    return noted;
}

void printWarnings(Console& console, std::span<const Warning> warnings) {
    for (const Warning& warning : warnings)
        console.err << "warning: " << visibleLine(warning.message) << '\n';
}

Option sourceDirOption(std::string& target) {
    return {"--source-dir", "DIR", "Triton source: a copy of Inductor's cache, or your own code",
            &target};
}

std::vector<std::string> categoryChoices() {
    std::vector<std::string> names;
    for (const Category category : kCategories) names.emplace_back(categoryKey(category));
    return names;
}

Option categoryOption(std::string& target) {
    return {"--category", "NAME", "Only one of: " + categoryNames(),
            &target,      false,  categoryChoices};
}

std::optional<Category> categoryFrom(const std::string& value) {
    if (value.empty()) return std::nullopt;
    const std::string name = toLower(value);
    for (const Category category : kCategories) {
        if (name == categoryKey(category) || name == toLower(categoryLabel(category)))
            return category;
    }
    throw UsageError(fmt::format("'{}' is no category. They are: {}.", value, categoryNames()));
}

const Finding& chosenFinding(const Findings& findings, const std::string& idOrNumber) {
    std::vector<std::string> known;
    for (const Finding& finding : findings.ranked) {
        const std::int64_t number = std::ssize(known) + 1;
        if (finding.id == idOrNumber || parseInteger(idOrNumber) == number) return finding;
        known.push_back(fmt::format("{} ({})", finding.id, number));
    }
    throw UsageError(fmt::format("There is no finding '{}'. With these options the run has {}.",
                                 idOrNumber, known.empty() ? "none" : listInWords(known)));
}

}  // namespace roofwalk::cli
