#pragma once

#include "analysis/base/text_table.h"
#include "analysis/breakdown/breakdown.h"
#include "analysis/findings/headline.h"
#include "analysis/schedule/change.h"
#include "analysis/schedule/host_work.h"

namespace roofwalk {

struct Saving {
    Nanos low{};
    Nanos high{};  // at most the time covered
    Prose assumption;
    bool isPerStep = false;

    Nanos middle() const { return (low + high) / 2; }
};

std::string savingText(const Saving& saving);  // "110–122 ms"

struct FindingSite {
    CallSite site;
    StackId stack = kNone<StackId>;  // the whole stack of the longest example
    Nanos time{};
};

// What a finding has to do with a GPU's memory.
struct FindingMemory {
    Bytes bytes = 0;
    std::string gist;                // "84% of the peak", "120 MB a step"
    Prose sentence;                  // that stands by itself, beside the curve
    MemoryPoint point;               // at which to look
    std::vector<PathId> paths;       // that allocate those bytes
    std::optional<Bytes> peakAfter;  // Path A
};

struct Finding;
struct RuleInput;
using Found = std::vector<Finding>;

// A rule, as its file declares it. Code tells rules apart by address (rule_list.h), not by name.
struct FindingRule {
    std::string_view name;             // "unfused-attention"
    std::optional<Category> category;  // none: the whole run
    Capabilities needs;                // besides GPU work; without one of these it can find nothing
    // It runs without these but may find otherwise, so runs that differ in them are not compared.
    Capabilities uses;
    Capabilities usesWithoutOrder;  // the same, only where a run has no timestamps
    // More general rules. They run after this one, see its findings, and leave to it what it
    // explains. A finding of theirs that lies within one of this rule's is part of it.
    std::vector<const FindingRule*> outranks;
    Found (*find)(const RuleInput&) = nullptr;
};

// What a rule found.
struct Finding {
    const FindingRule* rule = nullptr;
    // Unique in the run, and the same under any peaks or window: "slow-gemm.skinny".
    std::string id;
    std::optional<Category> category;  // none: the whole run, "system"
    Prose title;
    std::string subject;            // a few words for the verdict: "Unfused attention"
    bool likely = false;            // there are no shapes, or no order of ops, to confirm it
    bool onlyInforms = false;       // it describes the run, and is no fault
    bool mattersAtAnySize = false;  // it stands in the way of a larger fix
    bool isCuredByFusing = false;
    const FindingRule* curedBy =
        nullptr;                    // so it is part of that rule's finding, however they overlap
    bool replaysBothForms = false;  // the replay script can time its example against the fused op
    std::optional<Verdict>
        explains;  // the verdict that it is the cause of, if the run has that one
    std::int64_t occurrences = 0;
    Nanos time{};  // over the whole range
    // The part of it in the judged steps. A rule sets it only if it is not the time of `events`
    // there.
    std::optional<Nanos> steadyTime;
    bool coversIdle = false;     // `time` is idle time
    bool sharesItsIdle = false;  // with the finding on that idle time's cause
    bool isOutsideStep = false;  // it is about the recording, and not about a steady step
    bool coversNoTime = false;   // it is only about `memory`
    std::optional<FindingMemory> memory;

    std::vector<GroupId> groups;     // longest first; a group may lie only partly in a pattern
    std::vector<EventId> events;     // sorted; none for a bundle or for idle time
    std::vector<PathId> eventPaths;  // of those, sorted; set once the findings are ranked
    std::vector<EventId> gapEnds;    // of idle time: the event that closes each gap
    std::vector<CallId> example;     // of a pattern: the calls of its longest occurrence, in order
    std::vector<FindingSite> sites;  // longest first
    HostWork hostWork;               // of idle time that the host is blamed for

    std::vector<Prose> evidence;  // measured against expected, with the threshold
    doc::Table listing;           // the ops, shapes or kernels that it covers
    std::vector<Prose> remarks;   // on the listing's rows
    std::string fixedPart;      // where the fix reaches only some of it: "the weights that are…"
    std::optional<Change> fix;  // what Path A does to the step
    std::optional<Prediction> prediction;  // of the step after that fix
    // With no basis for a fix: what the step would gain if these kernels took a tenth less.
    std::optional<Nanos> gainPerTenth;
    // The limit that keeps faster kernels from shortening the step, if one does.
    std::optional<StepLimit> hiddenBy;
    std::optional<Saving> saving;       // over the whole range
    std::optional<Saving> stepSaving;   // what people see: in one judged step, if there are steps
    Prose pathA;                        // change the algorithm, or fuse
    Prose pathB;                        // tune the kernel, starting from a replay
    std::vector<Prose> limits;          // what the trace cannot tell
    std::vector<std::size_t> overlaps;  // rows of Findings::ranked that cover the same kernels
    std::optional<std::size_t> partOf;  // the row of the finding whose fix removes this one
    bool isDismissed = false;           // by the user. It keeps its row, and so its number.
};

// The evidence, the listing's rows and the remarks, for where there is no room for a table.
std::vector<Prose> evidenceLines(const Finding& finding);

// Idle time, or communication that nothing hides, as against time that is part of GPU time.
bool lengthensSpan(const Finding& finding);
// A finding's time in the judged steps together, and in one. Without steps, both are all of it.
Nanos steadyTimeOf(const Breakdown& breakdown, const Finding& finding);
Nanos timePerStep(const Breakdown& breakdown, const Finding& finding);
// A finding has one share: of the step if there are steps, else of the span or of GPU time.
double shareOf(const Breakdown& breakdown, const Finding& finding);
std::string findingShareText(const Breakdown& breakdown,
                             const Finding& finding);  // "34% of the step"
std::string findingSizeText(const Breakdown& breakdown,
                            const Finding& finding);  // "129 ms, 34% of the step"

// What fixing it is likely to take off its own time in a step. With no basis for a saving, that is
// a tenth, so that a large cost is not buried under small savings.
Nanos ownSavingOf(const Breakdown& breakdown, const Finding& finding);
// What it is likely to take off the step: as predicted, or else its own saving.
Nanos promiseOf(const Breakdown& breakdown, const Finding& finding);
// It is behind the verdict, or promises 1% of the step.
bool isLargeFix(const Breakdown& breakdown, const Finding& finding);

struct RuleNotRun {
    const FindingRule* rule = nullptr;
    Capability lacking{};  // the most basic of its needs that the run does not meet
};

// Several findings' fixes, simulated together.
struct FixesTogether {
    std::vector<std::size_t> rows;  // of Findings::ranked
    Prediction prediction;
};

struct Findings {
    std::vector<Finding> ranked;        // each is followed by its parts
    std::optional<Saving> totalSaving;  // counting each kernel once, as does the next
    std::optional<Saving> totalStepSaving;
    std::optional<FixesTogether> firstFixes;  // those of the headline
    std::vector<Prose> unflagged;  // a sentence on each large part of the time with no finding
    std::vector<RuleNotRun> notRun;
    Recorder recorder;  // whose options would let those run
    Headline headline;

    // Rows of `ranked`. Whatever lists findings to act on, lists the open ones.
    std::vector<std::size_t> openRows() const;
    std::vector<std::size_t> dismissedRows() const;
};

// Runs every rule. The result does not depend on the query's search.
Findings findingsOf(const Breakdown& breakdown, const Job& job = {});

// Dismisses these rows, with their parts, and no others. The headline, the first fixes and the
// total savings then leave them out.
void setDismissed(Findings& findings, const Breakdown& breakdown,
                  std::span<const std::size_t> rows);

// "system" for a finding on the whole run.
inline std::string_view categoryKey(const Finding& finding) {
    return finding.category ? categoryKey(*finding.category) : "system";
}

}  // namespace roofwalk
