#pragma once

#include <optional>
#include <string_view>

#include "analysis/base/units.h"

namespace roofwalk {

// What parseMicros() gives, with Nanos::min() for nothing.
Nanos microsOrLeast(std::string_view token);

// Decimal microseconds, exactly: a double cannot hold an epoch time to the nanosecond.
// Nothing for other text, and beyond ±126 years.
inline std::optional<Nanos> parseMicros(std::string_view token) {
    // GCC returns an optional through memory, which stalls for longer than the parsing takes.
    const Nanos time = microsOrLeast(token);
    return time == Nanos::min() ? std::nullopt : std::optional(time);
}

}  // namespace roofwalk
