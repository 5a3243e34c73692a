#include <fmt/format.h>

#include "analysis/findings/overlaps.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

std::optional<Capability> firstLack(const FindingRule& rule, Capabilities capabilities) {
    if (!capabilities.has(Capability::GpuWork)) return Capability::GpuWork;
    const std::vector<Capability> lacking = capabilities.lacking(rule.needs);
    return lacking.empty() ? std::nullopt : std::optional(lacking.front());
}

void runRule(const FindingRule& rule, const Breakdown& breakdown, const OpSequence& ops,
             std::vector<Finding>& findings) {
    RuleInput input{rule, breakdown, *breakdown.profile, ops};
    for (const Finding& earlier : findings) {
        if (outranks(*earlier.rule, rule)) input.outranking.push_back(&earlier);
    }
    for (Finding& finding : rule.find(input)) {
        const Nanos whole = finding.coversIdle ? breakdown.activity.span : breakdown.activity.time;
        if (share(finding.time, whole) < kLeastFindingShare) continue;
        finding.rule = &rule;
        if (finding.id.empty()) finding.id = rule.name;
        if (!finding.category) finding.category = rule.category;
        if (auto& saving = finding.saving) {
            saving->high = std::clamp(saving->high, Nanos{}, finding.time);
            saving->low = std::clamp(saving->low, Nanos{}, saving->high);
        }
        findings.push_back(std::move(finding));
    }
}

// With no basis for a saving, a finding counts a tenth of its time, so that a large cost is not
// buried under small savings.
Nanos promiseOf(const Finding& finding) {
    if (finding.saving) return finding.saving->middle();
    return finding.onlyInforms ? Nanos{} : finding.time / 10;
}

void rank(std::vector<Finding>& findings, const Activity& activity) {
    const bool mostlyWaits = share(activity.computing(), activity.span) < 0.5;
    std::ranges::stable_sort(findings, std::greater(), [&](const Finding& finding) {
        return std::tuple(finding.explains == activity.verdict, promiseOf(finding), finding.time);
    });
    for (Finding& finding : findings) {
        if (finding.explains == activity.verdict) {
            finding.evidence.push_back(prose(
                mostlyWaits
                    ? "The GPU mostly waits, so tuning kernels will not help until this is fixed."
                    : "Fix this before tuning kernels: faster kernels would only wait longer."));
        }
    }
}

std::string headlineOf(const Breakdown& breakdown, std::span<const Finding> ranked) {
    const Activity& activity = breakdown.activity;
    if (activity.verdict == Verdict::NoGpuWork) {
        return breakdown.profile->supports(Capability::GpuWork)
                   ? "No GPU work in this range."
                   : "No GPU work. This trace recorded only the CPU.";
    }
    const std::string verdict = activity.verdict == Verdict::Unknown
                                    ? ""
                                    : fmt::format("{}. ", verdictLabel(activity.verdict));
    if (!ranked.empty() && promiseOf(ranked.front()) > Nanos{}) {
        const Finding& top = ranked.front();
        const bool ofSpan = top.coversIdle || top.explains == Verdict::CommunicationBound;
        return fmt::format(
            "{}{} takes {}.", verdict, top.subject,
            ofSpan ? formatPercent(share(top.time, activity.span)) + " of the GPU's span"
                   : shareOfGpuTime(breakdown, top.time));
    }
    if (breakdown.categories.empty()) return verdict;
    const CategoryStats& largest = breakdown.categories.front();
    return fmt::format("{}The largest category is {}, with {}.", verdict,
                       categoryLabel(largest.category, largest.kind),
                       shareOfGpuTime(breakdown, largest.time));
}

Findings findingsOfWhole(const Breakdown& breakdown, const Job& job) {
    const OpSequence ops(breakdown);
    Findings findings;
    for (const FindingRule* rule : findingRules()) {
        job.checkStop();
        if (const auto lacking = firstLack(*rule, breakdown.capabilities)) {
            findings.notRun.push_back({rule, *lacking});
        } else if (breakdown.activity.time > Nanos{}) {
            runRule(*rule, breakdown, ops, findings.ranked);
        }
    }
    rank(findings.ranked, breakdown.activity);
    markOverlaps(findings.ranked);
    findings.totalSaving = totalSaving(breakdown, findings.ranked);
    findings.headline = headlineOf(breakdown, findings.ranked);
    return findings;
}

}  // namespace

Findings findingsOf(const Breakdown& breakdown, const Job& job) {
    if (breakdown.query.filters.empty()) return findingsOfWhole(breakdown, job);

    return findingsOfWhole(breakDown(breakdown.profile, breakdown.query.unfiltered(), job), job);
}

}  // namespace roofwalk
