#include "analysis/schedule/verdict.h"

namespace roofwalk {

TimeSplit& TimeSplit::operator+=(const TimeSplit& more) {
    whole += more.whole;
    exposedCommunication += more.exposedCommunication;
    exposedTransfers += more.exposedTransfers;
    idle += more.idle;
    return *this;
}

std::string_view verdictKey(Verdict verdict) {
    constexpr std::array<std::string_view, 6> kKeys{
        "gpu-bound", "communication-bound", "launch-bound", "host-bound", "no-gpu-work", "unknown"};
    return kKeys[indexOf(verdict)];
}

std::string_view verdictLabel(Verdict verdict) {
    constexpr std::array<std::string_view, 6> kLabels{"GPU-bound",    "Communication-bound",
                                                      "Launch-bound", "Host-bound",
                                                      "No GPU work",  "No verdict"};
    return kLabels[indexOf(verdict)];
}

std::string_view verdictInSentence(Verdict verdict) {
    return verdict == Verdict::GpuBound ? verdictLabel(verdict) : verdictKey(verdict);
}

Verdict verdictOf(const TimeSplit& split, bool knowsCauses) {
    if (split.onlyTransfers()) return Verdict::Unknown;
    const IdleTimes& idle = split.idle;
    const Nanos waiting = knowsCauses ? idle.onLaunches() + idle.onHost() : idle.total();
    const Nanos communication = split.exposedCommunication;
    if (share(communication, split.judged()) >= kVerdictShare && communication > waiting)
        return Verdict::CommunicationBound;
    if (share(waiting, split.judged()) < kVerdictShare) return Verdict::GpuBound;
    if (!knowsCauses) return Verdict::Unknown;
    return idle.onHost() > idle.onLaunches() ? Verdict::HostBound : Verdict::LaunchBound;
}

bool couldBeProfilersDoing(const TimeSplit& split) {
    const Nanos waiting = split.idle.onLaunches() + split.idle.onHost();
    if (share(waiting, split.judged()) < kVerdictShare) return false;
    const Nanos unprofiled = scaled(split.judged(), 1 / kProfilingSlowdown);
    return share(waiting - (split.judged() - unprofiled), unprofiled) < kVerdictShare;
}

}  // namespace roofwalk
