#pragma once

#include "analysis/memory/curve.h"
#include "widgets/canvas/viewport.h"
#include "widgets/common/painting.h"

// What the memory view's chart and the timeline's memory tracks draw alike.
namespace roofwalk {

inline QColor memoryTrackColor() {
    return 0x8C9BB2;
}

// The time under a column of pixels; at least a nanosecond.
TimeRange sliceAt(const Viewport& viewport, double x);
// The highest point within a few pixels, so that a narrow peak can be hit. Before the first event,
// that event.
MemoryPoint pointNear(const Profile& profile, PoolId pool, const Viewport& viewport, double x);
HoverCard memoryCard(const Profile& profile, MemoryPoint point, const QColor& color);

// A line through one height for each column of pixels, from `left` on.
void paintStairs(QPainter& painter, int left, std::span<const int> ys, const QColor& color);
// A line down `area` where a point lies, with a dot at its total. `top` is the total at the area's
// top.
void paintMomentMark(QPainter& painter, const Profile& profile, MemoryPoint point,
                     const Viewport& viewport, const QRectF& area, Bytes top);

}  // namespace roofwalk
