#include "widgets/timeline/derived_look.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

using PieceKind = DerivedTrack::Kind;

QRgb derivedColor(const Timeline& timeline, const SpanPalette& palette,
                  const DerivedTrack::Piece& piece) {
    const QRgb surface = theme().surface.rgb();
    switch (piece.kind) {
    case PieceKind::CriticalHost: return colorOf(IdleCause::Host).rgb();
    case PieceKind::NotReplayed: return theme().grid.rgb();
    case PieceKind::PredictedStep: return mixed(surface, theme().accent.rgb(), 0.55);
    case PieceKind::Saved: return mixed(surface, theme().good.rgb(), 0.22);
    default: return palette.color(spanOf(timeline, piece.event));
    }
}

QString derivedLabel(const Timeline& timeline, const DerivedTrack::Piece& piece) {
    const QString length = qt(formatTime(piece.range.duration()));
    switch (piece.kind) {
    case PieceKind::CriticalHost: return "Host · " + length;
    case PieceKind::NotReplayed: return "Not replayed, so no path";
    case PieceKind::PredictedStep: return length;
    case PieceKind::Saved: return length + " saved";
    default: return spanLabel(timeline, spanOf(timeline, piece.event));
    }
}

const char* derivedMeaning(PieceKind kind) {
    switch (kind) {
    case PieceKind::CriticalWork: return "On the critical path";
    case PieceKind::CriticalHost: return "On the critical path: the GPU waits for this";
    case PieceKind::NotReplayed: return "Only a few steps are replayed";
    case PieceKind::PredictedWork: return "As predicted";
    default: return "For the recorded step above";
    }
}

}  // namespace

BarStyle derivedStyle(const Timeline& timeline, const SpanPalette& palette,
                      const DerivedTrack& track) {
    return {
        .color = [&timeline, &palette, pieces = track.pieces()](
                     std::uint32_t row) { return derivedColor(timeline, palette, pieces[row]); },
        .label = [&timeline, pieces = track.pieces()](
                     std::uint32_t row) { return derivedLabel(timeline, pieces[row]); },
        .showsFillAsHeight = true};
}

HoverCard derivedCard(const Timeline& timeline, const SpanPalette& palette,
                      const DerivedTrack::Piece& piece) {
    HoverCard card{QColor::fromRgb(derivedColor(timeline, palette, piece)),
                   derivedLabel(timeline, piece), derivedMeaning(piece.kind)};
    if (piece.event == kNone<EventId>) return card;
    card.facts.emplace_back("Recorded",
                            qt(formatTime(timeline.profile->trace.gpu.duration(piece.event))));
    if (piece.kind == PieceKind::PredictedWork)
        card.facts.emplace_back("Predicted", qt(formatTime(piece.range.duration())));
    return card;
}

}  // namespace roofwalk
