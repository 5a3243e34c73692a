#include "analysis/schedule/whatif/changed_steps.h"

#include "analysis/schedule/whatif/usual_times.h"

namespace roofwalk {
namespace {

// What launching a graph costs the host, and the gap between its kernels.
constexpr Nanos kGraphLaunch = std::chrono::microseconds(10);
constexpr Nanos kGraphLaunchPerKernel{700};
constexpr Estimate<Nanos> kGraphGap{Nanos{}, Nanos{500}, Nanos{1000}};
// This long between two launches is work of the host's own, which no graph can hold.
constexpr Nanos kLongestDispatch = std::chrono::milliseconds(10);
// Of a kernel that is fused into a longer one: at worst, its reads and writes are halved.
constexpr Estimate<float> kLeftAfterFusing{0, 0, 0.5F};
// A copy of up to this many bytes moves a few values, and no tensor worth the name.
constexpr double kSmallCopyBytes = 4096;

template <typename Value>
Value figureOf(const Estimate<Value>& estimate, Outlook outlook) {
    if (outlook == Outlook::Likely) return estimate.likely;
    return outlook == Outlook::Low ? estimate.low : estimate.high;
}

}  // namespace

ChangedSteps::ChangedSteps(const Profile& profile, const StepGraph& graph, const Change& change)
    : m_profile(profile),
      m_graph(graph),
      m_timings(graph.recorded),
      m_edits(graph.gpu.size()),
      m_keepsLoader(!change.dropsLoader) {
    takeEdits(change.work);
    if (change.compiles) fuseRuns();
    if (change.dropsWaiting && profile.peers) dropWaiting(*profile.peers);
    if (change.dropsLoader || !change.host.empty()) cutHostTime(change);
    if (change.dropsSyncs) dropSyncs();
    unblockCopies();
    dropLostLaunches();
    if (change.capturesGraph) captureGraphs();
    for (const WorkEdit& edit : m_edits) {
        m_editsWork |= edit.remaining != WorkEdit{}.remaining;
        m_slowsWork |= edit.remaining.high > 1;
    }
}

const Kernel& ChangedSteps::kernelOf(std::uint32_t node) const {
    return m_profile.kernels[m_profile.paths[m_profile.links[m_graph.gpu[node].event].path].kernel];
}

Nanos ChangedSteps::loadingBefore(std::uint32_t call) const {
    return m_keepsLoader ? timeIn(m_graph.loadingData, m_graph.leadOf(call)) : Nanos{};
}

void ChangedSteps::takeEdits(std::span<const WorkEdit> edits) {
    if (m_graph.gpu.empty()) return;
    auto edit = std::ranges::lower_bound(edits, m_graph.gpu[m_graph.byEvent.front()].event, {},
                                         &WorkEdit::event);
    for (const std::uint32_t row : m_graph.byEvent) {
        const GpuNode& node = m_graph.gpu[row];
        while (edit != edits.end() && edit->event < node.event) ++edit;
        if (edit == edits.end()) return;
        if (edit->event == node.event && node.launched != Launched::Earlier) m_edits[row] = *edit;
    }
}

// A run ends where the stream, the thread or the step changes, and where the host waits.
void ChangedSteps::fuseRuns() {
    std::vector<std::uint32_t> run;
    for (std::uint32_t call = 1; call < m_graph.host.size(); ++call) {
        const HostNode& host = m_graph.host[call];
        if (host.startsStep || host.wait != HostWait::None ||
            host.call.thread != m_graph.host[call - 1].call.thread)
            fuseRun(std::exchange(run, {}));
        for (std::uint32_t row = host.launches.first; row < host.launches.end; ++row) {
            const GpuNode& node = m_graph.gpu[row];
            if (!run.empty() && (!node.isFusable || node.previous != run.back()))
                fuseRun(std::exchange(run, {}));
            if (node.isFusable) run.push_back(row);
        }
    }
    fuseRun(run);
}

// The longest is chosen by what other edits leave, as it is all that is left of the run.
void ChangedSteps::fuseRun(std::span<const std::uint32_t> run) {
    const auto longest = std::ranges::max_element(run, {}, [&](std::uint32_t node) {
        return scaled(m_timings.gpu[node].duration, m_edits[node].remaining.likely);
    });
    for (const std::uint32_t node : run) {
        if (node != *longest)
            m_edits[node].absorb({.remaining = kLeftAfterFusing, .losesLaunch = true});
    }
}

void ChangedSteps::dropWaiting(const Peers& peers) {
    for (std::uint32_t row = 0; row < m_graph.gpu.size(); ++row) {
        const auto waiting = peers.waiting.find(m_graph.gpu[row].event);
        if (waiting == peers.waiting.end() || m_graph.gpu[row].launched == Launched::Earlier)
            continue;
        Nanos& duration = m_timings.gpu[row].duration;
        duration -= std::min(duration, waiting->second);
        m_editsHost |= waiting->second > Nanos{};
    }
}

void ChangedSteps::cutHostTime(const Change& change) {
    const TimeRange lane = hull(m_graph.host.front().call.range, m_graph.host.back().call.range);
    Ranges cuts = change.dropsLoader ? m_graph.loadingData : Ranges{};
    for (const HostCut& cut : change.host) {
        if (overlap(cut.range, lane) > Nanos{} &&
            std::ranges::binary_search(m_graph.threads, cut.thread))
            cuts.push_back(cut.range);
    }
    cuts = mergedRanges(std::move(cuts));
    const auto shorten = [&](Nanos& time, TimeRange recorded) {
        const Nanos cut = std::clamp(timeIn(cuts, recorded), Nanos{}, std::max(time, Nanos{}));
        time -= cut;
        m_editsHost |= cut > Nanos{};
        return cut;
    };
    for (std::uint32_t call = 1; call < m_graph.host.size(); ++call) {
        const HostNode& node = m_graph.host[call];
        HostTiming& timing = m_timings.host[call];
        shorten(timing.lead, m_graph.leadOf(call));
        const Nanos cut = shorten(timing.cost, node.call.range);
        // A free that is no longer made does not wait either.
        if (node.wait == HostWait::Free && cut > timing.cost) timing.waits = false;
        for (std::uint32_t row = node.launches.first; row < node.launches.end; ++row)
            m_timings.gpu[row].delay -= std::clamp(m_timings.gpu[row].delay, Nanos{}, cut);
    }
}

void ChangedSteps::stopWaiting(std::uint32_t call) {
    HostTiming& timing = m_timings.host[call];
    m_editsHost |= std::exchange(timing.waits, false);
    // Any longer, and it was waiting for work that the trace lacks, which is still to be done.
    if (timing.cost < kLongGap) timing.cost = {};
}

// A value that the host only waited to read is no longer copied. One that it sends still is.
void ChangedSteps::dropSyncs() {
    for (std::uint32_t call = 1; call < m_graph.host.size(); ++call) {
        const HostNode& node = m_graph.host[call];
        const bool isAwaited =
            call + 1 < m_graph.host.size() && m_graph.host[call + 1].wait == HostWait::Synchronize;
        const bool isUnseenCopy = node.wait == HostWait::Copy && node.launches.size() == 0;
        if (node.wait == HostWait::Synchronize || isUnseenCopy) stopWaiting(call);
        if (node.launches.size() != 1 || (!isAwaited && node.wait != HostWait::Copy)) continue;
        const std::uint32_t row = node.launches.first;
        const Kernel& copy = kernelOf(row);
        const bool isSmall =
            copy.bytes ? *copy.bytes <= kSmallCopyBytes : m_timings.gpu[row].duration <= kQueuedGap;
        if (copy.kind != GpuEventKind::Memcpy || !isSmall) continue;
        m_edits[row].stopsBlocking = true;
        if (copy.copy.direction == CopyDirection::ToHost)
            m_edits[row].absorb({.remaining = {}, .losesLaunch = true});
    }
}

// PyTorch follows a blocking copy with a synchronise, which goes too.
void ChangedSteps::unblockCopies() {
    for (std::uint32_t row = 0; row < m_graph.gpu.size(); ++row) {
        if (!m_edits[row].stopsBlocking) continue;
        const std::uint32_t call = m_graph.gpu[row].call;
        if (std::exchange(m_timings.host[call].waits, false)) {
            m_timings.host[call].cost =
                std::min(m_graph.host[call].call.range.duration(), m_graph.latency);
            GpuTiming& copy = m_timings.gpu[row];
            copy = {std::min(copy.delay, m_graph.latency), std::min(copy.gap, m_graph.latency),
                    copy.duration};
            m_editsHost = true;
        }
        if (call + 1 < m_graph.host.size() &&
            m_graph.host[call + 1].wait == HostWait::Synchronize &&
            m_graph.leadOf(call + 1).duration() < kLongestLatency)
            stopWaiting(call + 1);
    }
}

bool ChangedSteps::launchesAnything(std::uint32_t call) const {
    const NodeRows launches = m_graph.host[call].launches;
    return !std::ranges::all_of(std::span(m_edits).subspan(launches.first, launches.size()),
                                &WorkEdit::losesLaunch);
}

// The host's time before a launch is that op's dispatch, unless a step or a data loader lies in it,
// or it is too long for that.
void ChangedSteps::dropLostLaunches() {
    for (std::uint32_t call = 1; call < m_graph.host.size(); ++call) {
        const HostNode& node = m_graph.host[call];
        const bool isLost = node.launches.size() > 0 && !launchesAnything(call);
        for (std::uint32_t row = node.launches.first; row < node.launches.end; ++row) {
            if (!m_edits[row].losesLaunch) continue;
            GpuTiming& work = m_timings.gpu[row];
            work.gap = {};
            if (isLost) work.delay = std::min(work.delay, Nanos{});
            m_editsHost = true;
        }
        if (!isLost) continue;
        HostTiming& timing = m_timings.host[call];
        if (!node.startsStep)
            timing.lead -= std::clamp(timing.lead - loadingBefore(call), Nanos{}, kLongGap);
        timing = {.lead = timing.lead};
    }
}

// A graph can hold no wait for the GPU, and is fed by copies from the host that it does not hold.
bool ChangedSteps::canBeCaptured(std::uint32_t call) const {
    const HostNode& node = m_graph.host[call];
    if (m_timings.host[call].waits || node.call.thread == kNone<ThreadId>) return false;
    if (!launchesAnything(call)) return m_timings.host[call].cost < kLongGap;
    return m_graph.gpu[node.launches.first].launched != Launched::Singly ||
           !kernelOf(node.launches.first).copy.crossesToHost();
}

void ChangedSteps::captureGraphs() {
    NodeRows stretch;
    for (std::uint32_t call = 1; call < m_graph.host.size(); ++call) {
        const bool fits = canBeCaptured(call);
        if (!fits || m_graph.host[call].startsStep || loadingBefore(call) > Nanos{} ||
            m_timings.host[call].lead >= kLongestDispatch)
            capture(std::exchange(stretch, {}));
        if (!fits || m_graph.host[call].launches.size() == 0) continue;
        stretch = {stretch.size() > 0 ? stretch.first : call, call + 1};
    }
    capture(stretch);
}

// The first call launches them all. What is a graph already costs as much as part of a larger one.
void ChangedSteps::capture(NodeRows calls) {
    if (calls.size() < 2) return;
    const NodeRows work{m_graph.host[calls.first].launches.first,
                        m_graph.host[calls.end - 1].launches.end};
    Nanos cost = kGraphLaunch;
    Nanos eagerCost = -m_timings.host[calls.first].lead;
    for (std::uint32_t call = calls.first; call < calls.end; ++call) {
        const HostTiming& timing = m_timings.host[call];
        eagerCost += timing.lead + timing.cost;
        if (!launchesAnything(call)) continue;
        const bool isGraph =
            m_graph.gpu[m_graph.host[call].launches.first].launched == Launched::InGraph;
        cost += isGraph ? timing.cost : kGraphLaunchPerKernel;
    }
    if (cost >= eagerCost) return;

    for (std::uint32_t call = calls.first + 1; call < calls.end; ++call) m_timings.host[call] = {};
    m_timings.host[calls.first].cost = cost;
    for (std::uint32_t row = work.first; row < work.end; ++row)
        m_timings.gpu[row].delay = m_graph.gpu[row].call == calls.first ? cost : Nanos{};
    m_graphs.push_back(work);
    m_editsHost = true;
}

std::int64_t ChangedSteps::graphsIn(std::uint32_t step) const {
    return std::ranges::count(m_graphs, step,
                              [&](NodeRows work) { return m_graph.gpu[work.first].step; });
}

void ChangedSteps::scaleWork(Timings& timings, Outlook outlook) const {
    for (std::size_t row = 0; m_editsWork && row < m_edits.size(); ++row) {
        if (const float left = figureOf(m_edits[row].remaining, outlook); left != 1)
            timings.gpu[row].duration = scaled(timings.gpu[row].duration, std::max(left, 0.0F));
    }
}

Timings ChangedSteps::timings(Outlook outlook) const {
    Timings timings = m_timings;
    scaleWork(timings, outlook);
    for (const NodeRows work : m_graphs) {
        for (std::uint32_t row = work.first; row < work.end; ++row) {
            if (m_graph.gpu[row].launched != Launched::InGraph)
                timings.gpu[row].gap = std::min(timings.gpu[row].gap, figureOf(kGraphGap, outlook));
        }
    }
    return timings;
}

Timings ChangedSteps::timingsOfWorkAlone(Outlook outlook) const {
    Timings timings = m_graph.recorded;
    scaleWork(timings, outlook);
    return timings;
}

}  // namespace roofwalk
