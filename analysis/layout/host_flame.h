#pragma once

#include "analysis/layout/flame.h"
#include "analysis/profile/host_run.h"

// Where the host's time goes: its stacks of frames, annotations, ops and runtime calls, merged.
namespace roofwalk {

enum class HostScope : std::uint8_t {
    // All the time that threads which run ops or launch work spend inside a recorded span.
    WholeRun,
    // For each moment in which a GPU waits for the host, the thread that makes the next launch.
    GpuIdle,
};

enum class HostRole : std::uint8_t {
    Own,
    Module,
    Plumbing,
    Annotation,
    Op,
    Runtime,
    Sync,
    Allocator,
    Unrecorded,  // the thread is in no span
    Heading,     // the root, or one of several threads
};
std::string_view hostRoleLabel(HostRole role);  // "Waiting for the GPU"

// All calls of one name. A module's instances are one, under their class.
struct HostFunction {
    HostRole role = HostRole::Heading;
    std::string name;
    Nanos self{};                     // outside all that it calls
    Nanos total{};                    // where it calls itself, that time counts once
    std::int64_t calls = 0;           // that reach into the time counted
    std::optional<HostSpan> longest;  // of those, the one with the most of it
};

enum class FunctionId : std::uint32_t {};  // HostFlame::functions

struct HostFlame {
    HostScope scope = HostScope::WholeRun;
    FlameLayout layout;
    Table<NodeId, FunctionId> functionOf;
    Table<NodeId, Nanos> self;
    Table<FunctionId, HostFunction> functions;
    std::vector<FunctionId> bySelfTime;  // longest first; without the headings
    // What is launched in the time counted, and from where. No pair repeats.
    std::vector<std::pair<NodeId, PathId>> launches;
    Nanos notWaitingForHost{};  // idle time that is left out: the launch was made, or is unknown

    Nanos total() const { return layout.end[kRootNode]; }
    const HostFunction& functionAt(NodeId node) const { return functions[functionOf[node]]; }
};

// Of the breakdown's window. Its filters choose GPU work, and so do not apply.
HostFlame hostFlameOf(const Breakdown& breakdown, HostScope scope, const Job& job = {});

}  // namespace roofwalk
