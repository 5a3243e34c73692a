#include "model/derived_track.h"

namespace roofwalk {
namespace {

using DerivedKind = DerivedTrack::Kind;
using DerivedPieces = std::vector<DerivedTrack::Piece>;

void sortPiecesByStart(DerivedPieces& pieces) {
    std::ranges::stable_sort(pieces, {},
                             [](const DerivedTrack::Piece& piece) { return piece.range.start; });
}

void addStretchesNotReplayed(DerivedPieces& pieces, TimeRange extent,
                             std::vector<TimeRange> windows) {
    std::ranges::sort(windows, {}, &TimeRange::start);
    windows.push_back({extent.end, extent.end});
    Nanos from = extent.start;
    for (const TimeRange window : windows) {
        if (window.start > from) pieces.push_back({DerivedKind::NotReplayed, {from, window.start}});
        from = std::max(from, window.end);
    }
}

std::string predictedStreamTitle(const Trace& trace, StreamId id) {
    const Stream& stream = trace.streams[id];
    const std::string number = std::to_string(stream.number);
    if (trace.devices.size() == 1) return "Stream " + number;
    return "GPU " + std::to_string(trace.devices[stream.device].number) + ", stream " + number;
}

}  // namespace

DerivedTrack::DerivedTrack(std::string title, std::vector<Piece> pieces)
    : m_title(std::move(title)), m_pieces(std::move(pieces)) {
    sortPiecesByStart(m_pieces);
    for (const Piece& piece : m_pieces) {
        m_starts.push_back(piece.range.start);
        m_ends.push_back(piece.range.end);
    }
    LanePacker packer({m_starts, m_ends});
    for (std::uint32_t row = 0; row < m_pieces.size(); ++row) packer.add(row);
    m_lanes = packer.finish({});
}

std::shared_ptr<const DerivedTrack> criticalTrackOf(const Profile& profile,
                                                    const CriticalPath& path) {
    DerivedPieces pieces;
    for (const EventId event : path.events)
        pieces.push_back({DerivedKind::CriticalWork, profile.trace.gpu.range(event), event});
    for (const CriticalPath::HostStretch& stretch : path.host)
        pieces.push_back({DerivedKind::CriticalHost, stretch.range});
    addStretchesNotReplayed(pieces, profile.trace.extent, path.windows);
    sortPiecesByStart(pieces);

    // The links of a chain do not overlap, but the host's clock and the GPU's can disagree. Work is
    // drawn as it was recorded, and the rest gives way.
    DerivedPieces chain;
    for (DerivedTrack::Piece piece : pieces) {
        if (!chain.empty() && chain.back().kind != DerivedKind::CriticalWork)
            chain.back().range.end =
                std::clamp(piece.range.start, chain.back().range.start, chain.back().range.end);
        if (!chain.empty()) piece.range.start = std::max(piece.range.start, chain.back().range.end);
        if (piece.range.duration() > Nanos{}) chain.push_back(piece);
    }
    std::erase_if(chain, [](const auto& piece) { return piece.range.duration() == Nanos{}; });
    return std::make_shared<const DerivedTrack>("Critical path", std::move(chain));
}

DerivedTracks predictedTracksOf(const Profile& profile, const PredictedStep& step) {
    DerivedPieces length{{DerivedKind::PredictedStep, step.predicted}};
    if (step.predicted.end < step.recorded.end)
        length.push_back({DerivedKind::Saved, {step.predicted.end, step.recorded.end}});
    DerivedTracks tracks{std::make_shared<const DerivedTrack>("Predicted step", std::move(length))};

    std::map<StreamId, DerivedPieces> streams;
    for (const auto& [event, range] : step.events)
        streams[profile.trace.gpu.stream[event]].push_back(
            {DerivedKind::PredictedWork, range, event});
    for (auto& [stream, pieces] : streams) {
        tracks.push_back(std::make_shared<const DerivedTrack>(
            predictedStreamTitle(profile.trace, stream), std::move(pieces)));
    }
    return tracks;
}

}  // namespace roofwalk
