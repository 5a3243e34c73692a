#include "analysis/schedule/change.h"

#include <algorithm>
#include <iterator>

namespace roofwalk {

void WorkEdit::absorb(const WorkEdit& other) {
    remaining = {std::min(remaining.low, other.remaining.low),
                 std::min(remaining.likely, other.remaining.likely),
                 std::min(remaining.high, other.remaining.high)};
    losesLaunch |= other.losesLaunch;
    stopsBlocking |= other.stopsBlocking;
}

Change combined(const Change& one, const Change& other) {
    Change both{.capturesGraph = one.capturesGraph || other.capturesGraph,
                .compiles = one.compiles || other.compiles,
                .dropsSyncs = one.dropsSyncs || other.dropsSyncs,
                .dropsLoader = one.dropsLoader || other.dropsLoader,
                .dropsWaiting = one.dropsWaiting || other.dropsWaiting,
                .host = one.host};
    both.host.insert(both.host.end(), other.host.begin(), other.host.end());

    std::vector<WorkEdit> edits;
    std::ranges::merge(one.work, other.work, std::back_inserter(edits), {}, &WorkEdit::event,
                       &WorkEdit::event);
    for (const WorkEdit& edit : edits) {
        if (!both.work.empty() && both.work.back().event == edit.event) {
            both.work.back().absorb(edit);
        } else {
            both.work.push_back(edit);
        }
    }
    return both;
}

Change changeOfEvents(std::span<const EventId> events, const WorkEdit& edit) {
    Change change;
    change.work.reserve(events.size());
    for (const EventId event : events) change.work.emplace_back(edit).event = event;
    return change;
}

}  // namespace roofwalk
