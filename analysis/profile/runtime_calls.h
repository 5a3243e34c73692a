#pragma once

#include <vector>

#include "analysis/trace/trace.h"

namespace roofwalk {

// What a call into a GPU's runtime does, as far as analysis cares.
enum class RuntimeRole : std::uint8_t {
    Other,
    KernelLaunch,
    Memcpy,
    Memset,
    GraphLaunch,
    Synchronize,
    RecordEvent,
    MakeStreamWait,
    BeginCapture,
    EndCapture,
    Instantiate,
    Allocate,  // or free
    LoadModule,
};

// The role of every runtime call's name in a trace, worked out once per name.
class RuntimeRoles {
public:
    RuntimeRoles() = default;
    explicit RuntimeRoles(const Trace& trace);
    RuntimeRole operator[](StringId name) const { return m_roles[name]; }

private:
    Table<StringId, RuntimeRole> m_roles;
};

inline bool startsGpuWork(RuntimeRole role) {
    return role == RuntimeRole::KernelLaunch || role == RuntimeRole::Memcpy ||
           role == RuntimeRole::Memset || role == RuntimeRole::GraphLaunch;
}

// Whether the call returns only once the GPU has caught up.
bool blocksHost(RuntimeRole role, std::string_view name);

// A stretch in which a process recorded its launches into a graph, and so ran none of them.
struct CaptureWindow {
    StringId process{};
    TimeRange range;
};
std::vector<CaptureWindow> captureWindows(const Trace& trace, const RuntimeRoles& roles);

}  // namespace roofwalk
