#include "analysis/schedule/activity.h"

#include <algorithm>

namespace roofwalk {
namespace {

// The share of the span from which waiting decides the verdict.
constexpr double kVerdictShare = 0.3;

// The length of a union of ranges that arrive in order of start.
struct Coverage {
    Nanos length{};
    Nanos end = Nanos::min();

    void add(TimeRange range) {
        if (range.end <= end) return;
        length += range.end - std::max(range.start, end);
        end = range.end;
    }
};

struct DeviceSweep {
    Nanos firstStart{};
    EventId lastToEnd = kNone<EventId>;
    Coverage all;
    Coverage kernels;
    Coverage computeKernels;
};

Verdict verdictOf(const Activity& activity, std::optional<Nanos> idleInLongGaps) {
    const Nanos communication = activity.exposedCommunication;
    if (share(communication, activity.span) >= kVerdictShare && communication > activity.idle) {
        return Verdict::CommunicationBound;
    }
    if (share(activity.idle, activity.span) < kVerdictShare) return Verdict::GpuBound;
    if (!idleInLongGaps) return Verdict::Unknown;
    return *idleInLongGaps * 2 > activity.idle ? Verdict::HostBound : Verdict::LaunchBound;
}

void addWork(Activity& activity, const OpGroup& group, std::int64_t events, Nanos time) {
    activity.events += events;
    activity.time += time;
    if (isCompute(group.kind)) activity.computeTime += time;
    if (group.owner == Owner::NoLaunch) activity.noLaunch += time;
}

}  // namespace

std::string_view verdictKey(Verdict verdict) {
    constexpr std::array<std::string_view, 6> kKeys{
        "gpu-bound", "communication-bound", "launch-bound", "host-bound", "no-gpu-work", "unknown"};
    return kKeys[indexOf(verdict)];
}

std::string_view verdictLabel(Verdict verdict) {
    constexpr std::array<std::string_view, 6> kLabels{"GPU-bound",    "Communication-bound",
                                                      "Launch-bound", "Host-bound",
                                                      "No GPU work",  "No verdict"};
    return kLabels[indexOf(verdict)];
}

Activity activityOf(const Profile& profile, const Table<EventId, bool>& inScope) {
    const Trace& trace = profile.trace;
    Activity activity;
    Table<DeviceId, DeviceSweep> devices(trace.devices.size());
    for (const EventId event : trace.gpu.ids()) {
        if (!inScope[event]) continue;
        const TimeRange range = trace.gpu.range(event);
        const OpGroup& group = profile.groups[profile.groupOf(event)];
        addWork(activity, group, 1, range.duration());

        DeviceSweep& device = devices[trace.deviceOf(event)];
        if (device.lastToEnd == kNone<EventId>) {
            device.firstStart = range.start;
            if (activity.firstEvent == kNone<EventId>) activity.firstEvent = event;
        } else if (range.start > device.all.end) {
            activity.gaps.push_back({{device.all.end, range.start}, device.lastToEnd, event});
        }
        if (range.end > device.all.end) device.lastToEnd = event;
        device.all.add(range);
        if (trace.gpu.kind[event] != GpuEventKind::Kernel) continue;
        device.kernels.add(range);
        if (group.kind != Kind::Communication) device.computeKernels.add(range);
    }
    if (activity.events == 0) return activity;

    for (const DeviceSweep& device : devices) {
        if (device.lastToEnd == kNone<EventId>) continue;
        activity.span += device.all.end - device.firstStart;
        activity.busy += device.all.length;
        activity.exposedCommunication += device.kernels.length - device.computeKernels.length;
        activity.exposedTransfers += device.all.length - device.kernels.length;
    }
    activity.idle = activity.span - activity.busy;
    if (devices.size() > 1) {
        std::ranges::stable_sort(activity.gaps, {}, [](const Gap& gap) { return gap.range.start; });
    }
    Nanos inLongGaps{};
    for (const Gap& gap : activity.gaps) {
        if (gap.range.duration() >= kLongGap) inLongGaps += gap.range.duration();
    }
    activity.verdict = verdictOf(activity, inLongGaps);
    return activity;
}

Activity statedActivity(const Profile& profile) {
    const StatedTotals& stated = profile.stated;
    Activity activity{.hasSpan = stated.span && stated.idle, .verdict = Verdict::Unknown};
    for (const PathId path : stated.paths.ids()) {
        const Tally& tally = stated.paths[path];
        addWork(activity, profile.groups[profile.paths[path].group], tally.events, tally.time);
    }
    if (!activity.hasSpan) return activity;
    activity.span = *stated.span;
    activity.idle = std::min(*stated.idle, activity.span);
    activity.busy = activity.span - activity.idle;
    activity.exposedCommunication =
        std::min(stated.exposedCommunication.value_or(Nanos{}), activity.busy);
    activity.exposedTransfers = std::min(stated.exposedTransfers.value_or(Nanos{}),
                                         activity.busy - activity.exposedCommunication);
    activity.verdict = verdictOf(activity, std::nullopt);
    return activity;
}

}  // namespace roofwalk
