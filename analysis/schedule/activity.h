#pragma once

#include "analysis/schedule/device_use.h"

namespace roofwalk {

// When the GPUs worked and waited. With several devices each figure is a sum over them.
struct Activity {
    std::int64_t events = 0;
    Nanos time{};         // the sum of durations
    Nanos computeTime{};  // less communication and transfers
    Nanos noLaunch{};     // whose launch call is not in the trace

    // Unknown, and 0, for a bundle that does not state them.
    bool hasSpan = true;
    Nanos span{};
    Nanos busy{};
    Nanos idle{};
    Nanos exposedCommunication{};  // a collective runs and no other kernel does
    Nanos exposedTransfers{};      // only memcpys and memsets run

    Table<DeviceId, std::optional<TimeRange>> spans;

    // With the two exposed times and idle, this adds up to the span.
    Nanos computing() const { return busy - exposedCommunication - exposedTransfers; }
};

// The work is that of `calls`, and each device's span runs from its first to its last. Idle time
// and overlap in that span come from every event, whichever call it belongs to.
Activity activityOf(const Profile& profile, const Table<DeviceId, DeviceUse>& devices,
                    std::span<const CallId> calls);
Activity statedActivity(const Profile& profile);

}  // namespace roofwalk
