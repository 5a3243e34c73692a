#include "analysis/profile/captured_launches.h"

#include <algorithm>

#include "analysis/profile/host_context.h"
#include "analysis/profile/runtime_calls.h"

namespace roofwalk {
namespace {

// Copies strings, facts and stacks from the capture into the profile, each frame once.
class CaptureImporter {
public:
    CaptureImporter(const Trace& capture, const Stacks& stacks, Profile& profile)
        : m_capture(capture),
          m_stacks(stacks),
          m_profile(profile),
          m_copies(stacks.size(), kNone<StackId>) {}

    LaunchContext copy(LaunchContext context) {
        for (StringId* id : {&context.launchName, &context.opName, &context.annotationName})
            *id = copy(*id);
        context.launchFacts = copy(context.launchFacts);
        context.opFacts = copy(context.opFacts);
        context.annotationFacts = copy(context.annotationFacts);
        context.stack = copy(context.stack);
        return context;
    }

private:
    StringId copy(StringId id) { return m_profile.trace.strings.intern(m_capture.strings[id]); }
    OpFactsId copy(OpFactsId id) {
        return m_opFacts.get([&] { return m_profile.trace.opFacts.add(m_capture.opFacts[id]); },
                             id);
    }
    LaunchFactsId copy(LaunchFactsId id) {
        return m_launchFacts.get(
            [&] { return m_profile.trace.launchFacts.add(m_capture.launchFacts[id]); }, id);
    }

    StackId copy(StackId stack) {
        std::vector<StackId> uncopied;
        for (; stack != kNone<StackId> && m_copies[stack] == kNone<StackId>;
             stack = m_stacks[stack].parent) {
            uncopied.push_back(stack);
        }
        StackId copied = stack == kNone<StackId> ? stack : m_copies[stack];
        for (; !uncopied.empty(); uncopied.pop_back()) {
            const StackNode& node = m_stacks[uncopied.back()];
            copied = m_profile.stacks.child(copied, copy(node.name), node.kind);
            m_copies[uncopied.back()] = copied;
        }
        return copied;
    }

    const Trace& m_capture;
    const Stacks& m_stacks;
    Profile& m_profile;
    Table<StackId, StackId> m_copies;
    Memo<1, OpFactsId> m_opFacts;
    Memo<1, LaunchFactsId> m_launchFacts;
};

// ROCm names the kernel on its launch call, and Inductor on its op.
std::string launchedKernel(const Profile& profile, const LaunchContext& context) {
    const std::string& named = profile.trace.launchFacts[context.launchFacts].kernel;
    if (!named.empty()) return named;
    const std::string_view op = profile.text(context.opName);
    return std::string(op.starts_with("triton_") ? op : "");
}

std::optional<GpuEventKind> kindLaunchedBy(RuntimeRole role) {
    if (role == RuntimeRole::KernelLaunch) return GpuEventKind::Kernel;
    if (role == RuntimeRole::Memcpy) return GpuEventKind::Memcpy;
    if (role == RuntimeRole::Memset) return GpuEventKind::Memset;
    return std::nullopt;
}

// A launch whose strings and stack are still the capture's.
struct TimedLaunch {
    std::pair<StringId, Nanos> processAndStart;
    CapturedLaunch launch;
};

// By process and then time, over all threads: a captured backward pass launches from its own.
std::vector<TimedLaunch> launchesOf(const Trace& capture, const RuntimeRoles& roles,
                                    Stacks& stacks) {
    std::vector<TimedLaunch> launches;
    std::uint32_t opsBefore = 0;
    for (const Thread& thread : capture.threads) {
        StackWalker walker(thread, capture.strings, stacks);
        const RuntimeCalls& calls = thread.runtime;
        for (std::size_t row = 0; row < calls.size(); ++row) {
            const auto kind = kindLaunchedBy(roles[calls.name[row]]);
            if (!kind) continue;
            const Surroundings here = walker.ofCall(row);
            LaunchContext context = contextOf(thread, here);
            context.launchName = calls.name[row];
            context.launchFacts = calls.facts[row];
            const std::uint32_t run =
                here.op == kNone<std::uint32_t> ? here.op : opsBefore + here.op;
            launches.push_back({{thread.process, calls.start[row]}, {context, run, *kind}});
        }
        opsBefore += static_cast<std::uint32_t>(thread.ops.size());
    }
    std::ranges::stable_sort(launches, {}, &TimedLaunch::processAndStart);
    return launches;
}

}  // namespace

std::vector<CapturedGraph> graphsCapturedIn(const Trace& capture, Profile& profile) {
    const RuntimeRoles roles(capture);
    Stacks stacks;
    const std::vector<TimedLaunch> launches = launchesOf(capture, roles, stacks);
    CaptureImporter importer(capture, stacks, profile);
    std::vector<CapturedGraph> graphs;
    for (const CaptureWindow& window : captureWindows(capture, roles)) {
        const auto firstFrom = [&](Nanos time) {
            return std::ranges::lower_bound(launches, std::pair(window.process, time), {},
                                            &TimedLaunch::processAndStart);
        };
        CapturedGraph graph;
        for (auto at = firstFrom(window.range.start), end = firstFrom(window.range.end); at < end;
             ++at) {
            CapturedLaunch& launch = graph.emplace_back(at->launch);
            launch.context = importer.copy(launch.context);
            launch.kernel = launchedKernel(profile, launch.context);
        }
        if (!graph.empty()) graphs.push_back(std::move(graph));
    }
    return graphs;
}

}  // namespace roofwalk
