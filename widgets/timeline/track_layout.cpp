#include "widgets/timeline/track_layout.h"

#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

void insertAfterGpus(TrackLayout& layout, Band band) {
    band.section = SIZE_MAX;
    band.top = layout.gpuHeight;
    const auto next = std::ranges::lower_bound(layout.bands, band.top, {}, &Band::top);
    for (Band& later : std::span(next, layout.bands.end())) later.top += band.height;
    layout.bands.insert(next, band);
    layout.gpuHeight += band.height;
    layout.height += band.height;
}

void insertUnsectioned(TrackLayout& layout, const Profile& profile, const DerivedTracks& derived,
                       int laneHeight) {
    for (const auto& track : derived) {
        const int height =
            static_cast<int>(track->lanes().size()) * laneHeight + 2 * Band::kPadding;
        insertAfterGpus(layout,
                        {.height = height, .laneHeight = laneHeight, .derived = track.get()});
    }
    for (const PoolId pool : profile.trace.pools.ids()) {
        if (isMainPool(profile, pool))
            insertAfterGpus(layout, {.height = em(2.6), .laneHeight = laneHeight, .pool = pool});
    }
}

}  // namespace

bool isTrackShown(TrackKind kind, PythonFrames frames) {
    if (kind == TrackKind::Frames) return frames == PythonFrames::All;
    if (kind == TrackKind::FoldedFrames) return frames == PythonFrames::Folded;
    return kind != TrackKind::OwnFrames || frames == PythonFrames::Own;
}

TrackLayout layOutTracks(const Timeline& timeline, const std::set<std::size_t>& folded,
                         PythonFrames frames, const DerivedTracks& derived) {
    const int laneHeight = em(1.15);
    const int streamLaneHeight = em(1.5);
    TrackLayout layout;
    const auto add = [&](std::size_t section, TrackId track, std::size_t lanes, int pitch) {
        const int height = static_cast<int>(lanes) * pitch + 2 * Band::kPadding;
        layout.bands.push_back({section, track, layout.height, height, pitch});
        layout.height += height;
    };
    for (std::size_t row = 0; row < timeline.sections.size(); ++row) {
        const Section& section = timeline.sections[row];
        std::vector<TrackId> shown = section.tracks;
        std::erase_if(shown,
                      [&](TrackId id) { return !isTrackShown(timeline.tracks[id].kind, frames); });
        if (shown.empty()) continue;
        if (!section.title.empty()) add(row, kNone<TrackId>, 1, laneHeight);
        if (folded.contains(row)) shown.clear();
        for (const TrackId id : shown) {
            const Track& track = timeline.tracks[id];
            add(row, id, track.lanes.size(),
                track.kind == TrackKind::Stream ? streamLaneHeight : laneHeight);
        }
        if (timeline.tracks[section.tracks.front()].thread == kNone<ThreadId>) {
            layout.gpuHeight = layout.height;
        }
    }
    insertUnsectioned(layout, *timeline.profile, derived, laneHeight);
    return layout;
}

std::set<std::size_t> quietSections(const Timeline& timeline) {
    const auto isWorking = [](const Thread& thread) {
        return thread.ops.size() + thread.runtime.size() > 0;
    };
    const Trace& trace = timeline.profile->trace;
    std::set<std::size_t> quiet;
    if (std::ranges::none_of(trace.threads, isWorking)) return quiet;
    for (std::size_t row = 0; row < timeline.sections.size(); ++row) {
        const Track& first = timeline.tracks[timeline.sections[row].tracks.front()];
        if (first.kind == TrackKind::Frames && !isWorking(trace.threads[first.thread])) {
            quiet.insert(row);
        }
    }
    return quiet;
}

std::vector<TrackId> summaryTracks(const Timeline& timeline, const Section& section) {
    std::vector<TrackId> tracks = section.tracks;
    std::erase_if(tracks, [&](TrackId id) {
        const TrackKind kind = timeline.tracks[id].kind;
        return kind != TrackKind::Stream && kind != TrackKind::Ops && kind != TrackKind::Runtime &&
               kind != TrackKind::Frames;
    });
    return tracks.empty() ? section.tracks : tracks;
}

}  // namespace roofwalk
