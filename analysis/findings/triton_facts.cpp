#include "analysis/findings/triton_facts.h"

namespace roofwalk {

TritonOrigin tritonOriginOf(const Breakdown& breakdown, const GroupStats& stats) {
    const KernelId kernel = breakdown.profile->paths[stats.paths.front()].kernel;
    return kernel == kNone<KernelId> ? TritonOrigin::None
                                     : breakdown.profile->kernels[kernel].triton;
}

Prose describeTritonLaunch(const Breakdown& breakdown, const GroupStats& stats, KernelId kernel) {
    std::vector<Prose> facts;
    if (const auto& triton = breakdown.group(stats).triton) {
        if (!triton->settings.empty()) facts.push_back(code(triton->settings));
        if (triton->warps) facts.push_back(toProse(counted(*triton->warps, "warp")));
        if (triton->stages) facts.push_back(toProse(counted(*triton->stages, "stage")));
    }
    if (const std::string launch = describeLaunch(*breakdown.profile, kernel); !launch.empty()) {
        facts.push_back(toProse(launch));
    }
    const CallSite& site = breakdown.profile->callSite(stats.paths.front());
    if (facts.empty() && site.modules.empty()) return {};
    return prose(
        "Launched{}{}.",
        site.modules.empty() ? Prose{} : prose(" from `{}`", std::string(site.modules.innermost())),
        facts.empty() ? Prose{} : prose(" with {}", proseList(facts)));
}

Prose replayTriton(const Breakdown& breakdown, const OpGroup& group) {
    return prose(
        "{}, adding `--source-dir` with a copy of the Inductor cache. The script sweeps tile "
        "sizes, warps and stages.",
        replayOp(breakdown, group));
}

}  // namespace roofwalk
