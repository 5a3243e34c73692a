#include "analysis/profile/capability.h"

#include <iterator>

namespace roofwalk {
namespace {

struct CapabilityWords {
    std::string_view noun;
    std::string_view remedy;
};

// In the order of the enum.
constexpr CapabilityWords kCapabilityWords[] = {
    {"GPU work", "Add ProfilerActivity.CUDA to the profiler's activities."},
    {"timestamps", "Open the trace that it was made from."},
    {"launch calls", "Record with ProfilerActivity.CPU as well."},
    {"ops", "Record with ProfilerActivity.CPU, and attach the capture of any graph."},
    {"shapes", "Record with record_shapes=True."},
    {"Python stacks", "Record with with_stack=True."},
    {"steps", "Call step() on a profiler with a schedule, or give --step-count or --step-by."},
    {"GPU peaks", "Name the GPU with --gpu."},
};

}  // namespace

std::string_view capabilityNoun(Capability capability) {
    return kCapabilityWords[indexOf(capability)].noun;
}

std::string_view howToGet(Capability capability) {
    return kCapabilityWords[indexOf(capability)].remedy;
}

std::vector<Capability> Capabilities::lacking(Capabilities needs) const {
    std::vector<Capability> missing;
    for (std::size_t row = 0; row < std::size(kCapabilityWords); ++row) {
        const auto capability = static_cast<Capability>(row);
        if (needs.has(capability) && !has(capability)) missing.push_back(capability);
    }
    return missing;
}

}  // namespace roofwalk
