#pragma once

#include "analysis/classify/rules.h"
#include "analysis/profile/captured_launches.h"

namespace roofwalk {

enum class TwinFit : std::uint8_t {
    Unknown,    // the twin has no such kernel, or cannot say which of its ops this is
    OtherSize,  // the twin ran the kernel, or those around it, on other sizes
    Unchecked,  // it matches, but only names and times could be compared
    Same,
};

// What a twin lends to one GPU event.
struct TwinMatch {
    TwinFit fit = TwinFit::Unknown;
    const CapturedLaunch* launch = nullptr;    // unless the fit is one of the first two
    std::uint32_t run = kNone<std::uint32_t>;  // the same for the events of one run of an op
    std::uint32_t runLength = 1;               // how many those are
};

// One for each of `events`. A kernel matches one of the twin's with its name and size, about its
// time, and the same kernels around it, and only if all such have one op and the same arguments.
std::vector<TwinMatch> alignWithTwin(std::span<const RanEvent> events,
                                     std::span<const TwinEvent> twin, const StringPool& strings,
                                     const Rules& rules, const Job& job);

}  // namespace roofwalk
