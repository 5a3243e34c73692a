#include <map>

#include "analysis/base/text.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"
#include "analysis/ops/op_name.h"
#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

// A call that blocked the launching thread until the GPU had drained, and the gap after it.
struct Sync {
    ThreadId thread{};
    std::size_t row = 0;
    EventId next{};
    Nanos idle{};
};

std::vector<Sync> findSyncs(const Profile& profile, std::span<const IdleSlice> slices) {
    std::vector<Sync> syncs;
    for (const IdleSlice& slice : slices) {
        if (!syncs.empty() && syncs.back().next == slice.next) {
            syncs.back().idle += slice.range.duration();
        } else {
            syncs.push_back(
                {profile.links[slice.next].thread, slice.sync, slice.next, slice.range.duration()});
        }
    }
    std::ranges::stable_sort(syncs, {},
                             [](const Sync& sync) { return std::pair(sync.thread, sync.row); });
    return syncs;
}

struct SyncSource {
    std::string cause;  // the outermost op, else the runtime call
    CallSite site;
    Tally idle;
    Nanos avoidable{};
};

std::vector<Surroundings> surroundingsOf(const Trace& trace, std::span<const Sync> syncs,
                                         Stacks& stacks) {
    std::vector<Surroundings> found;
    std::optional<StackWalker> walker;
    for (const Sync& sync : syncs) {
        const Thread& thread = trace.threads[sync.thread];
        if (&sync == syncs.data() || (&sync - 1)->thread != sync.thread)
            walker.emplace(thread, trace.strings, stacks);
        found.push_back(walker->around(thread.runtime.range(sync.row)));
    }
    return found;
}

// Longest first.
std::vector<SyncSource> sourcesOf(const Trace& trace, std::span<const Sync> syncs) {
    Stacks stacks;
    const std::vector<Surroundings> surroundings = surroundingsOf(trace, syncs, stacks);
    const CallSites sites(stacks, trace.strings);
    const Table<StackId, StackId> outermostOps = stacks.outermost([&](const StackNode& node) {
        return node.kind == FrameKind::Op && isAtenOp(trace.strings[node.name]);
    });
    std::vector<SyncSource> sources;
    std::map<std::string, std::size_t> rowOfSource;
    Memo<2, std::size_t> rowOfStack;
    for (const Sync& sync : syncs) {
        const Thread& thread = trace.threads[sync.thread];
        const Surroundings& here = surroundings[&sync - syncs.data()];
        const auto findRow = [&] {
            const StackId op = here.stack == kNone<StackId> ? here.stack : outermostOps[here.stack];
            const StringId cause =
                op == kNone<StackId> ? thread.runtime.name[sync.row] : stacks[op].name;
            SyncSource source{std::string(trace.strings[cause]), sites[here.stack]};
            const auto [entry, isNew] =
                rowOfSource.try_emplace(source.cause + callSiteText(source.site), sources.size());
            if (isNew) sources.push_back(std::move(source));
            return entry->second;
        };
        SyncSource& source =
            sources[rowOfStack.get(findRow, here.stack, thread.runtime.name[sync.row])];
        source.idle += {.calls = 1, .time = sync.idle};
        // Without the sync, the host would have got on with its work only as much earlier as it
        // waited.
        const TimeRange waited = here.op == kNone<std::uint32_t> ? thread.runtime.range(sync.row)
                                                                 : thread.ops.range(here.op);
        source.avoidable += std::min(sync.idle, waited.duration());
    }
    std::ranges::stable_sort(sources, std::greater(),
                             [](const SyncSource& source) { return source.idle.time; });
    return sources;
}

Found hostSync(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const std::vector<Sync> syncs =
        findSyncs(input.profile, slicesOf(pace.steadySlices, {IdleCause::Sync}));
    if (syncs.empty()) return {};
    const std::vector<SyncSource> sources = sourcesOf(input.profile.trace, syncs);

    Finding finding = coverIdle(breakdown, {IdleCause::Sync});
    if (share(*finding.steadyTime, pace.steady.judged()) > kWaitingShare)
        finding.explains = Verdict::LaunchBound;
    finding.evidence = {
        prose("The host waits for the GPU to drain, so the GPU then has nothing queued. The idle "
              "time that follows is {}.",
              findingSizeText(breakdown, finding))};
    finding.sites.clear();
    Nanos avoidable{};
    for (const SyncSource& source : sources) {
        avoidable += source.avoidable;
        if (finding.evidence.size() > kListed) continue;
        finding.evidence.push_back(
            prose("`{}`{}: {}, and {} of that idle time.", source.cause,
                  source.site.empty() ? Prose{} : prose(" in `{}`", callSiteText(source.site)),
                  counted(source.idle.calls, "time"),
                  formatPercent(share(source.idle.time, *finding.steadyTime))));
        if (!source.site.empty())
            finding.sites.push_back({.site = source.site, .time = source.idle.time});
    }
    finding.subject = "Idling after host syncs";
    finding.title = prose("Host syncs leave the GPU idle for {}, led by `{}`",
                          findingShareText(breakdown, finding), sources.front().cause);
    finding.saving = Saving{
        Nanos{}, scaled(finding.time, share(avoidable, *finding.steadyTime)),
        prose(
            "At most the time that the host spent waiting, which it could have spent launching.")};
    finding.pathA = prose(
        "Keep the value on the GPU: replace `.item()`, `.cpu()` and `if tensor:` with tensor ops "
        "such as `torch.where`, or read it less often. A sync also prevents graph capture.");
    finding.pathB = prose(
        "Copy with `non_blocking=True` through pinned memory, and read the result a step later. "
        "`torch.cuda.set_sync_debug_mode(\"warn\")` reports every sync.");
    return {finding};
}

}  // namespace

const FindingRule kHostSyncRule{
    .name = "host-sync",
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = hostSync,
};

}  // namespace roofwalk
