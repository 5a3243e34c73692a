#include "analysis/profile/captured_launches.h"

#include <algorithm>

#include "analysis/base/sort_runs.h"
#include "analysis/profile/forward_ops.h"
#include "analysis/profile/group_key.h"
#include "analysis/profile/host_context.h"
#include "analysis/profile/launch_links.h"
#include "analysis/profile/runtime_calls.h"
#include "analysis/profile/serving_marks.h"
#include "analysis/profile/traced_gpu.h"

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
        for (StringId* id :
             {&context.launchName, &context.opName, &context.annotationName, &context.forwardName})
            *id = copy(*id);
        context.launchFacts = copy(context.launchFacts);
        context.opFacts = copy(context.opFacts);
        context.annotationFacts = copy(context.annotationFacts);
        context.stack = copy(context.stack);
        context.forwardFacts = copy(context.forwardFacts);
        context.forwardStack = copy(context.forwardStack);
        context.isBorrowed = true;
        return context;
    }

    StringId copy(StringId id) {
        return m_strings.get([&] { return m_profile.trace.strings.intern(m_capture.strings[id]); },
                             id);
    }

private:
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
    Memo<1, StringId> m_strings;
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
    std::pair<ThreadId, std::uint32_t> threadAndRow;
    CapturedLaunch launch;
};

// Thread by thread. `runs` counts the runs of ops so far, over all traces.
std::vector<TimedLaunch> launchesOf(const Trace& capture, const RuntimeRoles& roles, Stacks& stacks,
                                    std::uint32_t& runs, const Job& job) {
    const ForwardOps forwardOps(capture, stacks, job);
    std::vector<TimedLaunch> launches;
    for (const ThreadId id : capture.threads.ids()) {
        const Thread& thread = capture.threads[id];
        StackWalker walker(thread, capture.strings, stacks);
        const RuntimeCalls& calls = thread.runtime;
        for (std::uint32_t row = 0; row < calls.size(); ++row) {
            const auto kind = kindLaunchedBy(roles[calls.name[row]]);
            if (!kind) continue;
            job.checkStop();
            const Surroundings here = walker.ofCall(row);
            LaunchContext context = contextOf(thread, here, forwardOps);
            context.launchName = calls.name[row];
            context.launchFacts = calls.facts[row];
            const std::uint32_t run = here.op == kNone<std::uint32_t> ? here.op : runs + here.op;
            launches.push_back(
                {{thread.process, calls.start[row]}, {id, row}, {context, run, *kind}});
        }
        runs += static_cast<std::uint32_t>(thread.ops.size());
    }
    return launches;
}

std::string workText(const Profile& profile, const LaunchContext& context) {
    const OpFacts& facts = profile.trace.opFacts[context.opFacts];
    OpGroup group{.name = std::string(profile.text(context.opName)), .args = facts.inputs};
    if (!facts.collective.name.empty())
        group.collective = Collective{.name = facts.collective.name};
    return groupKey(group);
}

std::uint32_t sizeHashOf(const Kernel& kernel) {
    if (!kernel.launch && !kernel.bytes) return 0;
    std::uint64_t hash = static_cast<std::uint64_t>(kernel.bytes.value_or(0));
    if (kernel.launch) {
        for (const Extents& extents : {kernel.launch->grid, kernel.launch->block}) {
            for (const std::int64_t extent : extents)
                hash = mixHash(hash, static_cast<std::uint64_t>(extent));
        }
    }
    return static_cast<std::uint32_t>(mixHash(hash, 0)) | 1U;
}

std::vector<EventId> eventsByDeviceAndLaunch(const Trace& trace,
                                             const Table<EventId, EventLinks>& links,
                                             const Job& job) {
    const auto isLaunched = [](const EventLinks& link) { return link.thread != kNone<ThreadId>; };
    const bool hasLaunches = std::ranges::any_of(links, isLaunched);
    std::vector<EventId> events;
    for (const EventId event : links.ids()) {
        if (isLaunched(links[event]) == hasLaunches) events.push_back(event);
    }
    const auto placeOf = [&](EventId event) {
        const EventLinks& link = links[event];
        return std::pair(
            trace.deviceOf(event),
            hasLaunches ? trace.threads[link.thread].runtime.start[link.launch] : Nanos{});
    };
    sortRuns(
        events, [&](EventId a, EventId b) { return placeOf(a) < placeOf(b); }, job);
    return events;
}

}  // namespace

std::vector<RanEvent> ranEventsOf(const Trace& trace, const Table<EventId, EventLinks>& links,
                                  const Job& job) {
    const ServingPasses passes(trace);
    const Vendor vendor = gpuOf(trace).vendor;
    const KernelName anyName;
    Memo<4, std::uint32_t> sizes;
    std::vector<RanEvent> all;
    for (const EventId event : eventsByDeviceAndLaunch(trace, links, job)) {
        RanEvent ran{.event = event,
                     .name = trace.gpu.name[event],
                     .kind = trace.gpu.kind[event],
                     .time = trace.gpu.duration(event)};
        StringId call{};
        LaunchFactsId onLaunch{};
        if (const EventLinks& link = links[event]; link.thread != kNone<ThreadId>) {
            const Thread& thread = trace.threads[link.thread];
            call = thread.runtime.name[link.launch];
            onLaunch = thread.runtime.facts[link.launch];
            if (const ServingMark* mark = passes.around(thread, link.launch))
                ran.tokens = mark->batch.tokens.value_or(kNoNumber);
        }
        const auto measure = [&] {
            return sizeHashOf(describeKernel({.name = anyName,
                                              .kind = ran.kind,
                                              .onEvent = trace.launchFacts[trace.gpu.facts[event]],
                                              .launchCall = trace.strings[call],
                                              .onLaunch = trace.launchFacts[onLaunch],
                                              .vendor = vendor}));
        };
        ran.size = sizes.get(measure, ran.kind, trace.gpu.facts[event], call, onLaunch);
        all.push_back(ran);
    }
    return all;
}

void LendingTraces::add(const Trace& trace, Profile& profile, const Job& job) {
    const RuntimeRoles roles(trace);
    Stacks stacks;
    std::vector<TimedLaunch> launches = launchesOf(trace, roles, stacks, m_runs, job);
    CaptureImporter importer(trace, stacks, profile);
    Memo<2, StringId> works;
    const auto imported = [&](CapturedLaunch launch) {
        launch.context = importer.copy(launch.context);
        launch.work = works.get([&] { return m_works.intern(workText(profile, launch.context)); },
                                launch.context.opName, launch.context.opFacts);
        return launch;
    };

    const Table<EventId, EventLinks> links = linkLaunches(trace, roles, job).links;
    for (const RanEvent& ran : ranEventsOf(trace, links, job)) {
        TwinEvent event{ran};
        event.ran.name = importer.copy(ran.name);
        const std::pair call(links[ran.event].thread, links[ran.event].launch);
        const auto at = std::ranges::lower_bound(launches, call, {}, &TimedLaunch::threadAndRow);
        if (at != launches.end() && at->threadAndRow == call) event.launch = imported(at->launch);
        twin.push_back(std::move(event));
    }

    // Over all threads: a captured backward pass launches from its own.
    std::ranges::stable_sort(launches, {}, &TimedLaunch::processAndStart);
    for (const CaptureWindow& window : captureWindows(trace, roles)) {
        const auto firstFrom = [&](Nanos time) {
            return std::ranges::lower_bound(launches, std::pair(window.process, time), {},
                                            &TimedLaunch::processAndStart);
        };
        CapturedGraph graph;
        for (auto at = firstFrom(window.range.start), end = firstFrom(window.range.end); at < end;
             ++at) {
            CapturedLaunch& launch = graph.emplace_back(imported(at->launch));
            launch.kernel = launchedKernel(profile, launch.context);
        }
        if (!graph.empty()) graphs.push_back(std::move(graph));
    }
}

}  // namespace roofwalk
