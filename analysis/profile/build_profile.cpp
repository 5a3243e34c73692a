#include "analysis/profile/build_profile.h"

#include "analysis/base/sort_runs.h"
#include "analysis/profile/annotation_stacks.h"
#include "analysis/profile/attention_steps.h"
#include "analysis/profile/borrowed_ops.h"
#include "analysis/profile/call_builder.h"
#include "analysis/profile/find_steps.h"
#include "analysis/profile/forward_ops.h"
#include "analysis/profile/host_context.h"
#include "analysis/profile/launch_links.h"
#include "analysis/profile/memory_blocks.h"
#include "analysis/profile/profile_warnings.h"
#include "analysis/profile/recomputed_work.h"
#include "analysis/profile/replayable.h"
#include "analysis/profile/tf32_evidence.h"
#include "analysis/profile/traced_gpu.h"

namespace roofwalk {
namespace {

constexpr std::uint32_t kNoOp = kNone<std::uint32_t>;

// Walks each thread's launches in order, and tells the CallBuilder who owns each GPU event.
class OwnerFinder {
public:
    OwnerFinder(Profile& profile, const Rules& rules, const ForwardOps& forwardOps,
                BorrowedOps* borrowed, const Job& job)
        : m_profile(profile),
          m_trace(profile.trace),
          m_job(job),
          m_forwardOps(forwardOps),
          m_calls(profile, rules),
          m_borrowed(borrowed) {}

    void addGpuWork() {
        const Table<EventId, EventLinks>& links = m_profile.links;
        std::vector<EventId> events;
        events.reserve(links.size());
        for (const EventId event : links.ids()) events.push_back(event);
        const auto launchedFirst = [&](EventId a, EventId b) {
            return std::tie(links[a].thread, links[a].launch) <
                   std::tie(links[b].thread, links[b].launch);
        };
        sortRuns(events, launchedFirst, m_job);

        std::span<const EventId> rest = events;
        for (const ThreadId thread : m_trace.threads.ids()) {
            addLaunches(thread,
                        takeWhile(rest, [&](EventId e) { return links[e].thread == thread; }));
        }
        for (const EventId event : rest) addUnlaunched(event);
        m_calls.closeRuns();
    }

    void addCpuOps() {
        for (const ThreadId id : m_trace.threads.ids()) {
            const Thread& thread = m_trace.threads[id];
            StackWalker walker(thread, m_trace.strings, m_profile.stacks);
            const std::vector<Nanos> self = selfTimes(thread.ops);
            for (std::uint32_t row = 0; row < thread.ops.size(); ++row) {
                m_job.checkStop();
                m_calls.addWithoutEvents(
                    {contextOf(thread, walker.ofOp(row), m_forwardOps), id, row, self[row]});
            }
        }
    }

private:
    template <typename Predicate>
    static std::span<const EventId> takeWhile(std::span<const EventId>& events, Predicate belongs) {
        const std::span taken(events.begin(), std::ranges::find_if_not(events, belongs));
        events = events.subspan(taken.size());
        return taken;
    }

    void addEvent(CallBuilder::Run run, EventId event) {
        const std::uint32_t lentRun = m_borrowed ? m_borrowed->lend(event, run.context) : kNoOp;
        m_calls.add(lentRun == kNoOp ? run.op : lentRun, run, event);
    }

    // A borrowed op's launches can be calls of their own, with no op around them here.
    void closeWholeRuns() {
        if (!m_borrowed || !m_borrowed->isInsideRun()) m_calls.closeRuns();
    }

    void addLaunches(ThreadId id, std::span<const EventId> events) {
        const Thread& thread = m_trace.threads[id];
        StackWalker walker(thread, m_trace.strings, m_profile.stacks);
        const std::vector<Nanos> self = selfTimes(thread.ops);
        Nanos openUntil = Nanos::min();  // when the last op that has launched anything ends
        while (!events.empty()) {
            m_job.checkStop();
            const std::uint32_t row = m_profile.links[events.front()].launch;
            const auto launched =
                takeWhile(events, [&](EventId e) { return m_profile.links[e].launch == row; });
            const TimeRange launch = thread.runtime.range(row);
            if (launch.start > openUntil) closeWholeRuns();

            const Surroundings here = walker.ofCall(row);
            CallBuilder::Run run{contextOf(thread, here, m_forwardOps), id, here.op,
                                 here.op == kNoOp ? launch.duration() : self[here.op]};
            run.context.launchName = thread.runtime.name[row];
            run.context.launchFacts = thread.runtime.facts[row];
            if (m_profile.roles[run.context.launchName] == RuntimeRole::GraphLaunch) {
                addReplay(run, launched);
                continue;
            }
            if (here.op != kNoOp) openUntil = std::max(openUntil, thread.ops.end[here.op]);
            for (const EventId event : launched) {
                addEvent(run, event);
                run.cpuTime = {};  // one launch took it once, however many events it has
            }
        }
        m_calls.closeRuns();
    }

    // An op around a graph launch is only a wrapper: its shapes are not the kernels'.
    void addReplay(CallBuilder::Run run, std::span<const EventId> events) {
        run.context.owner = Owner::GraphReplay;
        run.context.opName = {};
        run.context.opFacts = {};
        run.op = kNoOp;
        run.cpuTime = {};
        m_calls.closeRuns();
        for (const EventId event : events) addEvent(run, event);
        m_calls.closeRuns();
    }

    void addUnlaunched(EventId event) {
        m_job.checkStop();
        addEvent({}, event);
        closeWholeRuns();
    }

    Profile& m_profile;
    const Trace& m_trace;
    const Job& m_job;
    const ForwardOps& m_forwardOps;
    CallBuilder m_calls;
    BorrowedOps* m_borrowed;
};

}  // namespace

Profile buildProfile(Trace trace, const Rules& rules, const Job& job, const Capture* capture,
                     const StepChoice& steps) {
    job.report({"Linking kernels to ops"});
    Profile profile{.trace = std::move(trace)};
    profile.gpu = gpuOf(profile.trace);

    profile.roles = RuntimeRoles(profile.trace);
    LaunchLinks launches = linkLaunches(profile.trace, profile.roles, job);
    profile.links = std::move(launches.links);
    profile.waitingThread = findWaitingThreads(profile.trace);

    std::optional<BorrowedOps> borrowed;
    if (capture) borrowed.emplace(*capture, profile, rules, job);
    const ForwardOps forwardOps(profile.trace, profile.stacks, job);
    OwnerFinder owners(profile, rules, forwardOps, borrowed ? &*borrowed : nullptr, job);
    profile.trace.gpu.size() == 0 ? owners.addCpuOps() : owners.addGpuWork();
    if (borrowed) borrowed->requireFit();
    linkMemory(profile, forwardOps, job);
    placeRecomputedWork(profile);

    recogniseTf32(profile);
    costAttentionByStep(profile);
    profile.sites = CallSites(profile.stacks, profile.trace.strings);
    assignGroupIds(profile);
    markTritonWrappers(profile);
    findSteps(profile, steps);
    profile.capabilities = capabilitiesOf(profile);
    profile.warnings = profileWarnings(profile, launches.ambiguous);
    profile.unusedRules = findUnusedRules(profile, rules);
    return profile;
}

}  // namespace roofwalk
