#include "analysis/breakdown/caveats.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/schedule/gap_cause.h"

namespace roofwalk {
namespace {

constexpr double kLeadInWorthTelling = 0.15;  // of the span
constexpr double kCostedEnough = 0.8;         // of compute time

}  // namespace

std::optional<Gap> leadInOf(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    const EventId event = breakdown.activity.firstEvent;
    if (event == kNone<EventId> || breakdown.query.window.range) return {};
    // With an earlier step, the GPU may still have been busy with that.
    if (profile.calls[profile.links[event].call].step != 0) return {};
    const Gap wait{
        {profile.steps.front().range.start, profile.trace.gpu.start[event]}, event, event};
    const Nanos length = wait.range.duration();
    if (length < kLongGap || share(length, breakdown.activity.span) < kLeadInWorthTelling)
        return {};
    return wait;
}

std::string leadInText(const Breakdown& breakdown) {
    const std::optional<Gap> wait = leadInOf(breakdown);
    if (!wait) return {};
    const Profile& profile = *breakdown.profile;
    const std::vector<BusyFrame> chain = hostWorkDuring(profile, {&*wait, 1});
    const BusyFrame* blamed = frameToBlame(profile, chain);
    return fmt::format(
        "The first GPU event comes {} into the step{}. That wait is before the span, so it does "
        "not count as idle time.",
        formatTime(wait->range.duration()),
        blamed ? ", while the host is in " + frameText(profile.text(blamed->name)) : "");
}

std::string rateCaveat(const Breakdown& breakdown) {
    const double costed = share(breakdown.modelledTime, breakdown.activity.computeTime);
    if (costed >= kCostedEnough || !breakdown.query.filters.empty()) return {};
    return fmt::format("Only {} of compute time has a known cost, so the true rate is higher.",
                       formatPercent(costed));
}

std::optional<Warning> checkPeaksInUse(const Breakdown& breakdown) {
    if (!breakdown.gpu || !breakdown.profile->supports(Capability::GpuWork)) return std::nullopt;
    std::set<Math> missing;
    Tally affected;
    for (const GroupStats& stats : breakdown.groups) {
        const Cost* cost = breakdown.group(stats).knownCost();
        if (!cost || hasRoof(*cost, *breakdown.gpu)) continue;
        missing.insert(cost->math);
        affected += stats;
    }
    if (missing.empty()) return std::nullopt;
    std::vector<std::string> labels, keys;
    for (const Math math : missing) {
        labels.emplace_back(mathLabel(math));
        keys.push_back(fmt::format("tflops.{}", mathKey(math)));
    }
    return Warning{
        "missing-peak",
        fmt::format("The GPU '{}' has no peak for {} maths, so efficiency and bound are unknown "
                    "for {} ({} of GPU time). Give {} in a GPU file, or type the peaks in the "
                    "window's GPU menu.",
                    breakdown.gpu->name, listInWords(labels), counted(affected.calls, "call"),
                    formatPercent(breakdown.shareOf(affected)), listInWords(keys)),
        affected.calls};
}

}  // namespace roofwalk
