#pragma once

#include "analysis/findings/finding.h"
#include "analysis/run/open_run.h"
#include "app/cli/command.h"

namespace roofwalk::cli {

// The options that commands which read a run share.
struct InputOptions {
    std::string input;
    bool json = false;
    std::string gpu;
    std::optional<std::int64_t> device;
    std::optional<std::int64_t> rank;
    std::string steps;
    StepChoice stepChoice;
    FilterOptions filters;
    std::string rules;
    std::string capture;
    std::string sourceDir;
};

// The shared options, then `more`. withInput starts with the INPUT argument.
std::vector<Option> sharedOptions(InputOptions& options, const std::vector<Option>& more = {});
std::vector<Option> withInput(InputOptions& options, const std::vector<Option>& more = {});

Query queryFrom(const InputOptions& options);
Source sourceFrom(const InputOptions& options);
// All that the options name to be read, which no output may replace.
std::vector<std::filesystem::path> inputsOf(const InputOptions& options);

// Opens the input, showing progress and printing its warnings.
Breakdown openBreakdown(const InputOptions& options, Console& console);
// The same for a command whose result no filter narrows, which it says if asked to.
Breakdown openForWholeSteps(const InputOptions& options, Console& console);
void printWarnings(Console& console, std::span<const Warning> warnings);

Option sourceDirOption(std::string& target);
Option categoryOption(std::string& target);
// Nothing for an empty value. Throws UsageError for a name that is no category.
std::optional<Category> categoryFrom(const std::string& value);

// Throws UsageError, listing the findings that there are.
const Finding& chosenFinding(const Findings& findings, const std::string& idOrNumber);

}  // namespace roofwalk::cli
