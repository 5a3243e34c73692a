#include "analysis/profile/runtime_calls.h"

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

RuntimeRole roleOfCall(std::string_view name) {
    if (contains(name, "GraphLaunch")) return RuntimeRole::GraphLaunch;
    if (contains(name, "GraphInstantiate")) return RuntimeRole::Instantiate;
    if (contains(name, "Graph")) return RuntimeRole::Other;  // cudaGraphAddMemcpyNode runs nothing
    if (contains(name, "Launch") && contains(name, "Kernel")) return RuntimeRole::KernelLaunch;
    if (contains(name, "submit_for_execution")) return RuntimeRole::KernelLaunch;  // MTIA's
    if (contains(name, "Memcpy")) return RuntimeRole::Memcpy;
    if (containsAny(name, {"Memset", "USMFill"})) return RuntimeRole::Memset;
    if (containsAny(name, {"Synchronize", "urQueueFinish", "urEventWait"}))
        return RuntimeRole::Synchronize;
    if (contains(name, "EventRecord")) return RuntimeRole::RecordEvent;
    if (contains(name, "StreamWaitEvent")) return RuntimeRole::MakeStreamWait;
    if (contains(name, "BeginCapture")) return RuntimeRole::BeginCapture;
    if (contains(name, "EndCapture")) return RuntimeRole::EndCapture;
    if (containsAny(name, {"Malloc", "Free", "HostAlloc", "MemAlloc", "MemCreate", "MemRelease",
                           "MemMap", "MemUnmap", "MemSetAccess"}))
        return RuntimeRole::Allocate;
    if (containsAny(name, {"ModuleLoad", "LibraryLoad"})) return RuntimeRole::LoadModule;
    return RuntimeRole::Other;
}

}  // namespace

RuntimeRoles::RuntimeRoles(const Trace& trace) : m_roles(trace.strings.size(), RuntimeRole::Other) {
    Table<StringId, bool> seen(trace.strings.size());
    for (const Thread& thread : trace.threads) {
        for (const StringId name : thread.runtime.name) {
            if (!seen[name]) m_roles[name] = roleOfCall(trace.strings[name]);
            seen[name] = true;
        }
    }
}

bool blocksHost(RuntimeRole role, std::string_view name) {
    return role == RuntimeRole::Synchronize ||
           (role == RuntimeRole::Memcpy && !containsAny(name, {"Async", "Enqueue"}));
}

std::vector<CaptureWindow> captureWindows(const Trace& trace, const RuntimeRoles& roles) {
    std::vector<CaptureWindow> windows;
    for (const Thread& thread : trace.threads) {
        std::optional<Nanos> begun;
        for (std::size_t row = 0; row < thread.runtime.size(); ++row) {
            const RuntimeRole role = roles[thread.runtime.name[row]];
            if (role == RuntimeRole::BeginCapture) begun = thread.runtime.start[row];
            if (role == RuntimeRole::EndCapture && begun) {
                windows.push_back({thread.process, {*begun, thread.runtime.end[row]}});
                begun.reset();
            }
        }
    }
    return windows;
}

}  // namespace roofwalk
