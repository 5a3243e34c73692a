#pragma once

#include "analysis/schedule/idle_cause.h"

namespace roofwalk {

// Where one device's time went in some stretch, or that of several summed.
struct TimeSplit {
    Nanos whole{};
    Nanos exposedCommunication{};
    Nanos exposedTransfers{};
    IdleTimes idle;

    Nanos computing() const {
        return whole - exposedCommunication - exposedTransfers - idle.total();
    }
    bool onlyTransfers() const {
        return exposedTransfers > Nanos{} && exposedTransfers + idle.total() == whole;
    }
    // What the verdict's shares are of.
    Nanos judged() const { return whole - idle.setAside(); }
    TimeSplit& operator+=(const TimeSplit& more);
};

enum class Verdict : std::uint8_t {
    GpuBound,
    CommunicationBound,
    LaunchBound,
    HostBound,
    NoGpuWork,
    Unknown,  // the GPU often waits, and the input cannot tell for what; or it only copies
};
std::string_view verdictKey(Verdict verdict);         // "gpu-bound"
std::string_view verdictLabel(Verdict verdict);       // "GPU-bound"
std::string_view verdictInSentence(Verdict verdict);  // "GPU-bound", "host-bound"

// The share of a step from which waiting decides the verdict.
constexpr double kVerdictShare = 0.3;
// Profiling made host-bound steps up to this many times as long, in three logged runs.
constexpr double kProfilingSlowdown = 1.6;

// Without `knowsCauses`, any of the idle time may be the host's.
Verdict verdictOf(const TimeSplit& split, bool knowsCauses);

// Whether a step that waits for the host might not, were it not being profiled.
bool couldBeProfilersDoing(const TimeSplit& split);

}  // namespace roofwalk
