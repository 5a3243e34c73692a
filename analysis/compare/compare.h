#pragma once

#include "analysis/compare/basis.h"
#include "analysis/findings/finding.h"

// Did my change help? Times are per compared step if Comparison::isPerStep(), else of the whole
// run.
namespace roofwalk {

enum class Trend : std::uint8_t { Same, Noise, Faster, Slower, Appeared, Vanished };
std::string_view changeKey(Trend change);  // "faster"

// The ops that stand for one piece of work in the two runs.
struct OpChange : TimePair {
    // One run's part; empty for an op that appeared or vanished.
    struct Side {
        std::vector<GroupId> groups;  // longest first
        double calls = 0;
    };
    std::string name;       // "aten::mm", or "aten::a → aten::b"
    std::string arguments;  // in the same way
    CallSite site;
    Category category = Category::Other;
    Kind kind = Kind::None;
    Trend change = Trend::Same;
    std::string_view matchedBy;  // "name, shapes and call site"; empty when not paired
    Side beforeSide;
    Side afterSide;
    std::string label;  // what people see in place of the name and arguments
    std::string detail;
};

struct CategoryChange : TimePair {
    Category category = Category::Other;
    Kind kind = Kind::None;
};

struct ModuleChange : TimePair {
    std::string module;  // with its parent: "Qwen2MLP > Linear"; empty for work in none
};

enum class FindingFate : std::uint8_t { Resolved, New, Remains };
std::string_view findingFateKey(FindingFate fate);

// All the findings of one rule.
struct FindingChange : TimePair {
    const FindingRule* rule = nullptr;
    FindingFate fate = FindingFate::Remains;
    Prose title;  // of the latest run that has it, as is the next
    std::string subject;
    bool onlyInforms = false;  // so more time is not worse
    // Of a resolved one: what the earlier run predicted for Comparison::stepTime().
    std::optional<Estimate<Nanos>> predicted;
};

// Eager ops or library kernels that gave way to a Triton or fused kernel at one call site.
struct Replacement : TimePair {
    std::string site;                  // empty if the runs record none
    std::vector<std::string> removed;  // op names, longest first, as are the next
    std::vector<std::string> added;
};

// One type and size of collective whose count differs.
struct CollectiveChange {
    std::string collective;  // "allreduce, 17.6 MB, 8 ranks"
    double beforeCalls = 0;
    double afterCalls = 0;
    Collective type;
};

// The typical step of one kind: medians of the compared steps.
struct StepChange {
    std::optional<BatchKind> kind;  // when serving
    bool isWarm = true;             // in both runs
    TimePair time;
    TimePair work;  // GPU time; CPU time if neither run has GPU work
    TimePair idle;
    std::pair<Nanos, Nanos> beforeSpread;  // of `time`, as is the next
    std::pair<Nanos, Nanos> afterSpread;
    std::int64_t beforeTokens = 0;  // 0 unless serving, as is the next
    std::int64_t afterTokens = 0;
};

// Of the GPU with the highest peak in each run, over all of its window.
struct PeakChange {
    Bytes before = 0;
    Bytes after = 0;
};

// In `categories`, `modules` and `ops` alike, the differences add up to that of `time` exactly, so
// outside `steps` a time per step is a mean. Lists have the largest difference first.
struct Comparison : ComparedRuns {
    // None for whole runs. The first is the kind that the rest of the comparison is of.
    std::vector<StepChange> steps;

    TimePair time;      // GPU time; CPU time if neither run has GPU work
    TimePair launched;  // the same without work launched before recording began, which is chance
    std::optional<TimePair> span;  // as is the next: unknown for a bundle that does not state it
    std::optional<TimePair> idle;
    double pairedShare = 0;    // of the time that has ops, in both runs together
    bool isOneProgram = true;  // some of the work kept its sizes or its kernels

    std::vector<CategoryChange> categories;
    std::vector<ModuleChange> modules;  // none unless both runs record modules
    std::vector<OpChange> ops;
    std::vector<FindingChange> findings;        // resolved, new, then remaining
    std::optional<Estimate<Nanos>> predicted;   // for the resolved findings' fixes together
    std::vector<std::string> rulesNotCompared;  // fired on one run, and the other cannot feed them
    std::vector<Replacement> replacements;
    bool hasCollectives = false;
    std::vector<CollectiveChange> collectives;  // none if both runs use the same
    std::optional<PeakChange> peak;             // if both runs have their memory's totals
    TimePair replayed;                          // GPU time launched by graphs

    // What predictions are of: the step, or the span where whole runs are compared.
    std::optional<TimePair> stepTime() const { return steps.empty() ? span : steps.front().time; }
};

// Throws UsageError if only one of the runs has GPU work.
Comparison compareRuns(const Breakdown& before, const Breakdown& after, const Job& job = {});

std::string comparedTimeName(const Comparison& comparison);  // "GPU time"

}  // namespace roofwalk
