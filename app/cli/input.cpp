#include "app/cli/input.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/query/filters.h"
#include "app/cli/progress_line.h"

namespace roofwalk::cli {
namespace {

std::string categoryNames() {
    std::vector<std::string> names;
    for (const Category category : kCategories) names.emplace_back(categoryKey(category));
    return join(names, ", ");
}

}  // namespace

std::vector<Option> sharedOptions(InputOptions& options, const std::vector<Option>& more) {
    std::vector<Option> all = more;
    all.insert(
        all.end(),
        {
            {"--json", "", "Print JSON", &options.json},
            {"--gpu", "NAME|FILE", "Use this GPU's peaks; see roofwalk gpus", &options.gpu},
            {"--device", "N", "Only this device", &options.device},
            {"--rank", "N", "Of a folder of traces, this rank; by default the lowest",
             &options.rank},
            {"--step", "N[..M]|warm", "Only work launched in these steps", &options.steps},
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
                             "bundle, or a folder of traces",
                             &options.input, true});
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
    return {options.input, options.rules,      options.capture,
            options.rank,  options.stepChoice, options.sourceDir};
}

std::vector<std::filesystem::path> inputsOf(const InputOptions& options) {
    return {options.input, options.gpu, options.rules, options.capture};
}

Breakdown openBreakdown(const InputOptions& options, Console& console) {
    const Query query = queryFrom(options);
    auto profile = openRun(sourceFrom(options), ProgressLine(console).job());
    requireNamedPlaces(std::array{profile.get()}, query.filters);
    Breakdown breakdown = breakDown(std::move(profile), query);
    printWarnings(console, breakdown.warnings);
    return breakdown;
}

Breakdown openForWholeSteps(const InputOptions& options, Console& console) {
    Breakdown breakdown = openBreakdown(options, console);
    if (!options.filters.inside.empty() || !options.filters.outside.empty()) {
        console.err << "warning: Findings, predictions and reports are of whole steps, so --in and "
                       "--not-in do not narrow them.\n";
    }
    return breakdown;
}

void printWarnings(Console& console, std::span<const Warning> warnings) {
    for (const Warning& warning : warnings)
        console.err << "warning: " << visibleLine(warning.message) << '\n';
}

Option sourceDirOption(std::string& target) {
    return {"--source-dir", "DIR", "Triton source: a copy of Inductor's cache, or your own code",
            &target};
}

Option categoryOption(std::string& target) {
    return {"--category", "NAME", "Only one of: " + categoryNames(), &target};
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
