#include "analysis/schedule/host_work.h"

#include <algorithm>
#include <map>

#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

// A frame must fill this much of its parent's time in the gaps to be the cause.
constexpr double kLeastShareOfParent = 0.3;

// Adds each stack's time inside the gaps, which are in order, to `times`.
void addTimeByStack(const Thread& thread, const StringPool& strings,
                    std::span<const TimeRange> gaps, Stacks& stacks, Table<StackId, Nanos>& times) {
    StackWalker walker(thread, strings, stacks);
    Nanos time = Nanos::min();
    for (const TimeRange gap : gaps) {
        // Several devices can be idle at once; the thread's time counts only once.
        for (time = std::max(time, gap.start); time < gap.end;) {
            const StackId stack = walker.around({time, time + Nanos{1}}).stack;
            const Nanos until = std::min(walker.nextChange(), gap.end);
            times.resize(stacks.size());
            if (stack != kNone<StackId>) times[stack] += until - time;
            time = until;
        }
    }
}

}  // namespace

std::optional<bool> isHostLate(const Profile& profile, const Gap& gap) {
    const EventLinks& next = profile.links[gap.next];
    if (next.thread == kNone<ThreadId>) return std::nullopt;
    return profile.trace.threads[next.thread].runtime.start[next.launch] >= gap.range.start;
}

HostWork hostWorkDuring(const Profile& profile, std::span<const IdleSlice> slices) {
    std::map<ThreadId, std::vector<TimeRange>> gapsByThread;
    Nanos total{};
    for (const IdleSlice& gap : slices) {
        const ThreadId thread = profile.links[gap.next].thread;
        if (thread == kNone<ThreadId>) continue;
        gapsByThread[thread].push_back(gap.range);
        total += gap.range.duration();
    }
    Stacks stacks;
    Table<StackId, Nanos> times;
    for (auto& [thread, ranges] : gapsByThread) {
        std::ranges::sort(ranges, {}, &TimeRange::start);
        addTimeByStack(profile.trace.threads[thread], profile.trace.strings, ranges, stacks, times);
    }

    // Children come after their parents, so one pass backwards sums the tree.
    StackId root = kNone<StackId>;
    Table<StackId, StackId> longestChild(stacks.size(), kNone<StackId>);
    for (std::size_t row = stacks.size(); row-- > 0;) {
        const auto id = static_cast<StackId>(row);
        const StackId parent = stacks[id].parent;
        StackId& longest = parent == kNone<StackId> ? root : longestChild[parent];
        if (longest == kNone<StackId> || times[id] >= times[longest]) longest = id;
        if (parent != kNone<StackId>) times[parent] += times[id];
    }
    std::vector<BusyFrame> chain;
    for (StackId id = root; id != kNone<StackId>; id = longestChild[id]) {
        const Nanos parentTime = chain.empty() ? total : chain.back().time;
        if (share(times[id], parentTime) < kLeastShareOfParent) break;
        chain.push_back({stacks[id].name, stacks[id].kind, times[id]});
    }
    return {std::move(chain), total};
}

const BusyFrame* frameToBlame(const Profile& profile, const HostWork& work) {
    const BusyFrame* innermost = nullptr;
    const BusyFrame* blamed = nullptr;
    for (const BusyFrame& frame : work.chain) {
        if (!work.coversMost(frame)) break;
        innermost = &frame;
        const std::string_view name = profile.text(frame.name);
        // The insides of a numerical library are not where the user can make a change.
        if (frame.kind == FrameKind::Python && !isFrameworkFrame(name) && !isLibraryFrame(name))
            blamed = &frame;
    }
    return blamed ? blamed : innermost;
}

}  // namespace roofwalk
