#pragma once

#include <map>

#include "analysis/schedule/whatif/step_model.h"

// The chain of work and waiting that decides how long a step takes. Nothing off it can shorten it.
namespace roofwalk {

enum class PathKind : std::uint8_t { Compute, Communication, Transfer, Host, Latency };
std::string_view pathKindKey(PathKind kind);  // "compute"

struct CriticalPath {
    struct Part {
        PathKind kind = PathKind::Compute;
        std::string name;  // an op, a runtime call, or what the host was doing
        Nanos time{};
    };
    struct HostStretch {
        ThreadId thread{};
        TimeRange range;
    };

    // In a typical step.
    std::vector<Part> parts;  // longest first; they add up to StepModel::step
    std::map<GroupId, Nanos> groups;

    // As recorded, in all the steps that are replayed. The trace's other steps have no path.
    std::vector<TimeRange> windows;
    std::vector<EventId> events;    // sorted
    std::vector<HostStretch> host;  // in order
};

// Empty if the model is withheld.
CriticalPath criticalPathOf(const StepModel& model);

}  // namespace roofwalk
