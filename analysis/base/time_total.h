#pragma once

#include <string>

#include "analysis/base/units.h"

namespace roofwalk {

// Adds up every duration of an input as it comes in. An input within the limit leaves so much room
// in 64 bits, which hold 292 years, that no later sum of its times needs a check of its own.
class TimeTotal {
public:
    static constexpr std::chrono::years kLimit{10};

    // Takes any duration of 0 or more.
    void add(Nanos duration) { m_sum += std::min(duration, kBeyond - m_sum); }
    bool isTooLong() const { return m_sum == kBeyond; }

    // Why such an input is refused, as the end of a sentence that names it.
    static std::string refusal() {
        return "its times add up to more than the limit of " + std::to_string(kLimit.count()) +
               " years, so they are damaged or in the wrong unit";
    }

private:
    static constexpr Nanos kBeyond = Nanos{kLimit} + Nanos{1};
    Nanos m_sum{};
};

}  // namespace roofwalk
