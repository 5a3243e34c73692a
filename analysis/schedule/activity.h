#pragma once

#include "analysis/schedule/device_use.h"

namespace roofwalk {

enum class Verdict : std::uint8_t {
    GpuBound,
    CommunicationBound,
    LaunchBound,
    HostBound,
    NoGpuWork,
    Unknown,  // a bundle that does not state enough
};
std::string_view verdictKey(Verdict verdict);    // "gpu-bound"
std::string_view verdictLabel(Verdict verdict);  // "GPU-bound"

// Gaps this long are the host doing something else; shorter ones are launch overhead.
constexpr Nanos kLongGap = std::chrono::milliseconds(1);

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

    EventId firstEvent = kNone<EventId>;
    std::vector<Gap> gaps;  // by start; none for a bundle
    Verdict verdict = Verdict::NoGpuWork;

    // With the two exposed times and idle, this adds up to the span.
    Nanos computing() const { return busy - exposedCommunication - exposedTransfers; }
};

// The work is that of `calls`, and each device's span runs from its first to its last. Idle time
// and overlap in that span come from every event, whichever call it belongs to.
Activity activityOf(const Profile& profile, std::span<const CallId> calls);
Activity statedActivity(const Profile& profile);

}  // namespace roofwalk
