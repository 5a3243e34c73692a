#include <map>

#include "analysis/base/first_of.h"
#include "analysis/base/text.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/rule.h"
#include "analysis/ops/op_name.h"
#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

// PyTorch synchronises within this of a blocking copy.
constexpr Nanos kCopyToSync = std::chrono::microseconds(50);

// A call that blocked the launching thread until the GPU had drained.
struct Sync {
    ThreadId thread{};
    std::size_t row = 0;
    EventId next{};
    Nanos idle{};
};

// It counts from the start of a copy that it follows at once, and is nothing for a synchronise that
// found the GPU idle.
Nanos timeWaited(const Profile& profile, const IdleSlice& slice) {
    const RuntimeCalls& calls = profile.trace.threads[profile.links[slice.next].thread].runtime;
    const auto isCopy = [&](std::size_t row) {
        return profile.roles[calls.name[row]] == RuntimeRole::Memcpy;
    };
    const std::size_t row = slice.sync;
    if (row > 0 && isCopy(row - 1) && calls.start[row] - calls.end[row - 1] < kCopyToSync)
        return calls.end[row] - calls.start[row - 1];
    return isCopy(row) || calls.start[row] < slice.range.start ? calls.range(row).duration()
                                                               : Nanos{};
}

// Without the sync, the host would have been only as much earlier as it waited. The rest of the gap
// is host code that happens to follow.
std::vector<IdleSlice> idleCausedBySyncs(const Profile& profile,
                                         std::span<const IdleSlice> slices) {
    std::vector<IdleSlice> caused;
    EventId gap = kNone<EventId>;
    Nanos left{};
    for (IdleSlice slice : slicesOf(slices, {IdleCause::Sync})) {
        if (std::exchange(gap, slice.next) != slice.next) left = timeWaited(profile, slice);
        slice.range.start = std::max(slice.range.start, slice.range.end - left);
        left -= slice.range.duration();
        if (slice.range.duration() > Nanos{}) caused.push_back(slice);
    }
    return caused;
}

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
    CopyDirection copy = CopyDirection::Unknown;  // of what it waited for
    Tally idle;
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

// The direction of the copy that the host launched just before it waited, or that it waited in.
CopyDirection copyAwaited(const Profile& profile, const Sync& sync) {
    constexpr std::size_t kMostEventsBack = 64;  // other streams may have run more since
    for (std::size_t back = 1; back <= std::min(kMostEventsBack, indexOf(sync.next)); ++back) {
        const EventLinks& links = profile.links[static_cast<EventId>(indexOf(sync.next) - back)];
        if (links.thread == sync.thread && links.launch <= sync.row && links.launch + 1 >= sync.row)
            return profile.kernels[profile.paths[links.path].kernel].copy.direction;
    }
    return CopyDirection::Unknown;
}

// Longest first.
std::vector<SyncSource> sourcesOf(const Profile& profile, std::span<const Sync> syncs) {
    const Trace& trace = profile.trace;
    Stacks stacks;
    const std::vector<Surroundings> surroundings = surroundingsOf(trace, syncs, stacks);
    const CallSites sites(stacks, trace.strings);
    const Table<StackId, StackId> outermostOps = stacks.outermost([&](const StackNode& node) {
        return node.kind == FrameKind::Op && isAtenOp(trace.strings[node.name]);
    });
    std::vector<SyncSource> sources;
    std::map<std::pair<std::string, CopyDirection>, std::size_t> rowOfSource;
    Memo<3, std::size_t> rowOfStack;
    for (const Sync& sync : syncs) {
        const Thread& thread = trace.threads[sync.thread];
        const Surroundings& here = surroundings[&sync - syncs.data()];
        const CopyDirection copy = copyAwaited(profile, sync);
        const auto findRow = [&] {
            const StackId op = here.stack == kNone<StackId> ? here.stack : outermostOps[here.stack];
            const StringId cause =
                op == kNone<StackId> ? thread.runtime.name[sync.row] : stacks[op].name;
            SyncSource source{std::string(trace.strings[cause]), sites[here.stack], copy};
            const auto [entry, isNew] = rowOfSource.try_emplace(
                {source.cause + callSiteText(source.site), copy}, sources.size());
            if (isNew) sources.push_back(std::move(source));
            return entry->second;
        };
        SyncSource& source =
            sources[rowOfStack.get(findRow, here.stack, thread.runtime.name[sync.row], copy)];
        source.idle += {.calls = 1, .time = sync.idle};
    }
    std::ranges::stable_sort(sources, std::greater(),
                             [](const SyncSource& source) { return source.idle.time; });
    return sources;
}

bool isExplicit(const SyncSource& source) {
    return !isAtenOp(source.cause) && source.copy == CopyDirection::Unknown;
}

Prose syncAdvice(const SyncSource& source) {
    const std::string_view op = withoutAten(source.cause);
    if (isExplicit(source)) {
        return prose(
            "The code calls `{}` itself. If that is only there for timing, this gap is not in "
            "a real run. Otherwise, wait later, or let a stream wait for an event.",
            source.cause);
    }
    if (source.copy == CopyDirection::ToDevice) {
        if (op.starts_with("index"))
            return "The indices are on the host, and copying them waits for all earlier work. Keep "
                   "them on the GPU.";
        return prose(
            "This copy to the GPU waits for all earlier work. Make it from pinned memory with "
            "`non_blocking=True`, or create the tensor on the GPU.");
    }
    if (op == "is_nonzero")
        return prose(
            "The code branches on a tensor. Use `torch.where`, or decide from values that the host "
            "has.");
    if (isOneOf(op, {"item", "_local_scalar_dense"}))
        return prose(
            "Keep the value on the GPU in place of calling `.item()`, or read it less often.");
    if (source.copy == CopyDirection::Unknown && isOneOf(op, {"to", "_to_copy", "copy_"}))
        return prose("Make this copy to or from pinned memory, with `non_blocking=True`.");
    if (isOneOf(op, {"to", "_to_copy", "copy_"}) || !isAtenOp(source.cause))
        return "Leave the result on the GPU for longer, or read several at once.";
    return prose(
        "`{}` reads a size or a check back from the GPU. Use a form with fixed sizes, such as a "
        "mask with `torch.where`.",
        source.cause);
}

void listSyncSources(Finding& finding, std::span<const SyncSource> sources) {
    using doc::Column;
    doc::Table table{{{"Call", Column::LongName},
                      {"Times", Column::Number},
                      {"Of this", Column::Number},
                      {"Called from", Column::LongName}}};
    finding.sites.clear();
    for (const SyncSource& source : firstOf(sources, kListed)) {
        table.rows.push_back({code(source.cause), formatCount(source.idle.calls),
                              formatPercent(share(source.idle.time, *finding.steadyTime)),
                              code(callSiteText(source.site))});
        if (!source.site.empty())
            finding.sites.push_back({.site = source.site, .time = source.idle.time});
    }
    finding.listing = withoutEmptyColumns(std::move(table));
}

Found hostSync(const RuleInput& input) {
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const std::vector<IdleSlice> steady = idleCausedBySyncs(input.profile, pace.steadySlices);
    const std::vector<Sync> syncs = findSyncs(input.profile, steady);
    if (syncs.empty()) return {};
    const std::vector<SyncSource> sources = sourcesOf(input.profile, syncs);

    Finding finding = coverIdle(breakdown, idleCausedBySyncs(input.profile, pace.slices), steady);
    if (share(pace.steady.idle[IdleCause::Sync], pace.steady.judged()) > kWaitingShare)
        finding.explains = Verdict::LaunchBound;
    finding.evidence = {
        "The host waits for the GPU to drain, so the GPU then has nothing queued. Of each gap, "
        "this counts at most as long as the host waited."};
    if (pace.verdict == Verdict::LaunchBound && !std::ranges::all_of(sources, isExplicit)) {
        finding.mattersAtAnySize = true;
        finding.evidence.emplace_back(
            "No graph can hold such a wait, so it also keeps the step from being captured whole.");
    }
    listSyncSources(finding, sources);
    finding.subject = "Idling after host syncs";
    finding.title = prose("Host syncs leave the GPU idle for {}, led by `{}`",
                          findingShareText(breakdown, finding), sources.front().cause);
    // So little idle time is not why it is listed.
    if (finding.mattersAtAnySize && shareOf(breakdown, finding) < kLeastFindingShare) {
        finding.subject = "Host syncs in the way of a graph";
        finding.title =
            prose("Host syncs, led by `{}`, would split a GPU graph", sources.front().cause);
    }
    finding.saving = Saving{Nanos{}, finding.time, "The largest saving closes all these gaps."};
    finding.fix = Change{.dropsSyncs = true};
    finding.pathA = syncAdvice(sources.front());
    finding.pathB = isExplicit(sources.front()) ? prose(
                                                      "To time GPU work without waiting for it, "
                                                      "record a `torch.cuda.Event` on each side.")
                                                : prose(
                                                      "`torch.cuda.set_sync_debug_mode(\"warn\")` "
                                                      "reports each hidden sync as it happens.");
    if (sources.front().copy == CopyDirection::ToHost)
        finding.pathB = prose(
            "Copy it into pinned memory with `non_blocking=True`, and read it a step later. {}",
            finding.pathB);
    return {finding};
}

}  // namespace

const FindingRule kHostSyncRule{
    .name = "host-sync",
    .needs = {Capability::Timestamps, Capability::Launches},
    .find = hostSync,
};

}  // namespace roofwalk
