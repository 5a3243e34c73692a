#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace roofwalk {

constexpr double kGiga = 1e9;
constexpr double kTera = 1e12;

using Nanos = std::chrono::nanoseconds;
using Bytes = std::int64_t;  // of memory that is allocated; estimates of traffic are doubles

// Half open: [start, end).
struct TimeRange {
    Nanos start{};
    Nanos end{};

    Nanos duration() const { return end - start; }
    bool contains(Nanos time) const { return start <= time && time < end; }
    bool operator==(const TimeRange&) const = default;
};

inline Nanos overlap(TimeRange a, TimeRange b) {
    return std::max(Nanos{}, std::min(a.end, b.end) - std::max(a.start, b.start));
}

// They must overlap.
inline TimeRange clipped(TimeRange a, TimeRange b) {
    return {std::max(a.start, b.start), std::min(a.end, b.end)};
}

inline TimeRange hull(TimeRange a, TimeRange b) {
    return {std::min(a.start, b.start), std::max(a.end, b.end)};
}

inline double toSeconds(Nanos time) {
    return static_cast<double>(time.count()) / 1e9;
}

inline double toMicros(Nanos time) {
    return static_cast<double>(time.count()) / 1e3;
}

// Saturates at about 30 years, so that an absurd shape cannot overflow a time.
inline Nanos fromSeconds(double seconds) {
    return Nanos{std::llround(std::clamp(seconds, -1e9, 1e9) * 1e9)};
}

inline Nanos scaled(Nanos time, double factor) {
    return fromSeconds(toSeconds(time) * factor);
}

// 0 when there is no whole.
inline double share(Nanos part, Nanos whole) {
    if (whole <= Nanos{}) return 0;
    return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

inline double share(Bytes part, Bytes whole) {
    return whole <= 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace roofwalk
