#include "analysis/findings/wording.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {

Prose nameGroup(const OpGroup& group) {
    if (group.collective) return code(opLabel(group));
    const std::string arguments = elide(argumentsText(group), 80);
    return arguments.empty() ? code(group.name) : prose("`{}` on `{}`", group.name, arguments);
}

std::string describeLaunch(const Profile& profile, KernelId kernel) {
    if (kernel == kNone<KernelId> || !profile.kernels[kernel].launch) return {};
    const LaunchShape& launch = *profile.kernels[kernel].launch;
    std::string text = fmt::format(
        "{} of {} threads", counted(std::llround(std::min(launch.blocks(), 1e18)), "block"),
        formatCount(std::llround(std::min(launch.threadsPerBlock(), 1e18))));
    if (const auto occupancy = occupancyOf(launch, profile.gpu);
        occupancy && !occupancy->isUpperBound && occupancy->waves >= 1) {
        text += fmt::format(", {} occupancy{}", formatPercent(occupancy->fraction),
                            limitNote(*occupancy));
    }
    return text;
}

Prose nameOps(const Breakdown& breakdown, const Groups& groups) {
    std::set<std::string_view> names;
    for (const GroupStats* stats : groups) names.insert(breakdown.group(*stats).name);
    const std::string first = elide(breakdown.group(*groups.front()).name, 60);
    if (names.size() == 1) return code(first);
    return prose(
        "`{}` and {}", first,
        counted(std::ssize(names) - 1,
                breakdown.group(*groups.front()).owner == Owner::Op ? "other op" : "other kernel"));
}

Prose inMainSite(const Finding& finding) {
    if (finding.sites.empty()) return {};
    const CallSite& site = finding.sites.front().site;
    if (site.modules.empty() && !parseSourceLine(site.frame)) return {};
    return prose(" in `{}`", callSiteText(site));
}

std::string waitingThresholdText(const Breakdown& breakdown, double threshold) {
    constexpr double kNoticeable = 0.05;
    const Pace& pace = breakdown.pace;
    const std::string text = "threshold " + formatThreshold(threshold);
    if (share(pace.steady.idle.setAside(), pace.steady.whole) < kNoticeable) return text;
    return fmt::format("{} of the {} that remain without {}", text,
                       formatTime(pace.steady.judged() / pace.steadySteps),
                       setAsideName(pace.steady.idle));
}

}  // namespace roofwalk
