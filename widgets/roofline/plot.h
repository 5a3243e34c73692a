#pragma once

#include <QColor>
#include <QLineF>
#include <QRectF>
#include <set>

#include "model/snapshot.h"
#include "widgets/canvas/plot_frame.h"

// What the roofline chart draws. Coordinates are log10 of the true values, with y upwards.
namespace roofwalk {

enum class PlotMode : std::uint8_t {
    Compute,    // FLOP/byte against FLOP/s
    Bandwidth,  // bytes per call against bytes/s
};

struct PlotDot {
    GroupId group{};
    QPointF at;
    double size = 0;  // 1 for the longest; area follows time
    QRgb color = 0;
    bool matches = true;  // the search
    Math math = Math::VectorFp32;

    double radiusIn(const PlotFrame& frame) const {
        return std::max(2.75, size * std::clamp(frame.pixels.height() / 24, 9.0, 20.0));
    }
};

// A ceiling: it rises with slope 1 until `ridge`, and is flat from there on.
struct PlotRoof {
    QPointF ridge;
    bool hasSlope = false;  // lower roofs branch off the highest one's slope
    bool isAchievable = false;
    QString label;
    std::optional<Math> math;  // none for the bandwidth's, which limits all work
    bool isDimmed = false;

    double heightAt(double x) const { return ridge.y() - std::max(0.0, ridge.x() - x); }
    bool operator==(const PlotRoof&) const = default;
};

// From an op's place in the run before to its place in the run after.
struct PlotArrow {
    QLineF line;
    QColor color;
};

using CategoryKey = std::pair<Category, Kind>;

struct Plot {
    PlotMode mode = PlotMode::Compute;
    std::vector<PlotDot> dots;    // longest first
    std::vector<PlotRoof> roofs;  // the highest data-sheet roof first
    std::vector<PlotArrow> arrows;
    QString slopeLabel;
    double shareOfTime = 1;  // that has a dot, hidden or not
    QRectF bounds;           // of the dots and ridges, with a margin; top() is the least y
};

std::span<const Dot> dotsOf(const Roofline& roofline, PlotMode mode);
Plot plotOf(const Snapshot& snapshot, PlotMode mode, const std::set<CategoryKey>& hidden);

// The plot's roofs. One is dimmed unless a selected dot of its own maths lies under its flat part;
// with none selected, any such dot. The highest stays lit if nothing is selected, or no other is.
std::vector<PlotRoof> roofsOver(const Plot& plot, std::span<const PlotDot> selected);

// The height of the data-sheet roof above a group's dot, if it has one.
std::optional<double> ceilingOf(const Breakdown& breakdown, const PlotDot& dot, PlotMode mode);

}  // namespace roofwalk
