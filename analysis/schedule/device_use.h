#pragma once

#include <algorithm>
#include <functional>

#include "analysis/profile/profile.h"

namespace roofwalk {

// A stretch in which one device ran nothing.
struct Gap {
    TimeRange range;
    EventId before{};  // the event whose end opened it
    EventId next{};    // the event whose start closed it
};

// A stretch in which one device only communicated, or only copied.
struct Exposure {
    TimeRange range;
    EventId event{};  // of those running, the last to end
};

// When one device did not compute, going by all of its events. Each list is in order, and nothing
// in them overlaps.
struct DeviceUse {
    TimeRange span;
    EventId firstEvent = kNone<EventId>;
    EventId lastEvent = kNone<EventId>;  // to end
    std::vector<Gap> gaps;
    std::vector<Exposure> exposedCommunication;  // a collective runs and no other kernel does
    std::vector<Exposure> exposedTransfers;      // only memcpys and memsets run
};

Table<DeviceId, DeviceUse> deviceUseOf(const Profile& profile);

// Those of some disjoint stretches, in order, that reach into `window`.
template <typename Stretch, typename RangeOf = std::identity>
std::span<const Stretch> stretchesIn(const std::vector<Stretch>& stretches, TimeRange window,
                                     RangeOf rangeOf = {}) {
    const auto first = std::ranges::partition_point(stretches, [&](const Stretch& stretch) {
        return std::invoke(rangeOf, stretch).end <= window.start;
    });
    const auto last = std::partition_point(first, stretches.end(), [&](const Stretch& stretch) {
        return std::invoke(rangeOf, stretch).start < window.end;
    });
    return {first, last};
}

Nanos timeIn(const std::vector<Exposure>& exposures, TimeRange window);

}  // namespace roofwalk
