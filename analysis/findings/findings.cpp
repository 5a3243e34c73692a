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
        if (shareOf(breakdown, finding) < kLeastFindingShare) continue;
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
