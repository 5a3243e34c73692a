#pragma once

#include "model/derived_track.h"
#include "widgets/common/painting.h"
#include "widgets/timeline/span_look.h"

// How the critical path and the predicted step look, and what is said of their pieces.
namespace roofwalk {

// All three must outlive it.
BarStyle derivedStyle(const Timeline& timeline, const SpanPalette& palette,
                      const DerivedTrack& track);

HoverCard derivedCard(const Timeline& timeline, const SpanPalette& palette,
                      const DerivedTrack::Piece& piece);

}  // namespace roofwalk
