#include "analysis/schedule/activity.h"

#include <algorithm>

namespace roofwalk {
namespace {

// The share of the span from which waiting decides the verdict.
constexpr double kVerdictShare = 0.3;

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

void addSpan(Activity& activity, const DeviceUse& device, TimeRange span) {
    activity.span += span.duration();
    activity.exposedCommunication += timeIn(device.exposedCommunication, span);
    activity.exposedTransfers += timeIn(device.exposedTransfers, span);
    for (const Gap& gap : stretchesIn(device.gaps, span, &Gap::range)) {
        activity.gaps.push_back(gap);
        activity.idle += gap.range.duration();
    }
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

Activity activityOf(const Profile& profile, std::span<const CallId> calls) {
    const Trace& trace = profile.trace;
    Activity activity;
    Table<DeviceId, std::optional<TimeRange>> spans(trace.devices.size());
    for (const CallId call : calls) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        for (const EventId event : profile.eventsOf(call)) {
            const TimeRange range = trace.gpu.range(event);
            addWork(activity, group, 1, range.duration());
            activity.firstEvent = std::min(activity.firstEvent, event);
            std::optional<TimeRange>& span = spans[trace.deviceOf(event)];
            span = hull(span.value_or(range), range);
        }
    }
    if (activity.events == 0) return activity;

    const Table<DeviceId, DeviceUse> devices = deviceUseOf(profile);
    for (const DeviceId device : devices.ids()) {
        if (spans[device]) addSpan(activity, devices[device], *spans[device]);
    }
    activity.busy = activity.span - activity.idle;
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
