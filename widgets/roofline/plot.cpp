#include "widgets/roofline/plot.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

// A flat line is a roof whose ridge is further left than any view reaches.
constexpr double kFarLeft = -100;

void addComputeRoofs(Plot& plot, const Roofline& roofline, const GpuSpec& gpu) {
    const auto ridgeOf = [](double flops, double bandwidth) {
        return QPointF(std::log10(flops / bandwidth), std::log10(flops));
    };
    for (const Roof& roof : roofline.roofs) {
        const bool isHighest = plot.roofs.empty();
        plot.roofs.push_back({ridgeOf(roof.peak, gpu.bandwidth), isHighest, false,
                              qt(mathLabel(roof.math)) + "  " + qt(formatFlopRate(roof.peak)),
                              roof.math});
        plot.roofs.push_back(
            {ridgeOf(roof.achievable, achievableBandwidth(gpu)), isHighest, true, {}, roof.math});
    }
    plot.slopeLabel = "Memory  " + qt(formatBandwidth(gpu.bandwidth));
}

void addBandwidthRoofs(Plot& plot, const GpuSpec& gpu) {
    plot.roofs.push_back({{kFarLeft, std::log10(gpu.bandwidth)},
                          false,
                          false,
                          "Memory  " + qt(formatBandwidth(gpu.bandwidth))});
    plot.roofs.push_back({{kFarLeft, std::log10(achievableBandwidth(gpu))}, false, true, {}});
}

struct Extent {
    double low = std::numeric_limits<double>::max();
    double high = std::numeric_limits<double>::lowest();

    void add(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    // At least a decade and a half, and then a margin for dots and labels.
    Extent padded(double below, double above) const {
        const double spare = std::max(0.0, 1.5 - (high - low));
        const double span = high - low + spare;
        return {low - spare / 2 - span * below, high + spare / 2 + span * above};
    }
};

// Dots too short to matter are often far from the rest, and would squeeze them into a corner.
QRectF boundsOf(const Plot& plot, std::span<const Dot> dots, Nanos total) {
    constexpr double kShareToFit = 0.995;
    constexpr double kShareAlwaysFitted = 0.05;
    constexpr double kMostBelowFastest = 1e4;
    const double fastest = std::ranges::max_element(dots, {}, &Dot::y)->y;
    Extent x;
    Extent y;
    Nanos fitted{};
    for (const Dot& dot : dots) {
        if (share(fitted, total) >= kShareToFit) break;
        const bool isStray =
            dot.y < fastest / kMostBelowFastest && share(dot.time, total) < kShareAlwaysFitted;
        if (isStray && &dot != dots.data()) continue;
        fitted += dot.time;
        x.add(std::log10(dot.x));
        y.add(std::log10(dot.y));
    }
    for (const PlotRoof& roof : plot.roofs) {
        y.add(roof.ridge.y());
        if (plot.mode == PlotMode::Bandwidth) continue;
        x.add(roof.ridge.x() - 0.5);
        x.add(roof.ridge.x() + 0.6);
    }
    x = x.padded(0.07, 0.07);
    y = y.padded(0.1, 0.13);
    return {QPointF(x.low, y.low), QPointF(x.high, y.high)};
}

}  // namespace

std::span<const Dot> dotsOf(const Roofline& roofline, PlotMode mode) {
    return mode == PlotMode::Compute ? roofline.dots : roofline.bandwidthDots;
}

Plot plotOf(const Snapshot& snapshot, PlotMode mode, const std::set<CategoryKey>& hidden) {
    const Breakdown& run = *snapshot.unsearched;
    const std::span<const Dot> dots = dotsOf(*snapshot.roofline, mode);
    Plot plot{.mode = mode, .bounds = {0, 0, 2, 2}};
    if (dots.empty()) return plot;
    Nanos total{};
    for (const Dot& dot : dots) {
        total += dot.time;
        const OpGroup& group = run.profile->groups[dot.group];
        if (hidden.contains({group.category, group.kind})) continue;
        plot.dots.push_back({dot.group,
                             {std::log10(dot.x), std::log10(dot.y)},
                             std::sqrt(share(dot.time, dots.front().time)),
                             colorOf(group.category, group.kind).rgb(),
                             snapshot.breakdown->find(dot.group) != nullptr,
                             group.knownCost()->math});
    }
    if (run.gpu && mode == PlotMode::Compute) addComputeRoofs(plot, *snapshot.roofline, *run.gpu);
    if (run.gpu && mode == PlotMode::Bandwidth) addBandwidthRoofs(plot, *run.gpu);
    plot.shareOfTime = share(total, snapshot.roofline->total);
    plot.bounds = boundsOf(plot, dots, total);
    return plot;
}

std::vector<PlotRoof> roofsOver(const Plot& plot, std::span<const PlotDot> selected) {
    const std::span<const PlotDot> dots = selected.empty() ? std::span(plot.dots) : selected;
    std::set<std::optional<Math>> limiting;
    for (const PlotRoof& roof : plot.roofs) {
        const auto isUnder = [&](const PlotDot& dot) {
            return dot.math == roof.math && dot.at.x() >= roof.ridge.x();
        };
        if (!roof.isAchievable && std::ranges::any_of(dots, isUnder)) limiting.insert(roof.math);
    }
    // Under the slope alone, a lower roof would only make other ops' dots look perfect.
    if (!plot.roofs.empty() && (selected.empty() || limiting.empty()))
        limiting.insert(plot.roofs.front().math);
    std::vector<PlotRoof> roofs = plot.roofs;
    std::optional<Math> highest;  // of those that limit; the slope up to it stays lit
    for (PlotRoof& roof : roofs) {
        roof.isDimmed = roof.math && !limiting.contains(roof.math);
        if (!roof.isDimmed && !highest) highest = roof.math;
        roof.hasSlope |= roof.math && roof.math == highest;
    }
    return roofs;
}

std::optional<double> ceilingOf(const Breakdown& breakdown, const PlotDot& dot, PlotMode mode) {
    if (!breakdown.gpu) return std::nullopt;
    if (mode == PlotMode::Bandwidth) return std::log10(breakdown.gpu->bandwidth);
    const std::optional<Efficiency>& efficiency = breakdown.find(dot.group)->efficiency;
    if (!efficiency || efficiency->ofPeak <= 0) return std::nullopt;
    return dot.at.y() - std::log10(efficiency->ofPeak);
}

}  // namespace roofwalk
