#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "analysis/base/ids.h"
#include "analysis/trace/recorder.h"

namespace roofwalk {

// Something that a run may or may not hold. Code asks for these, never for the kind of file.
enum class Capability : std::uint8_t {
    GpuWork,     // without it, every op is a call with no events, and CPU time is what there is
    Timestamps,  // without them there are no events, calls or steps, only totals
    Launches,
    Ops,
    Shapes,  // or costs that were worked out from them
    Stacks,  // of Python frames
    Steps,
    Peaks,   // of the GPU
    Memory,  // events: a GPU's, or the host's if there is no GPU work
};

std::string_view capabilityNoun(Capability capability);  // "shapes"
// A sentence, with the options of the profiler that recorded the run.
Prose howToGet(Capability capability, const Recorder& recorder);

class Capabilities {
public:
    constexpr Capabilities() = default;
    constexpr Capabilities(std::initializer_list<Capability> all) {
        for (const Capability capability : all) set(capability, true);
    }

    constexpr bool has(Capability capability) const { return (m_bits & bit(capability)) != 0; }
    constexpr void set(Capability capability, bool isThere) {
        m_bits = isThere ? m_bits | bit(capability) : m_bits & ~bit(capability);
    }
    // Those of `needs` that are not here, the most basic first.
    std::vector<Capability> lacking(Capabilities needs) const;

    bool operator==(const Capabilities&) const = default;

private:
    static constexpr unsigned bit(Capability capability) { return 1U << indexOf(capability); }

    unsigned m_bits = 0;
};

}  // namespace roofwalk
