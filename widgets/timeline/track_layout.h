#pragma once

#include <set>

#include "analysis/layout/timeline.h"
#include "model/derived_track.h"

namespace roofwalk {

enum class PythonFrames : std::uint8_t { Folded, All, Own, Hidden };

bool isTrackShown(TrackKind kind, PythonFrames frames);

// A section's heading, one of its tracks, a derived track, or a pool's memory.
struct Band {
    std::size_t section = 0;         // none of them, for a derived track or a pool
    TrackId track = kNone<TrackId>;  // none for the heading
    int top = 0;
    int height = 0;
    int laneHeight = 0;  // from one lane's top to the next one's
    const DerivedTrack* derived = nullptr;
    std::optional<PoolId> pool;

    bool isHeading() const { return track == kNone<TrackId> && !derived && !pool; }
    int bottom() const { return top + height; }
    int laneTop(std::size_t lane) const {
        return top + kPadding + static_cast<int>(lane) * laneHeight;
    }
    int barHeight() const { return laneHeight - 1; }

    static constexpr int kPadding = 2;
};

// Where a timeline's tracks lie, from 0 downwards, before any scrolling.
struct TrackLayout {
    std::vector<Band> bands;
    int gpuHeight = 0;  // of the steps and the GPUs, which come first
    int height = 0;
};

// Memory and the derived tracks come after the last GPU, and never fold.
TrackLayout layOutTracks(const Timeline& timeline, const std::set<std::size_t>& folded,
                         PythonFrames frames, const DerivedTracks& derived);

// The sections that start out folded: the frames of threads that run no op and launch nothing.
std::set<std::size_t> quietSections(const Timeline& timeline);

// The tracks whose top lanes stand for a folded section.
std::vector<TrackId> summaryTracks(const Timeline& timeline, const Section& section);

}  // namespace roofwalk
