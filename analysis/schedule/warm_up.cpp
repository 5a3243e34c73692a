#include "analysis/schedule/warm_up.h"

#include <map>
#include <set>

#include "analysis/schedule/idle_cause.h"

namespace roofwalk {
namespace {

// In two steps or more after the first, and in most of them.
bool recursInSteps(const Profile& profile, StringId process, const Ranges& ranges) {
    std::int64_t later = -1, affected = 0;
    for (const Step& step : profile.steps) {
        if (step.process == process && ++later > 0)
            affected += !stretchesIn(ranges, step.range).empty();
    }
    return affected >= 2 && affected * 2 > later;
}

// An op or a launch call in which the GPU sat idle for a long time, waiting for its kernel.
struct SlowLaunch {
    EventId kernel{};
    TimeRange range;
};

std::optional<SlowLaunch> slowLaunchEnding(const Profile& profile, const Gap& gap) {
    if (gap.range.duration() < kLongGap) return std::nullopt;
    const EventLinks& links = profile.links[gap.next];
    if (links.thread == kNone<ThreadId>) return std::nullopt;
    // An op may clear a workspace before its first kernel.
    const std::span<const EventId> events = profile.eventsOf(links.call);
    const auto kernel = std::find_if(
        std::ranges::find(events, gap.next), events.end(),
        [&](EventId event) { return profile.trace.gpu.kind[event] == GpuEventKind::Kernel; });
    if (kernel == events.end()) return std::nullopt;
    const Thread& thread = profile.trace.threads[links.thread];
    const std::uint32_t op = profile.calls[links.call].op;
    const TimeRange range =
        op == kNone<std::uint32_t> ? thread.runtime.range(links.launch) : thread.ops.range(op);
    if (overlap(range, gap.range) < kLongGap) return std::nullopt;
    return SlowLaunch{*kernel, range};
}

std::vector<SlowLaunch> slowLaunchesOf(const Profile& profile, const DeviceUse& device) {
    if (device.firstEvent == kNone<EventId>) return {};
    std::vector<SlowLaunch> slow;
    const auto add = [&](const Gap& gap) {
        if (const auto launch = slowLaunchEnding(profile, gap)) slow.push_back(*launch);
    };
    add({{profile.trace.extent.start, device.span.start}, kNone<EventId>, device.firstEvent});
    std::ranges::for_each(device.gaps, add);
    return slow;
}

// A library picks and loads kernels anew for each shape, so a use is first in its op group.
Table<EventId, bool> firstUsesOn(const Profile& profile, DeviceId device) {
    Table<EventId, bool> isFirst(profile.trace.gpu.size());
    Table<PathId, bool> isPathSeen(profile.paths.size());
    std::set<std::pair<GroupId, KernelNameId>> seen;
    for (const EventId event : isFirst.ids()) {
        const EventLinks& links = profile.links[event];
        if (isPathSeen[links.path] || profile.trace.deviceOf(event) != device) continue;
        isPathSeen[links.path] = true;
        const Path& path = profile.paths[links.path];
        isFirst[event] = seen.emplace(path.group, profile.kernels[path.kernel].name).second;
    }
    return isFirst;
}

void addFirstUses(Table<ThreadId, Ranges>& warmUp, const Profile& profile, DeviceId device,
                  const DeviceUse& use) {
    const std::vector<SlowLaunch> slow = slowLaunchesOf(profile, use);
    if (slow.empty()) return;
    const Table<EventId, bool> isFirst = firstUsesOn(profile, device);
    Table<PathId, bool> recurs(profile.paths.size());
    for (const SlowLaunch& launch : slow) {
        if (!isFirst[launch.kernel]) recurs[profile.links[launch.kernel].path] = true;
    }
    for (const SlowLaunch& launch : slow) {
        const EventLinks& links = profile.links[launch.kernel];
        if (!recurs[links.path]) warmUp[links.thread].push_back(launch.range);
    }
}

}  // namespace

Table<ThreadId, Ranges> warmUpOf(const Profile& profile, const Table<ThreadId, HostSpans>& host,
                                 const Table<DeviceId, DeviceUse>& devices) {
    const Ranges loadsSeenByProfiler = mergedRanges(profile.trace.moduleLoads);
    std::map<StringId, Ranges> capturing;
    for (const CaptureWindow& window : captureWindows(profile.trace, profile.roles))
        capturing[window.process].push_back(window.range);
    Table<ThreadId, Ranges> warmUp(host.size());
    for (const ThreadId id : host.ids()) {
        const Thread& thread = profile.trace.threads[id];
        if (thread.runtime.size() == 0) continue;
        const Ranges captures = mergedRanges(capturing[thread.process]);
        for (const Ranges* ranges :
             {&host[id].compiling, &host[id].loadingModules, &loadsSeenByProfiler, &captures}) {
            if (!ranges->empty() && !recursInSteps(profile, thread.process, *ranges))
                warmUp[id].insert(warmUp[id].end(), ranges->begin(), ranges->end());
        }
    }
    for (const DeviceId device : devices.ids())
        addFirstUses(warmUp, profile, device, devices[device]);
    for (Ranges& ranges : warmUp) ranges = mergedRanges(std::move(ranges));
    return warmUp;
}

}  // namespace roofwalk
