#pragma once

#include <QPainter>

#include "widgets/canvas/viewport.h"

namespace roofwalk {

struct Tick {
    Nanos time{};
    QString label;
};

// Round times from `origin`, at least `spacing` pixels apart, with as many digits
// as tell them apart.
std::vector<Tick> ticksOf(const Viewport& viewport, Nanos origin, double spacing);

// The ticks along the top, and their lines down to `bottom`.
void paintRuler(QPainter& painter, const Viewport& viewport, Nanos origin, int height, int bottom);

// Veils what lies outside `range`, and writes its length on the ruler.
void paintMeasure(QPainter& painter, const Viewport& viewport, TimeRange range, int height,
                  int bottom);

}  // namespace roofwalk
