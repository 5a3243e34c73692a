#include "analysis/replay/replay_plan.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

[[noreturn]] void refuseReplay(std::string_view what, std::string_view why) {
    throw Error(fmt::format("Cannot replay {}. {}", elide(what, 120), why));
}

ReplayPlan planFusion(const Breakdown& breakdown, const Finding& finding) {
    const Profile& profile = *breakdown.profile;
    ReplayPlan plan{std::string(finding.rule->name), finding.subject};
    for (const CallId id : finding.example)
        plan.calls.push_back({profile.groupOf(id), profile.calls[id].path, profile.calls[id].time});
    return plan;
}

}  // namespace

ReplayPlan planReplay(const Breakdown& breakdown, const GroupStats& stats) {
    const OpGroup& group = breakdown.group(stats);
    if (const auto why = whyNotReplayable(group, breakdown.profile->trace.recorder))
        refuseReplay(group.name, *why);
    const Nanos each = breakdown.weight(stats) / std::max<std::int64_t>(stats.calls, 1);
    const auto isSwept = [&](PathId id) { return isHandWrittenTriton(*breakdown.profile, id); };
    const auto swept = std::ranges::find_if(stats.paths, isSwept);
    const PathId path =
        group.wrapsTriton && swept != stats.paths.end() ? *swept : stats.paths.front();
    return {group.triton || group.wrapsTriton ? "triton" : "op",
            fmt::format("{} {}", group.name, shapeText(group.args)),
            {{stats.id, path, each}}};
}

ReplayPlan planReplay(const Breakdown& breakdown, const Finding& finding) {
    if (finding.replaysBothForms) return planFusion(breakdown, finding);
    const GroupStats* longest = nullptr;
    for (const GroupId id : finding.groups) {
        const GroupStats* stats = breakdown.find(id);
        if (stats && !whyNotReplayable(breakdown.group(*stats)))
            return planReplay(breakdown, *stats);
        if (!longest) longest = stats;
    }
    if (!longest) refuseReplay("this finding", "It is about the whole run, and covers no op.");
    return planReplay(breakdown, *longest);  // which refuses, with that op's reason
}

std::string_view kernelNameOn(const Profile& profile, PathId path) {
    const KernelId kernel = profile.paths[path].kernel;
    return kernel == kNone<KernelId> ? std::string_view() : profile.nameOf(kernel).full;
}

}  // namespace roofwalk
