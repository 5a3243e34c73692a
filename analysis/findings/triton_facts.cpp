#include "analysis/findings/triton_facts.h"

#include "analysis/breakdown/group_details.h"
#include "analysis/findings/advice.h"
#include "analysis/findings/triton_causes.h"

namespace roofwalk {

const KernelWork* workFromSource(const OpGroup& group) {
    return group.source && group.source->work ? &*group.source->work : nullptr;
}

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

std::vector<Prose> launchHints(const Breakdown& breakdown, const GroupStats& stats,
                               KernelId kernel) {
    std::vector<Prose> hints;
    if (Prose launch = describeTritonLaunch(breakdown, stats, kernel); !launch.empty())
        hints.push_back(std::move(launch));
    if (longestKernel(breakdown, stats) != kernel || !isWorthExplaining(breakdown, stats))
        return hints;
    for (const TritonCause& cause : tritonCauses(breakdown, stats)) hints.push_back(cause.evidence);
    return hints;
}

Finding coverKernel(const Breakdown& breakdown, KernelId kernel) {
    const Profile& profile = *breakdown.profile;
    return coverPaths(breakdown, pathsWhere(breakdown, [&](const OpGroup&, KernelId other) {
                          return profile.kernels[other].name == profile.kernels[kernel].name;
                      }));
}

Prose howToGetShapes(const OpGroup& group, const Recorder& recorder) {
    if (group.args.shapes == Shapes::Recorded) return {};
    switch (group.owner) {
    case Owner::GraphReplay:
        if (group.name.starts_with("triton_") && !group.source) {
            return prose(
                "A graph records no shapes. Give a copy of Inductor's cache with `--source-dir`, "
                "or a run without graphs with `--capture`.");
        }
        return prose(
            "A graph records no shapes: attach its capture, or a run without it, with "
            "`--capture`.");
    case Owner::DirectLaunch:
        return prose(
            "To record its shapes, call it under `torch.compile` or wrap it in "
            "`torch.library.triton_op`, and record with {}.",
            recorder.shapes);
    default: return prose("Record whole steps, with ops and {}.", recorder.shapes);
    }
}

Prose replayTriton(const Breakdown& breakdown, const OpGroup& group, std::string_view does) {
    if (group.wrapsTriton) {
        return replayAdvice(
            breakdown, group,
            "adding `--source-dir` with your code. The script " + std::string(does));
    }
    const bool hasSource = group.source && !group.source->file.empty();
    return replayAdvice(
        breakdown, group,
        std::string(hasSource
                        ? "whose script "
                        : "adding `--source-dir` with a copy of the Inductor cache. The script ") +
            std::string(does));
}

}  // namespace roofwalk
