#include "analysis/schedule/activity.h"

#include <algorithm>

namespace roofwalk {
namespace {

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
    for (const Gap& gap : stretchesIn(device.gaps, span, &Gap::range))
        activity.idle += gap.range.duration();
}

}  // namespace

Activity activityOf(const Profile& profile, const Table<DeviceId, DeviceUse>& devices,
                    std::span<const CallId> calls) {
    const Trace& trace = profile.trace;
    Activity activity;
    auto& spans = activity.spans;
    spans.resize(trace.devices.size());
    for (const CallId call : calls) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        for (const EventId event : profile.eventsOf(call)) {
            const TimeRange range = trace.gpu.range(event);
            addWork(activity, group, 1, range.duration());
            std::optional<TimeRange>& span = spans[trace.deviceOf(event)];
            span = hull(span.value_or(range), range);
        }
    }
    for (const DeviceId device : devices.ids()) {
        if (spans[device]) addSpan(activity, devices[device], *spans[device]);
    }
    activity.busy = activity.span - activity.idle;
    return activity;
}

Activity statedActivity(const Profile& profile) {
    const StatedTotals& stated = profile.stated;
    Activity activity{.hasSpan = stated.span && stated.idle};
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
    return activity;
}

}  // namespace roofwalk
