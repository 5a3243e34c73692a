#pragma once

#include "analysis/layout/lanes.h"
#include "analysis/schedule/whatif/critical_path.h"

namespace roofwalk {

// A track of the timeline that the step model gives, and not the trace.
class DerivedTrack {
public:
    enum class Kind : std::uint8_t {
        CriticalWork,
        CriticalHost,
        NotReplayed,
        PredictedStep,
        Saved,
        PredictedWork
    };
    struct Piece {
        Kind kind = Kind::CriticalWork;
        TimeRange range;
        EventId event = kNone<EventId>;  // of work
    };

    DerivedTrack(std::string title, std::vector<Piece> pieces);
    // Its lanes point into it.
    DerivedTrack(const DerivedTrack&) = delete;
    DerivedTrack& operator=(const DerivedTrack&) = delete;

    const std::string& title() const { return m_title; }
    std::span<const Piece> pieces() const { return m_pieces; }  // the lanes' rows, by start
    std::span<const Lane> lanes() const { return m_lanes; }

private:
    std::string m_title;
    std::vector<Piece> m_pieces;
    std::vector<Nanos> m_starts;
    std::vector<Nanos> m_ends;
    std::vector<Lane> m_lanes;
};

using DerivedTracks = std::vector<std::shared_ptr<const DerivedTrack>>;

// The path in one lane, between the stretches of the trace that have none.
std::shared_ptr<const DerivedTrack> criticalTrackOf(const Profile& profile,
                                                    const CriticalPath& path);

// The step's length, and then each of its streams.
DerivedTracks predictedTracksOf(const Profile& profile, const PredictedStep& step);

}  // namespace roofwalk
