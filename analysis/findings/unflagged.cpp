#include "analysis/findings/unflagged.h"

#include <map>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/category_details.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/kernel_maths.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr double kWorthASentence = 0.1;  // of the step

bool coversItsKernels(const Finding& finding) {
    return finding.rule != &kGraphReplayRule && !finding.coversIdle;
}

// In the judged steps.
Table<GroupId, Nanos> timeOutsideFindings(const Breakdown& breakdown,
                                          std::span<const Finding> findings) {
    const Profile& profile = *breakdown.profile;
    Table<GroupId, Nanos> outside(profile.groups.size());
    Table<EventId, bool> covered(profile.trace.gpu.size());
    const bool isOrdered = profile.supports(Capability::Timestamps);
    if (!isOrdered) {
        for (const GroupStats& stats : breakdown.groups) outside[stats.id] = stats.time;
    }
    for (const Finding& finding : findings) {
        if (!coversItsKernels(finding)) continue;
        for (const EventId event : finding.events) covered[event] = true;
        if (isOrdered) continue;
        for (const GroupId group : finding.groups) outside[group] = {};
    }
    for (const CallId call : breakdown.calls) {
        if (!breakdown.pace.judges(profile.calls[call])) continue;
        for (const EventId event : profile.eventsOf(call)) {
            if (!covered[event])
                outside[profile.groupOf(call)] += profile.trace.gpu.duration(event);
        }
    }
    return outside;
}

Prose judgementOf(const Breakdown& breakdown, const Groups& groups) {
    const OpGroup& longest = breakdown.group(*groups.front());
    if (longest.kind == Kind::Communication) return "It mostly runs beside compute.";
    if (longest.category == Category::Other) return {};
    const Standing standing = standingOf(groups);
    const Nanos judged = standing.compute + standing.memory;
    if (standing.latency > judged && standing.latency > standing.unjudged)
        return "Its calls are too small for a roof to matter.";
    if (judged >= standing.unjudged) {
        return prose("It reaches {}{} of the achievable rate.",
                     standing.bytesInDoubt ? "at least " : "",
                     formatPercent(share(standing.achievable, judged)));
    }
    const auto unjudged =
        std::ranges::find_if(groups, [](const GroupStats* stats) { return !stats->efficiency; });
    const NoCost* reason = std::get_if<NoCost>(&breakdown.group(**unjudged).cost);
    return asSentence(prose("Its speed cannot be judged: {}",
                            reason ? noCostText(*reason) : "this GPU's peaks are unknown"));
}

// TF32 is a choice that someone made, so it is no finding.
Prose precisionRemark(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = longestKernel(breakdown, stats);
    if (kernel == kNone<KernelId> || !runsInTf32(breakdown.profile->nameOf(kernel))) return {};
    return "That runs in TF32, and the roof for 16 bits is twice as high.";
}

bool hasFindingOn(const Breakdown& breakdown, std::span<const Finding> findings,
                  const CategoryStats& category) {
    const auto isInIt = [&](GroupId id) {
        const OpGroup& group = breakdown.profile->groups[id];
        return group.category == category.category && group.kind == category.kind;
    };
    return std::ranges::any_of(findings, [&](const Finding& finding) {
        return coversItsKernels(finding) && std::ranges::any_of(finding.groups, isInIt);
    });
}

// Where a finding may name the same op, only the shapes tell the two apart.
Prose unflaggedName(const CategoryStats& category, const OpGroup* leader, bool isRest) {
    const Prose name = prose("{}{}", categoryLabel(category.category, category.kind),
                             isRest ? " outside the findings" : "");
    if (!leader) return name;
    const bool hasShapes = isRest && !argumentsText(*leader).empty();
    return prose("{}, led by {}", name,
                 hasShapes ? nameGroup(*leader) : code(elide(opLabel(*leader), 60)));
}

void describeCategories(std::vector<Prose>& sentences, const Breakdown& breakdown,
                        std::span<const Finding> findings) {
    const Table<GroupId, Nanos> outside = timeOutsideFindings(breakdown, findings);
    const Pace& pace = breakdown.pace;
    const Nanos whole = pace.step() ? pace.steady.whole : breakdown.activity.time;
    for (const CategoryStats& category : breakdown.categories) {
        Groups groups = groupsWhere(breakdown, [&](const GroupStats& stats, const OpGroup& group) {
            return group.category == category.category && group.kind == category.kind &&
                   outside[stats.id] > Nanos{};
        });
        Nanos time{};
        for (const GroupStats* stats : groups) time += outside[stats->id];
        if (share(time, whole) < kWorthASentence) continue;
        std::ranges::stable_sort(groups, std::greater(),
                                 [&](const GroupStats* stats) { return outside[stats->id]; });
        const GroupStats& longest = *groups.front();
        const bool leads = outside[longest.id] * 4 >= time;
        sentences.push_back(joinProse(
            {prose("{}: {} of {}.",
                   unflaggedName(category, leads ? &breakdown.group(longest) : nullptr,
                                 hasFindingOn(breakdown, findings, category)),
                   formatPercent(share(time, whole)),
                   pace.step() ? "the step" : wholeTimeName(*breakdown.profile)),
             judgementOf(breakdown, groups), leads ? precisionRemark(breakdown, longest) : ""},
            " "));
    }
}

const FindingRule* ruleOn(IdleCause cause) {
    switch (cause) {
    case IdleCause::WarmUp: return &kColdStartRule;
    case IdleCause::Allocator: return &kAllocatorChurnRule;
    case IdleCause::Sync: return &kHostSyncRule;
    case IdleCause::Launch: return &kLaunchBoundRule;
    case IdleCause::Data:
    case IdleCause::Host: return &kHostStallRule;
    default: return nullptr;
    }
}

}  // namespace

std::vector<Prose> unflaggedTime(const Breakdown& breakdown, std::span<const Finding> findings) {
    std::vector<Prose> sentences;
    if (!breakdown.supports(Capability::GpuWork)) return sentences;
    describeCategories(sentences, breakdown, findings);
    const TimeSplit& steady = breakdown.pace.steady;
    for (const IdleCause cause : kIdleCauses) {
        const double part = share(steady.idle[cause], steady.whole);
        if (part < kWorthASentence ||
            std::ranges::count(findings, ruleOn(cause), &Finding::rule) > 0)
            continue;
        const Prose size =
            prose("{} of the {}", formatPercent(part), breakdown.pace.step() ? "step" : "span");
        sentences.push_back(
            breakdown.supports(Capability::Launches)
                ? prose("Idle ({}): {}. {}", toLower(idleCauseLabel(cause)), size,
                        idleCauseExplanation(cause))
                : prose("Idle: {}. Only a trace with launch calls can tell why.", size));
    }
    return sentences;
}

}  // namespace roofwalk
