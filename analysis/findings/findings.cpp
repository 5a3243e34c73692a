#include "analysis/findings/overlaps.h"
#include "analysis/findings/parts.h"
#include "analysis/findings/predictions.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/unflagged.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

std::optional<Capability> firstLack(const FindingRule& rule, Capabilities capabilities) {
    if (!capabilities.has(Capability::GpuWork)) return Capability::GpuWork;
    const std::vector<Capability> lacking = capabilities.lacking(rule.needs);
    if (lacking.empty()) return std::nullopt;
    const bool needsOpsFirst =
        lacking.front() == Capability::Shapes && !capabilities.has(Capability::Ops);
    return needsOpsFirst ? Capability::Ops : lacking.front();
}

// Kernels are held against GPU time, so that a step that waits for the host does not hide them.
bool isWorthTelling(const Breakdown& breakdown, const Finding& finding) {
    if (finding.isOutsideStep || finding.mattersAtAnySize) return true;
    const Pace& pace = breakdown.pace;
    const Nanos whole = lengthensSpan(finding) ? pace.steady.judged() : pace.steadyGpuTime;
    return share(steadyTimeOf(breakdown, finding), whole) >= kLeastFindingShare;
}

// For a rule that states only the saving over the range.
Saving savingPerStep(const Breakdown& breakdown, const Finding& finding) {
    if (!breakdown.pace.step()) return *finding.saving;
    const double part = share(timePerStep(breakdown, finding), finding.time);
    const Saving& whole = *finding.saving;
    return {scaled(whole.low, part), scaled(whole.high, part), whole.assumption, true};
}

void runRule(const FindingRule& rule, const Breakdown& breakdown, const OpSequence& ops,
             const RunFacts& run, std::vector<Finding>& findings) {
    RuleInput input{rule, breakdown, *breakdown.profile, ops, run};
    for (const Finding& earlier : findings) {
        if (outranks(*earlier.rule, rule)) input.outranking.push_back(&earlier);
    }
    for (Finding& finding : rule.find(input)) {
        // Views ask at every click, and a finding can cover millions of events.
        finding.steadyTime = steadyTimeOf(breakdown, finding);
        // While graphs are captured, the GPU is meant to wait.
        if (!isWorthTelling(breakdown, finding) || (finding.coversIdle && run.onlyCaptures))
            continue;
        if (run.predatesTorch2 && !finding.onlyInforms)
            finding.limits.emplace_back(
                "This PyTorch is older than 1.10, and the advice names calls of PyTorch 2.");
        if (!run.usesTorch && !finding.onlyInforms)
            finding.limits.emplace_back(
                "No op or kernel of PyTorch's was recorded. If the program does not use it, do the "
                "same by its own means.");
        finding.rule = &rule;
        if (finding.id.empty()) finding.id = rule.name;
        if (!finding.category) finding.category = rule.category;
        if (auto& saving = finding.saving) {
            saving->high = std::clamp(saving->high, Nanos{}, finding.time);
            saving->low = std::clamp(saving->low, Nanos{}, saving->high);
            if (!finding.stepSaving) finding.stepSaving = savingPerStep(breakdown, finding);
        }
        addPrediction(finding, breakdown);
        findings.push_back(std::move(finding));
    }
}

void rank(std::vector<Finding>& findings, const Breakdown& breakdown) {
    const Pace& pace = breakdown.pace;
    std::ranges::stable_sort(findings, std::greater(), [&](const Finding& finding) {
        // What the step would not notice yet is ranked by what it will bring once it does.
        return std::tuple(
            finding.explains == pace.verdict, !finding.onlyInforms, isLargeFix(breakdown, finding),
            finding.coversNoTime,
            finding.hiddenBy ? ownSavingOf(breakdown, finding) : promiseOf(breakdown, finding),
            finding.time);
    });
    if (!findings.empty() && findings.front().explains == pace.verdict)
        findings.front().evidence.emplace_back("Fix this before tuning kernels.");
}

// A finding can cover millions of events, which are quicker to mark than to sort.
std::vector<PathId> distinctPathsOf(const Profile& profile, std::span<const EventId> events) {
    Table<PathId, bool> used(profile.paths.size());
    for (const EventId event : events) used[profile.links[event].path] = true;
    std::vector<PathId> paths;
    for (const PathId path : used.ids()) {
        if (used[path]) paths.push_back(path);
    }
    return paths;
}

void sumUpOpenFindings(Findings& findings, const Breakdown& breakdown, const RunFacts& run) {
    findings.totalSaving = totalSaving(breakdown, findings.ranked);
    findings.totalStepSaving = totalStepSaving(breakdown, findings.ranked);
    findings.firstFixes = firstFixesOf(breakdown, findings.ranked);
    findings.headline = headlineOf(breakdown, findings, run);
}

Findings findingsOfWhole(const Breakdown& breakdown, const Job& job) {
    const OpSequence ops(breakdown);
    const RunFacts run = runFactsOf(*breakdown.profile);
    Findings findings{.recorder = breakdown.profile->trace.recorder};
    for (const FindingRule* rule : findingRules()) {
        job.checkStop();
        if (const auto lacking = firstLack(*rule, breakdown.capabilities)) {
            findings.notRun.push_back({rule, *lacking});
        } else if (breakdown.activity.time > Nanos{}) {
            runRule(*rule, breakdown, ops, run, findings.ranked);
        }
    }
    joinFixesOfOneCure(findings.ranked, breakdown);
    rank(findings.ranked, breakdown);
    nestParts(findings.ranked, breakdown);
    markOverlaps(findings.ranked);
    for (Finding& finding : findings.ranked)
        finding.eventPaths = distinctPathsOf(*breakdown.profile, finding.events);
    findings.unflagged = unflaggedTime(breakdown, findings.ranked);
    sumUpOpenFindings(findings, breakdown, run);
    return findings;
}

}  // namespace

Findings findingsOf(const Breakdown& breakdown, const Job& job) {
    if (breakdown.query.filters.empty()) return findingsOfWhole(breakdown, job);

    return findingsOfWhole(breakDown(breakdown.profile, breakdown.query.unfiltered(), job), job);
}

void setDismissed(Findings& findings, const Breakdown& breakdown,
                  std::span<const std::size_t> rows) {
    if (rows.empty() && findings.dismissedRows().empty()) return;
    if (!breakdown.query.filters.empty())
        return setDismissed(findings, breakDown(breakdown.profile, breakdown.query.unfiltered()),
                            rows);
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        Finding& finding = findings.ranked[row];
        finding.isDismissed = std::ranges::count(rows, row) > 0 ||
                              (finding.partOf && findings.ranked[*finding.partOf].isDismissed);
    }
    sumUpOpenFindings(findings, breakdown, runFactsOf(*breakdown.profile));
}

}  // namespace roofwalk
