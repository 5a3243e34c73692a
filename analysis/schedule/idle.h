#pragma once

#include "analysis/schedule/device_use.h"
#include "analysis/schedule/host_spans.h"
#include "analysis/schedule/idle_cause.h"

namespace roofwalk {

// A part of a gap that has one cause.
struct IdleSlice {
    TimeRange range;
    EventId next{};  // the event that closes the gap; the last event, for idle time after that
    IdleCause cause = IdleCause::Queued;
    std::uint32_t sync =
        0;  // for IdleCause::Sync: the runtime call that waited, on that event's thread
};

// Gives every idle nanosecond one cause.
class IdleJudge {
public:
    IdleJudge(const Profile& profile, const Table<DeviceId, DeviceUse>& devices);

    // Appends the gap's slices, in order. Either of its events is kNone where it lies before or
    // after all of a device's work.
    void split(const Gap& gap, std::vector<IdleSlice>& slices) const;

private:
    const Profile& m_profile;
    Table<ThreadId, HostSpans> m_host;
    Table<ThreadId, Ranges> m_warmUp;
    Ranges m_profiler;
};

}  // namespace roofwalk
