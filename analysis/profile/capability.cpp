#include "analysis/profile/capability.h"

#include <iterator>

namespace roofwalk {
namespace {

// In the order of the enum.
constexpr std::string_view kCapabilityNouns[] = {"GPU work", "timestamps", "launch calls",
                                                 "ops",      "shapes",     "Python stacks",
                                                 "steps",    "GPU peaks",  "memory events"};

Prose recordWith(const Prose& option) {
    if (!option.empty()) return prose("Record with {}.", option);
    return prose("None are read from this profiler, but a twin can lend them (`--capture`).");
}

}  // namespace

std::string_view capabilityNoun(Capability capability) {
    return kCapabilityNouns[indexOf(capability)];
}

Prose howToGet(Capability capability, const Recorder& recorder) {
    switch (capability) {
    case Capability::GpuWork:
        return prose("If the job used a GPU, record with {}.", recorder.gpuWork);
    case Capability::Timestamps: return "Open the trace that it was made from.";
    case Capability::Launches: return recordWith(recorder.launches);
    case Capability::Ops:
        return prose("Record with {}, and attach the capture of any graph.", recorder.ops);
    case Capability::Shapes: return recordWith(recorder.shapes);
    case Capability::Stacks: return recordWith(recorder.stacks);
    case Capability::Steps: return recordWith(recorder.steps);
    case Capability::Memory:
        return recorder.memory.empty()
                   ? prose("They are read only from `torch.profiler`, with `profile_memory=True`.")
                   : recordWith(recorder.memory);
    case Capability::Peaks: break;
    }
    return prose("Name the GPU with `--gpu`.");
}

std::vector<Capability> Capabilities::lacking(Capabilities needs) const {
    std::vector<Capability> missing;
    for (std::size_t row = 0; row < std::size(kCapabilityNouns); ++row) {
        const auto capability = static_cast<Capability>(row);
        if (needs.has(capability) && !has(capability)) missing.push_back(capability);
    }
    return missing;
}

}  // namespace roofwalk
