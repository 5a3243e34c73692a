#pragma once

#include <array>
#include <numeric>
#include <string_view>

#include "analysis/base/ids.h"
#include "analysis/base/units.h"

namespace roofwalk {

// Why a GPU is idle. Where several hold, the first counts.
enum class IdleCause : std::uint8_t {
    Queued,
    Profiler,
    WarmUp,
    Allocator,
    Unrecorded,
    Data,
    Sync,
    Launch,
    Host,
};
inline constexpr std::array kIdleCauses{
    IdleCause::Queued,    IdleCause::Profiler,   IdleCause::WarmUp,
    IdleCause::Allocator, IdleCause::Unrecorded, IdleCause::Data,
    IdleCause::Sync,      IdleCause::Launch,     IdleCause::Host};

std::string_view idleCauseKey(IdleCause cause);          // "warm_up", as in JSON
std::string_view idleCauseLabel(IdleCause cause);        // "Warm-up"
std::string_view idleCauseExplanation(IdleCause cause);  // a sentence

// Idle time this long is the host doing something else; shorter is launch overhead.
constexpr Nanos kLongGap = std::chrono::milliseconds(1);

class IdleTimes {
public:
    Nanos& operator[](IdleCause cause) { return m_times[indexOf(cause)]; }
    Nanos operator[](IdleCause cause) const { return m_times[indexOf(cause)]; }
    IdleTimes& operator+=(const IdleTimes& more);
    bool operator==(const IdleTimes&) const = default;

    Nanos total() const { return std::reduce(m_times.begin(), m_times.end()); }
    Nanos onLaunches() const { return (*this)[IdleCause::Launch] + (*this)[IdleCause::Sync]; }
    Nanos onHost() const {
        return (*this)[IdleCause::Host] + (*this)[IdleCause::Data] + (*this)[IdleCause::Allocator];
    }
    // What a steady run would not have, or the trace cannot judge.
    Nanos setAside() const {
        return (*this)[IdleCause::WarmUp] + (*this)[IdleCause::Profiler] +
               (*this)[IdleCause::Unrecorded];
    }

private:
    std::array<Nanos, kIdleCauses.size()> m_times{};
};

// The largest part of what is set aside, for use in a sentence: "warm-up".
std::string_view setAsideName(const IdleTimes& idle);

}  // namespace roofwalk
