#include "analysis/schedule/idle_cause.h"

namespace roofwalk {
namespace {

struct CauseWords {
    std::string_view key;
    std::string_view label;
    std::string_view explanation;
};

// In the order of the enum.
constexpr CauseWords kCauseWords[] = {
    {"queued", "Queued",
     "The next work was launched in time, or its launch was not recorded. The GPU waits for "
     "another stream, for work that the trace lacks, or between two kernels."},
    {"profiler", "Profiler", "The profiler itself holds up the host."},
    {"warm_up", "Warm-up",
     "The host compiles, tunes, loads a module or uses a kernel for the first time."},
    {"allocator", "Allocator", "The host is in the runtime's malloc or free."},
    {"unrecorded", "Unrecorded work",
     "The host waits for the GPU, which runs work that the trace lacks."},
    {"data", "Data loading", "The host is in a data loader."},
    {"sync", "After a sync", "The host has just waited for the GPU, so nothing was queued."},
    {"launch", "Launching", "The host launches work more slowly than the GPU runs it."},
    {"host", "Host code", "The host runs other code for a millisecond or more."},
};

}  // namespace

std::string_view idleCauseKey(IdleCause cause) {
    return kCauseWords[indexOf(cause)].key;
}

std::string_view idleCauseLabel(IdleCause cause) {
    return kCauseWords[indexOf(cause)].label;
}

std::string_view idleCauseExplanation(IdleCause cause) {
    return kCauseWords[indexOf(cause)].explanation;
}

std::string_view setAsideName(const IdleTimes& idle) {
    const Nanos most =
        std::max({idle[IdleCause::WarmUp], idle[IdleCause::Profiler], idle[IdleCause::Unrecorded]});
    if (most == idle[IdleCause::WarmUp]) return "warm-up";
    return most == idle[IdleCause::Profiler] ? "the profiler's own work"
                                             : "a wait for work that the trace lacks";
}

IdleTimes& IdleTimes::operator+=(const IdleTimes& more) {
    for (const IdleCause cause : kIdleCauses) (*this)[cause] += more[cause];
    return *this;
}

}  // namespace roofwalk
