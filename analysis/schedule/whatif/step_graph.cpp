#include "analysis/schedule/whatif/step_graph.h"

#include <numeric>

#include "analysis/base/text.h"
#include "analysis/schedule/whatif/stream_order.h"
#include "analysis/schedule/whatif/usual_times.h"

namespace roofwalk {
namespace {

// A driver's queue holds a thousand launches or so, and then calls block until there is room. With
// this many unfinished, that is the likely reason for a slow call.
constexpr std::uint32_t kDeepQueue = 256;

// What torch.compile fuses. It leaves graph replays and the optimiser's step alone.
bool isFusableWork(const Profile& profile, const LaneEvent& one) {
    const Path& path = profile.paths[profile.links[one.event].path];
    const Category category = profile.groups[path.group].category;
    return one.launched == Launched::Singly && path.phase != Phase::Optimizer &&
           profile.kernels[path.kernel].triton == TritonOrigin::None &&
           (category == Category::Elementwise || category == Category::Norm ||
            category == Category::Reduce);
}

// Takes a lane's calls in order. All its times are by the GPU's clock, except those of LaneCalls.
class StepGraphBuilder {
public:
    StepGraphBuilder(const Profile& profile, const StepSample& sample, const HostLane& lane)
        : m_profile(profile),
          m_trace(profile.trace),
          m_sample(sample),
          m_lane(lane),
          m_usual(usualTimesOf(m_trace, lane)),
          m_streams(m_trace),
          m_targets(m_trace, lane),
          m_graph{.steps = sample.steps,
                  .threads = lane.threads,
                  .loadingData = lane.loadingData,
                  .start = sample.launches.start + m_usual.skew,
                  .latency = m_usual.latency} {}

    StepGraph build() {
        auto first = m_lane.events.begin();
        for (std::uint32_t row = 0; row < m_lane.calls.size(); ++row) {
            const auto end = std::find_if(first, m_lane.events.end(),
                                          [&](const LaneEvent& one) { return one.call != row; });
            addCall(row, {std::exchange(first, end), end});
        }
        if (m_sample.steps.back().runsToMark) {
            const Nanos end =
                std::max(m_graph.host.back().call.range.end, m_sample.launches.end - m_usual.skew);
            addHostNode({.range = {end, end}}, {}).step = stepCount() - 1;
        }
        putHostInSteps();
        indexEvents();
        return std::move(m_graph);
    }

private:
    std::uint32_t launchedSoFar() const { return static_cast<std::uint32_t>(m_graph.gpu.size()); }
    std::uint32_t stepCount() const { return static_cast<std::uint32_t>(m_sample.steps.size()); }
    TimeRange rangeOf(std::uint32_t node) const {
        return m_trace.gpu.range(m_graph.gpu[node].event);
    }
    TimeRange onGpuClock(const LaneCall& call) const {
        return {call.range.start + m_usual.skew, call.range.end + m_usual.skew};
    }
    StringId nameOf(const LaneCall& call) const {
        return m_trace.threads[call.thread].runtime.name[call.row];
    }

    void addCall(std::uint32_t row, std::span<const LaneEvent> events) {
        LaneCall call = m_lane.calls[row];
        if (row == 0) {
            addHostNode(call, events);
            return;
        }
        const RuntimeRole role = m_profile.roles[nameOf(call)];
        if (role == RuntimeRole::RecordEvent) m_targets.recordEvent(call, launchedSoFar());
        if (role == RuntimeRole::MakeStreamWait) m_targets.makeStreamWait(call, launchedSoFar());
        HostWait wait = waitOf(call, role, events);
        // While another thread goes on, this one holds nothing up.
        if (row + 1 < m_lane.calls.size() && m_lane.calls[row + 1].range.start < call.range.end) {
            call.range.end = m_lane.calls[row + 1].range.start;
            wait = HostWait::None;
        }
        const Nanos held = wait == HostWait::None ? timeHeldByQueue(call, role) : Nanos{};
        if (events.empty() && wait == HostWait::None) {
            m_heldSinceNode += held;
            return;
        }
        addHostNode(call, events, wait, held);
        if (wait != HostWait::None) addHostWait();
    }

    HostWait waitOf(const LaneCall& call, RuntimeRole role,
                    std::span<const LaneEvent> events) const {
        const std::string_view name = m_profile.text(nameOf(call));
        if (role == RuntimeRole::Synchronize) return HostWait::Synchronize;
        if (role == RuntimeRole::Allocate && contains(name, "Free") && !contains(name, "Async"))
            return HostWait::Free;
        if (role != RuntimeRole::Memcpy) return HostWait::None;
        // Not every trace names pageable memory, but such a copy runs during its call.
        const auto blocks = [&](const LaneEvent& one) {
            return m_trace.launchFacts[m_trace.gpu.facts[one.event]].copy.isPageable ||
                   (call.range.duration() > kLongestLatency &&
                    m_trace.gpu.start[one.event] < onGpuClock(call).end);
        };
        return blocksHost(role, name) || std::ranges::any_of(events, blocks) ? HostWait::Copy
                                                                             : HostWait::None;
    }

    Nanos timeHeldByQueue(const LaneCall& call, RuntimeRole role) const {
        if (role == RuntimeRole::Allocate || m_graph.gpu.size() < kDeepQueue ||
            rangeOf(launchedSoFar() - kDeepQueue).end <= onGpuClock(call).end)
            return {};
        Nanos usual = m_usual.calls.at(nameOf(call));
        if (role != RuntimeRole::GraphLaunch) usual = std::min(usual, kLongestLatency);
        return std::max(Nanos{}, call.range.duration() - usual);
    }

    HostNode& addHostNode(const LaneCall& call, std::span<const LaneEvent> events,
                          HostWait wait = HostWait::None, Nanos held = {}) {
        const TimeRange lead{
            m_graph.host.empty() ? call.range.start : m_graph.host.back().call.range.end,
            call.range.start};
        m_graph.recorded.host.push_back(
            {lead.duration() - std::exchange(m_heldSinceNode, {}), call.range.duration() - held});
        HostNode& node = m_graph.host.emplace_back(
            HostNode{.call = call, .wait = wait, .launches = {launchedSoFar(), launchedSoFar()}});
        for (const LaneEvent& one : events) {
            addGpuNode(one, node);
            ++node.launches.end;
            if (m_graph.gpu.back().step != kNoNode) node.step = m_graph.gpu.back().step;
            const std::uint32_t step = profileStepOf(one.event);
            if (step != kNone<std::uint32_t> && std::exchange(m_launchingStep, step) != step)
                node.startsStep = true;
        }
        return node;
    }

    // Strips the waiting from the latest host node, and makes edges of it.
    void addHostWait() {
        HostNode& node = m_graph.host.back();
        const TimeRange call = onGpuClock(node.call);
        node.awaited.first = static_cast<std::uint32_t>(m_graph.awaited.size());
        if (node.launches.size() > 0 && rangeOf(node.launches.first).start < call.end) {
            m_graph.awaited.push_back(node.launches.first);
        } else if (node.wait != HostWait::Copy || call.duration() > kLongestLatency) {
            // The clocks can still be apart by as much as a launch seems to take.
            m_streams.addFinished(m_graph.awaited, m_targets.ofHost(node.call, node.launches.first),
                                  call.end + m_usual.latency);
        }
        node.awaited.end = static_cast<std::uint32_t>(m_graph.awaited.size());
        HostTiming& timing = m_graph.recorded.host.back();
        timing.cost = call.end - latestEnd(node.awaited, call.start);
        timing.waits = true;
    }

    Nanos latestEnd(NodeRows awaited, Nanos least) const {
        for (const std::uint32_t node : m_graph.awaitedIn(awaited))
            least = std::max(least, rangeOf(node).end);
        return least;
    }

    std::uint32_t profileStepOf(EventId event) const {
        return m_profile.calls[m_profile.links[event].call].step;
    }

    std::uint32_t sampledStepOf(EventId event) const {
        const auto& only = m_sample.onlyDevice;
        if (only && m_trace.devices[m_trace.deviceOf(event)].number != *only) return kNoNode;
        const std::vector<SampledStep>& steps = m_sample.steps;
        if (steps.front().row == kNone<std::uint32_t>)
            return m_trace.gpu.start[event] >= steps.front().window.start ? 0 : kNoNode;
        const auto found = std::ranges::find(steps, profileStepOf(event), &SampledStep::row);
        return found == steps.end() ? kNoNode : static_cast<std::uint32_t>(found - steps.begin());
    }

    void addGpuNode(const LaneEvent& one, const HostNode& launch) {
        const TimeRange range = m_trace.gpu.range(one.event);
        const StreamId stream = m_trace.gpu.stream[one.event];
        GpuNode node{.event = one.event,
                     .launched = one.launched,
                     .isFusable = isFusableWork(m_profile, one),
                     .call = static_cast<std::uint32_t>(m_graph.host.size() - 1),
                     .step = sampledStepOf(one.event)};
        // When the work that it follows lets it start.
        Nanos free = Nanos::min();
        if (const std::uint32_t last = m_streams.lastOn(stream);
            last != kNoNode && rangeOf(last).start <= range.start) {
            node.previous = last;
            free = std::min(rangeOf(last).end, range.start);
            node.overlap =
                static_cast<float>(share(rangeOf(last).end - free, rangeOf(last).duration()));
        }
        addStreamWaits(node, launch, free);
        m_graph.recorded.gpu.push_back(timingOf(one, launch, latestEnd(node.awaited, free)));
        m_streams.add(stream, launchedSoFar(), range.end);
        m_graph.gpu.push_back(node);
    }

    void addStreamWaits(GpuNode& node, const HostNode& launch, Nanos free) {
        std::vector<std::uint32_t>& awaited = m_graph.awaited;
        const Nanos start = m_trace.gpu.start[node.event];
        const auto first = std::ssize(awaited);
        // No call shows the waits inside a graph, and old traces lack the others too. Only a late
        // start gives them away.
        const Nanos ready = std::max(free, onGpuClock(launch.call).end);
        if (node.launched == Launched::InGraph || start - ready > kLongestLatency) {
            m_streams.addFinished(awaited, {launchedSoFar()}, start);
            const auto isEarly = [&](std::uint32_t other) { return rangeOf(other).end <= ready; };
            awaited.erase(std::remove_if(awaited.begin() + first, awaited.end(), isEarly),
                          awaited.end());
        }
        for (const WaitTarget target :
             m_targets.take(launch.call.thread, m_trace.gpu.stream[node.event]))
            m_streams.addFinished(awaited, target, start);
        node.awaited = {static_cast<std::uint32_t>(first),
                        static_cast<std::uint32_t>(awaited.size())};
    }

    // The edge that bound the event has its recorded length, and the other the usual one. A start
    // that neither explains is not copied, so that the replay shows how much is not understood.
    GpuTiming timingOf(const LaneEvent& one, const HostNode& launch, Nanos free) const {
        const TimeRange range = m_trace.gpu.range(one.event);
        const TimeRange call = onGpuClock(m_lane.calls[one.call]);
        const Nanos delay = range.start - call.start;
        // A copy that blocks is long because it waits, and not because it is slow to launch.
        const Nanos launching =
            launch.wait == HostWait::None ? m_graph.recorded.host.back().cost : Nanos{};
        const Nanos usualDelay = std::max(m_usual.latency, launching);
        GpuTiming timing{std::min(delay, usualDelay), m_usual.gap, range.duration()};
        const bool follows = free != Nanos::min();
        if (follows) timing.gap = std::min(timing.gap, range.start - free);
        // A graph's kernels can start while it is still being launched.
        if (follows && launch.launches.size() > 0 && range.start - free <= kQueuedGap)
            timing.delay =
                std::min(timing.delay, m_graph.recorded.gpu[launch.launches.first].delay);

        const bool isSeen = one.launched == Launched::Singly || one.launched == Launched::InGraph;
        // What opens the first window may have waited for work from before the recording.
        if (isSeen && range.start > m_sample.extent().start &&
            range.start - std::max(free, call.end) >= kLongGap)
            return timing;
        if (follows && free + timing.gap >= call.start + timing.delay) {
            timing.gap = range.start - free;
        } else {
            timing.delay = delay;
        }
        return timing;
    }

    void putHostInSteps() {
        std::uint32_t next = kNoNode;
        for (auto node = m_graph.host.rbegin(); node != m_graph.host.rend(); ++node) {
            if (node->step == kNoNode) node->step = next;
            next = node->step;
        }
    }

    void indexEvents() {
        std::vector<std::uint32_t>& nodes = m_graph.byEvent;
        nodes.resize(m_graph.gpu.size());
        std::iota(nodes.begin(), nodes.end(), 0);
        std::ranges::sort(nodes, {}, [&](std::uint32_t node) { return m_graph.gpu[node].event; });
        const auto opener = std::ranges::find_if(nodes, [&](std::uint32_t node) {
            return m_graph.gpu[node].step == 0 && rangeOf(node).start == m_sample.extent().start;
        });
        if (opener != nodes.end()) m_graph.opener = *opener;
    }

    const Profile& m_profile;
    const Trace& m_trace;
    const StepSample& m_sample;
    const HostLane& m_lane;
    UsualTimes m_usual;
    StreamOrder m_streams;
    WaitTargets m_targets;
    StepGraph m_graph;
    Nanos m_heldSinceNode{};  // by a full queue, in calls that are no nodes
    std::uint32_t m_launchingStep = kNone<std::uint32_t>;  // row of Profile::steps
};

}  // namespace

StepGraph stepGraphOf(const Profile& profile, const StepSample& sample) {
    const HostLane lane = hostLaneOf(profile, sample);
    return StepGraphBuilder(profile, sample, lane).build();
}

}  // namespace roofwalk
