#include "analysis/findings/overlaps.h"

#include "analysis/base/prose.h"

namespace roofwalk {
namespace {

template <typename Id>
bool intersect(const std::vector<Id>& sortedA, const std::vector<Id>& sortedB) {
    for (auto a = sortedA.begin(), b = sortedB.begin(); a != sortedA.end() && b != sortedB.end();) {
        if (*a == *b) return true;
        *a < *b ? ++a : ++b;
    }
    return false;
}

bool offersSaving(const Finding& finding) {
    return finding.saving && !finding.isDismissed;
}

Nanos savedInGaps(std::span<const Finding> findings, Nanos Saving::*end, bool ofOneStep) {
    Nanos own{};
    Nanos shared{};
    for (const Finding& finding : findings) {
        if (!offersSaving(finding) || !finding.coversIdle) continue;
        const Nanos saving = *(ofOneStep ? finding.stepSaving : finding.saving).*end;
        if (finding.sharesItsIdle) {
            shared = std::max(shared, saving);
        } else {
            own += saving;
        }
    }
    return std::max(own, shared);
}

// One end of the range, for all findings together.
Nanos totalOf(const Breakdown& breakdown, std::span<const Finding> findings, Nanos Saving::*end,
              bool ofOneStep) {
    const Profile& profile = *breakdown.profile;
    const Pace& pace = breakdown.pace;
    // The largest share saved of each GPU event; in a bundle, of each group.
    std::vector<double> saved(profile.supports(Capability::Timestamps) ? profile.trace.gpu.size()
                                                                       : profile.groups.size());
    const auto timeOfUnit = [&](std::size_t unit) {
        return profile.supports(Capability::Timestamps)
                   ? profile.trace.gpu.duration(static_cast<EventId>(unit))
                   : breakdown.find(static_cast<GroupId>(unit))->time;
    };
    const auto spread = [&](const auto& units, Nanos saving) {
        Nanos covered{};
        for (const auto unit : units) covered += timeOfUnit(indexOf(unit));
        for (const auto unit : units)
            saved[indexOf(unit)] = std::max(saved[indexOf(unit)], share(saving, covered));
    };
    for (const Finding& finding : findings) {
        if (!offersSaving(finding) || finding.coversIdle) continue;
        const Nanos saving = *finding.saving.*end;
        profile.supports(Capability::Timestamps) ? spread(finding.events, saving)
                                                 : spread(finding.groups, saving);
    }
    double seconds = 0;
    for (std::size_t unit = 0; unit < saved.size(); ++unit) {
        if (saved[unit] == 0) continue;
        if (ofOneStep &&
            !pace.judges(profile.calls[profile.links[static_cast<EventId>(unit)].call]))
            continue;
        seconds += saved[unit] * toSeconds(timeOfUnit(unit));
    }
    return fromSeconds(seconds) / (ofOneStep ? pace.steadySteps : 1) +
           savedInGaps(findings, end, ofOneStep);
}

std::optional<Saving> savingTogether(const Breakdown& breakdown, std::span<const Finding> findings,
                                     bool ofOneStep) {
    if (std::ranges::none_of(findings, offersSaving)) return std::nullopt;
    return Saving{totalOf(breakdown, findings, &Saving::low, ofOneStep),
                  totalOf(breakdown, findings, &Saving::high, ofOneStep),
                  prose("Counts each kernel once, for the finding that saves the most of it."),
                  ofOneStep};
}

}  // namespace

void markOverlaps(std::vector<Finding>& findings) {
    std::vector<std::vector<GroupId>> groups;
    for (const Finding& finding : findings) std::ranges::sort(groups.emplace_back(finding.groups));
    const auto overlapping = [&](std::size_t i, std::size_t j) {
        const Finding& a = findings[i];
        const Finding& b = findings[j];
        if (a.coversIdle != b.coversIdle || !intersect(groups[i], groups[j])) return false;
        if (a.coversIdle) return a.sharesItsIdle || b.sharesItsIdle;
        return a.events.empty() || intersect(a.events, b.events);
    };
    for (std::size_t i = 0; i < findings.size(); ++i) {
        for (std::size_t j = i + 1; j < findings.size(); ++j) {
            if (!overlapping(i, j)) continue;
            findings[i].overlaps.push_back(j);
            findings[j].overlaps.push_back(i);
        }
    }
}

std::optional<Saving> totalSaving(const Breakdown& breakdown, std::span<const Finding> findings) {
    return savingTogether(breakdown, findings, false);
}

std::optional<Saving> totalStepSaving(const Breakdown& breakdown,
                                      std::span<const Finding> findings) {
    return savingTogether(breakdown, findings, breakdown.pace.step() != nullptr);
}

}  // namespace roofwalk
