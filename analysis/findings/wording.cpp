#include "analysis/findings/wording.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

// What an id names can depend on how the run was opened and queried, so the command repeats that.
std::string replayCommandLine(const Breakdown& breakdown, std::string_view option,
                              std::string_view id) {
    return fmt::format("roofwalk replay TRACE{}{} {} {} -o replay", breakdown.profile->openedWith,
                       optionsText(breakdown.query), option, id);
}

}  // namespace

Prose nameGroup(const OpGroup& group) {
    if (const auto& collective = group.collective; collective && collective->bytes) {
        return prose("`{}` of {}", collective->name, formatBytes(*collective->bytes));
    }
    if (group.collective) return code(group.name);
    const std::string arguments = elide(argumentsText(group), 80);
    return arguments.empty() ? code(group.name) : prose("`{}` on `{}`", group.name, arguments);
}

std::string describeRate(const Breakdown& breakdown, const GroupStats& stats) {
    const auto& efficiency = stats.efficiency;
    if (!efficiency) return stats.bandwidth ? formatBandwidth(*stats.bandwidth) : "";
    if (efficiency->underComputeRoof) {
        return fmt::format("{}, {} of the {} peak ({} of achievable)",
                           formatFlopRate(*stats.flopRate), formatPercent(efficiency->ofPeak),
                           mathLabel(breakdown.group(stats).knownCost()->math),
                           formatPercent(efficiency->ofAchievable));
    }
    const std::string rate =
        fmt::format("{}, {} of peak bandwidth", formatBandwidth(*stats.bandwidth),
                    formatPercent(efficiency->ofPeak));
    if (!efficiency->ofPeakAtMost) return rate;
    return fmt::format("{} (up to {} if it works in place)", rate,
                       formatPercent(*efficiency->ofPeakAtMost));
}

std::string describeLaunch(const Profile& profile, KernelId kernel) {
    if (kernel == kNone<KernelId> || !profile.kernels[kernel].launch) return {};
    const LaunchShape& launch = *profile.kernels[kernel].launch;
    std::string text = fmt::format(
        "{} of {} threads", counted(std::llround(std::min(launch.blocks(), 1e18)), "block"),
        formatCount(std::llround(std::min(launch.threadsPerBlock(), 1e18))));
    if (const auto occupancy = occupancyOf(launch, profile.gpu);
        occupancy && !occupancy->isUpperBound) {
        text += fmt::format(", {} occupancy{}", formatPercent(occupancy->fraction),
                            limitNote(*occupancy));
    }
    return text;
}

void listGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups,
                const Remark& remark) {
    const Nanos total = timeOf(groups);
    std::size_t listed = 1;
    while (listed < std::min(groups.size(), kListed) && isWorthListing(groups[listed]->time, total))
        ++listed;
    for (const GroupStats* stats : std::span(groups).first(listed)) {
        const std::string rate = describeRate(breakdown, *stats);
        Prose line = prose("{}: {} in {}{}.", nameGroup(breakdown.group(*stats)), stats->time,
                           counted(stats->calls, "call"), rate.empty() ? "" : ", at " + rate);
        if (const Prose more = remark ? remark(*stats) : Prose{}; !more.pieces.empty())
            line += prose(" {}", more);
        finding.evidence.push_back(std::move(line));
    }
    if (listed == groups.size()) return;
    const Groups rest(groups.begin() + static_cast<std::ptrdiff_t>(listed), groups.end());
    finding.evidence.push_back(
        prose("{}: {}.", counted(std::ssize(rest), "more op group"), timeOf(rest)));
}

void listKernels(Finding& finding, const Breakdown& breakdown, std::span<const PathId> paths) {
    const std::vector<KernelShare> kernels = kernelsOf(breakdown, paths);
    for (const KernelShare& kernel : firstOf(kernels, kListed)) {
        finding.evidence.push_back(
            prose("`{}`: {} in {}.", elide(breakdown.profile->nameOf(kernel.kernel).shortName, 80),
                  kernel.time, counted(kernel.events, "launch", "launches")));
    }
}

Prose nameOps(const Breakdown& breakdown, const Groups& groups) {
    std::set<std::string_view> names;
    for (const GroupStats* stats : groups) names.insert(breakdown.group(*stats).name);
    const std::string first = elide(breakdown.group(*groups.front()).name, 60);
    if (names.size() == 1) return code(first);
    return prose("`{}` and {}", first, counted(std::ssize(names) - 1, "other op"));
}

Prose inMainSite(const Finding& finding) {
    if (finding.sites.empty()) return {};
    const CallSite& site = finding.sites.front().site;
    if (site.modules.empty() && !parseSourceLine(site.frame)) return {};
    return prose(" in `{}`", callSiteText(site));
}

Prose replayOp(const Breakdown& breakdown, const OpGroup& group) {
    if (group.owner != Owner::Op || group.args.shapes != Shapes::Recorded) {
        return prose("Record again with ops and shapes, then replay it with `roofwalk replay`");
    }
    return prose("Replay it with `{}`", replayCommandLine(breakdown, "--op", group.id));
}

Prose replayBothForms(const Breakdown& breakdown, std::string_view findingId) {
    return prose(
        "Replay both forms with `{}`, which checks that they agree and measures the speed-up.",
        replayCommandLine(breakdown, "--finding", findingId));
}

}  // namespace roofwalk
