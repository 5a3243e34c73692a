#include "analysis/ranks/lead_up.h"

#include "analysis/schedule/host_work.h"

namespace roofwalk {
namespace {

// Each as a gap that the late collective ends. They are in order and do not overlap.
std::vector<Gap> lateStretches(const Profile& profile, const Ranks& ranks, std::uint32_t rank) {
    std::vector<Gap> stretches;
    for (const MatchedCollective& matched : ranks.collectives) {
        const MatchedCollective::Part& last = matched.parts[matched.last];
        // The file may have changed since it was digested.
        if (last.rank != rank || indexOf(last.event) >= profile.trace.gpu.size()) continue;
        const Nanos arrival = profile.trace.gpu.start[last.event];
        stretches.push_back(
            {.range = {arrival - matched.longestWait(), arrival}, .next = last.event});
    }
    std::ranges::sort(stretches, {}, [](const Gap& stretch) { return stretch.range.end; });
    for (std::size_t row = 1; row < stretches.size(); ++row) {
        stretches[row].range.start =
            std::max(stretches[row].range.start, stretches[row - 1].range.end);
    }
    return stretches;
}

}  // namespace

LeadUp leadUpOf(const Profile& profile, const Ranks& ranks, std::uint32_t rank) {
    const Trace& trace = profile.trace;
    LeadUp leadUp;
    std::map<std::string_view, Nanos> timeOfOp;
    std::vector<IdleSlice> idle;
    std::size_t firstLive = 0;  // every event before it ended before the current stretch
    for (const Gap& stretch : lateStretches(profile, ranks, rank)) {
        leadUp.total += stretch.range.duration();
        Nanos reached = std::clamp(trace.extent.start, stretch.range.start, stretch.range.end);
        leadUp.beforeRecording += reached - stretch.range.start;
        const auto idleUntil = [&](Nanos time) {
            if (time <= reached) return;
            idle.push_back({.range = {reached, time}, .next = stretch.next});
            leadUp.idle += time - reached;
            reached = time;
        };
        while (firstLive < trace.gpu.size() &&
               trace.gpu.end[static_cast<EventId>(firstLive)] <= reached)
            ++firstLive;
        for (std::size_t row = firstLive; row < trace.gpu.size(); ++row) {
            const auto event = static_cast<EventId>(row);
            if (trace.gpu.start[event] >= stretch.range.end) break;
            if (trace.deviceOf(event) != trace.deviceOf(stretch.next)) continue;
            idleUntil(trace.gpu.start[event]);
            // Where kernels overlap the earlier takes the time, so that the parts add up.
            const Nanos end = std::min(trace.gpu.end[event], stretch.range.end);
            if (end <= reached) continue;
            const OpGroup& group = profile.groups[profile.groupOf(event)];
            timeOfOp[operationName(group)] += end - reached;
            reached = end;
        }
        idleUntil(stretch.range.end);
    }
    leadUp.ops.assign(timeOfOp.begin(), timeOfOp.end());
    std::ranges::stable_sort(leadUp.ops, std::greater{}, [](const auto& op) { return op.second; });
    const HostWork work = hostWorkDuring(profile, idle);
    // Where no frame covers most of it, the one that covers more than any other.
    const BusyFrame* frame = frameToBlame(profile, work);
    if (!frame && !work.chain.empty()) frame = &work.chain.front();
    if (frame) leadUp.hostWork = frameText(profile.text(frame->name));
    return leadUp;
}

}  // namespace roofwalk
