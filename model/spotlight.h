#pragma once

#include "analysis/layout/timeline.h"
#include "model/selection.h"
#include "model/snapshot.h"

namespace roofwalk {

// What the selection, the search and the filters light up on a timeline.
struct Spotlight {
    // For each track that fades, what stays lit of each of its lanes. Empty for the other tracks.
    Table<TrackId, std::vector<Lane>> lanes;
    // What next and previous step through, in order of start: GPU events, the gaps of a finding on
    // idle time, or ops on a trace with no GPU work.
    std::vector<SpanRef> matches;
};

// One selected call or event fades nothing, as it has an outline; its matches are its op group's.
Spotlight spotlightOf(const Timeline& timeline, const Snapshot& snapshot,
                      const Selection& selection, const Job& job = {});

// Keeps lit only what is on the path too. With nothing else lit, the matches are the path's events.
Spotlight narrowedToPath(Spotlight spotlight, const Timeline& timeline, const CriticalPath& path,
                         const Job& job = {});

// What a click on a span selects: its event or its call, else all that this one run of it
// launched, under `title`.
Selection selectionOfSpan(const Timeline& timeline, SpanRef span, std::string title);

// Nothing for a span that no thread's track shows, such as a step's annotation.
std::optional<SpanRef> spanOnTimeline(const Timeline& timeline, HostSpan span);

}  // namespace roofwalk
