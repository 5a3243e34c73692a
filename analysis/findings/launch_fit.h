#pragma once

#include "analysis/findings/wording.h"

// What a group's arguments and launch say about why it is slow. Each gives a sentence of evidence
// if it applies.
namespace roofwalk {

std::optional<Prose> smallGrid(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> thinLastWave(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> wastedTiles(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> skinnyShape(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> stridedInput(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> unvectorisedKernel(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> lowOccupancy(const Breakdown& breakdown, const GroupStats& stats);
std::optional<Prose> transposeOverhead(const Breakdown& breakdown, const GroupStats& stats);

}  // namespace roofwalk
