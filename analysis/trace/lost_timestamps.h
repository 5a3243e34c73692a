#pragma once

#include "analysis/base/job.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// Stands for a stamp that is too large to hold. Every stamp that is read is nearer to 0.
constexpr Nanos kLostStamp{-4'100'000'000'000'000'000};

// When the driver loses a timestamp, the GPU event lands at 0 or at some wild time, and would
// stretch the span by years. Its duration is still good, so this moves it to where it can have
// run, with a warning. The events may be in any order; their durations must fit a TimeTotal.
void placeLostTimestamps(Trace& trace, const Job& job);

// For each device, the first start to the last end of its events.
Table<DeviceId, TimeRange> deviceSpans(const Trace& trace);

}  // namespace roofwalk
