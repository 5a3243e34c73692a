#pragma once

#include "analysis/notes/placed_notes.h"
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
    // These two are for an input that is a saved run.
    std::string trace;
    bool unfiltered = false;
};

// The shared options, then `more`. withInput starts with the INPUT argument.
std::vector<Option> sharedOptions(InputOptions& options, const std::vector<Option>& more = {});
std::vector<Option> withInput(InputOptions& options, const std::vector<Option>& more = {});

Query queryFrom(const InputOptions& options);
// Of a saved run, the source that it names.
Source sourceFrom(const InputOptions& options);
// All that the options name to be read, which no output may replace.
std::vector<std::filesystem::path> inputsOf(const InputOptions& options);

struct OpenInput {
    Breakdown breakdown;
    Notes notes;  // of a saved run
};

// Opens the input, showing progress and printing its warnings.
OpenInput openInput(const InputOptions& options, Console& console);
// The same for a command whose result no filter narrows, which it says if asked to.
OpenInput openForWholeSteps(const InputOptions& options, Console& console);

struct NotedFindings {
    Findings findings;  // which know what is dismissed
    PlacedNotes notes;
};
// Warns of the notes that no longer match.
NotedFindings notedFindingsOf(const OpenInput& input, Console& console);

void printWarnings(Console& console, std::span<const Warning> warnings);

Option sourceDirOption(std::string& target);
std::vector<std::string> categoryChoices();
Option categoryOption(std::string& target);
// Nothing for an empty value. Throws UsageError for a name that is no category.
std::optional<Category> categoryFrom(const std::string& value);

// Throws UsageError, listing the findings that there are.
const Finding& chosenFinding(const Findings& findings, const std::string& idOrNumber);

}  // namespace roofwalk::cli
