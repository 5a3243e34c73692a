#include "analysis/findings/cover.h"

#include <map>

#include "analysis/base/prose.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostSites = 8;

// Time per path, from which a finding's totals follow.
class PathTimes {
public:
    explicit PathTimes(const Profile& profile)
        : m_profile(profile), m_tallies(profile.paths.size()) {}

    void add(PathId path, Nanos time) {
        if (m_tallies[path].events++ == 0) m_paths.push_back(path);
        m_tallies[path].time += time;
    }

    Finding finding() const {
        Finding finding;
        std::map<GroupId, Nanos> byGroup;
        for (const PathId path : m_paths) {
            finding.time += m_tallies[path].time;
            byGroup[m_profile.paths[path].group] += m_tallies[path].time;
        }
        for (const auto& [group, time] : byGroup) finding.groups.push_back(group);
        std::ranges::stable_sort(finding.groups, std::greater(),
                                 [&](GroupId id) { return byGroup[id]; });
        finding.sites = sites(finding.time);
        return finding;
    }

private:
    std::vector<FindingSite> sites(Nanos whole) const {
        std::vector<PathId> withStack;
        std::ranges::copy_if(m_paths, std::back_inserter(withStack), [&](PathId path) {
            return m_profile.paths[path].siteStack() != kNone<StackId>;
        });
        std::vector<FindingSite> found;
        for (SiteShare& share : callSitesOf(m_profile, m_tallies, withStack)) {
            if (found.size() == kMostSites ||
                (!found.empty() && !isWorthListing(share.time, whole)))
                break;
            if (!share.site.empty()) {
                found.push_back(
                    {std::move(share.site), m_profile.paths[share.path].siteStack(), share.time});
            } else if (FindingSite range = longestRange(withStack); range.time * 10 >= whole) {
                found.push_back(std::move(range));
            }
        }
        std::ranges::stable_sort(found, std::greater(), &FindingSite::time);
        return found;
    }

    // With no Python frames, only the nearest annotation around the op says where, or else the op.
    FindingSite longestRange(std::vector<PathId> paths) const {
        std::ranges::stable_sort(paths, std::greater(),
                                 [&](PathId path) { return m_tallies[path].time; });
        const Stacks& stacks = m_profile.stacks;
        const auto roots = stacks.outermost([](const StackNode&) { return true; });
        const auto ops =
            stacks.outermost([](const StackNode& node) { return node.kind == FrameKind::Op; });
        const auto ranges = stacks.innermost(
            [](const StackNode& node) { return node.kind == FrameKind::Annotation; });
        std::map<std::string_view, FindingSite> byName;
        for (const PathId path : paths) {
            if (!m_profile.callSite(path).empty()) continue;
            const StackId stack = m_profile.paths[path].siteStack();
            const StackId range = ranges[ops[stack] == kNone<StackId> ? stack : ops[stack]];
            const std::string_view name =
                m_profile.text(stacks[range == kNone<StackId> ? roots[stack] : range].name);
            FindingSite& site = byName[name];
            if (site.site.empty()) site = {{.frame = std::string(name)}, stack};
            site.time += m_tallies[path].time;
        }
        return std::ranges::max_element(byName, {},
                                        [](const auto& entry) { return entry.second.time; })
            ->second;
    }

    const Profile& m_profile;
    Table<PathId, Tally> m_tallies;
    std::vector<PathId> m_paths;
};

}  // namespace

Nanos timeOf(const Groups& groups) {
    Nanos time{};
    for (const GroupStats* stats : groups) time += stats->time;
    return time;
}

Nanos timeOf(const Profile& profile, std::span<const CallId> calls) {
    Nanos time{};
    for (const CallId call : calls) time += profile.calls[call].time;
    return time;
}

Nanos typicalCallTime(const GroupStats& stats) {
    return stats.spread ? stats.spread->median
                        : stats.time / std::max<std::int64_t>(stats.calls, 1);
}

std::optional<Efficiency> typicalEfficiency(const Breakdown& breakdown, const GroupStats& stats) {
    if (!stats.efficiency || !stats.spread) return stats.efficiency;
    return efficiencyOf(*breakdown.group(stats).knownCost(), toSeconds(stats.spread->median),
                        *breakdown.gpu);
}

double shareOfItsRoof(const Breakdown& breakdown, const GroupStats& stats) {
    Efficiency efficiency = *typicalEfficiency(breakdown, stats);
    // Nothing says where in an inferred range the work lies, so it gets the benefit of the doubt.
    if (const Cost& cost = *breakdown.group(stats).knownCost(); cost.isInferred) {
        efficiency =
            efficiencyOf(upperEndOf(cost), toSeconds(typicalCallTime(stats)), *breakdown.gpu)
                .value_or(efficiency);
    }
    return efficiency.underComputeRoof ? efficiency.ofAchievable : efficiency.ofPeak;
}

bool isTooSmallToJudge(const Breakdown& breakdown, const GroupStats& stats) {
    // Starting, filling the GPU and draining it can take this long, whatever little work lies
    // between.
    constexpr Nanos kLittleWork = std::chrono::microseconds(5);
    constexpr Nanos kShortCall = std::chrono::microseconds(30);
    const auto efficiency = typicalEfficiency(breakdown, stats);
    // One Triton kernel has less around it than a library's op, and its user can retile it.
    if (breakdown.group(stats).category == Category::Triton)
        return efficiency && efficiency->bound == Bound::Latency;
    const Nanos time = typicalCallTime(stats);
    return efficiency && time < kShortCall && scaled(time, efficiency->ofPeak) < kLittleWork;
}

bool isUnderRoof(const Breakdown& breakdown, const GroupStats& stats, double fraction) {
    const auto efficiency = typicalEfficiency(breakdown, stats);
    return efficiency && !isTooSmallToJudge(breakdown, stats) &&
           efficiency->ofPeakAtMost.value_or(efficiency->ofPeak) < fraction;
}

Finding coverPaths(const Breakdown& breakdown, std::span<const PathId> paths) {
    const Profile& profile = *breakdown.profile;
    PathTimes times(profile);
    Table<PathId, bool> covered(profile.paths.size());
    for (const PathId path : paths) {
        times.add(path, breakdown.paths[path].time);
        covered[path] = true;
    }
    Finding finding = times.finding();
    for (const PathId path : paths) finding.occurrences += breakdown.paths[path].events;
    for (const GroupId group : finding.groups) {
        for (const CallId call : breakdown.find(group)->callIds) {
            std::ranges::copy_if(profile.eventsOf(call), std::back_inserter(finding.events),
                                 [&](EventId event) { return covered[profile.links[event].path]; });
        }
    }
    std::ranges::sort(finding.events);
    return finding;
}

Finding coverGroups(const Breakdown& breakdown, const Groups& groups) {
    std::vector<PathId> paths;
    for (const GroupStats* stats : groups)
        paths.insert(paths.end(), stats->paths.begin(), stats->paths.end());
    Finding finding = coverPaths(breakdown, paths);
    finding.occurrences = 0;
    for (const GroupStats* stats : groups) finding.occurrences += stats->calls;
    return finding;
}

Finding coverCalls(const Breakdown& breakdown, std::span<const CallId> calls) {
    const Profile& profile = *breakdown.profile;
    PathTimes times(profile);
    std::vector<EventId> events;
    for (const CallId call : calls) {
        for (const EventId event : profile.eventsOf(call)) {
            times.add(profile.links[event].path, profile.trace.gpu.duration(event));
            events.push_back(event);
        }
    }
    Finding finding = times.finding();
    finding.occurrences = std::ssize(calls);
    finding.events = std::move(events);
    std::ranges::sort(finding.events);
    return finding;
}

Finding coverSlices(const Breakdown& breakdown, std::span<const IdleSlice> slices) {
    PathTimes times(*breakdown.profile);
    for (const IdleSlice& slice : slices)
        times.add(breakdown.profile->links[slice.next].path, slice.range.duration());
    Finding finding = times.finding();
    finding.coversIdle = true;
    // Work from outside the window can close a gap inside it.
    std::erase_if(finding.groups, [&](GroupId group) { return !breakdown.find(group); });
    for (const IdleSlice& slice : slices) finding.gapEnds.push_back(slice.next);
    finding.gapEnds.erase(std::unique(finding.gapEnds.begin(), finding.gapEnds.end()),
                          finding.gapEnds.end());
    finding.occurrences = std::ssize(finding.gapEnds);
    return finding;
}

}  // namespace roofwalk
