#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/category_details.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/layout/roofline.h"
#include "analysis/ops/op_name.h"
#include "analysis/report/caution.h"
#include "analysis/report/exhibits.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/palette.h"
#include "analysis/report/render/html.h"
#include "analysis/report/render/svg.h"
#include "analysis/report/report.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostDrawnDots = 400;
constexpr std::size_t kMostLabelledDots = 6;

std::string plainTick(double value) {
    return value >= 1 && value < 1e15 ? formatCount(std::llround(value))
                                      : fmt::format("{:g}", value);
}

std::string teraTick(double value) {
    return plainTick(value / kTera);
}

std::string gigaTick(double value) {
    return plainTick(value / kGiga);
}

std::string bytesTick(double value) {
    constexpr const char* kUnits[] = {"B", "kB", "MB", "GB", "TB"};
    const int unit = std::clamp(static_cast<int>(std::lround(std::log10(value))) / 3, 0, 4);
    return fmt::format("{} {}", plainTick(value / std::pow(1e3, unit)), kUnits[unit]);
}

// A tail of tiny calls would stretch the axes until the dots that matter were a smudge.
std::vector<Dot> dotsWorthDrawing(std::vector<Dot> dots) {
    constexpr double kVisibleShare = 0.002;  // of the longest
    std::size_t kept = std::min(dots.size(), kMostDrawnDots);
    while (kept > 1 && share(dots[kept - 1].time, dots.front().time) < kVisibleShare) --kept;
    dots.resize(kept);
    return dots;
}

std::vector<double> coordinates(const std::vector<Dot>& dots, double Dot::*axis) {
    std::vector<double> values;
    for (const Dot& dot : dots) values.push_back(dot.*axis);
    return values;
}

svg::LogChart flopChart(const Breakdown& breakdown, const std::vector<Roof>& roofs,
                        const std::vector<Dot>& dots) {
    std::vector<double> xs = coordinates(dots, &Dot::x);
    std::vector<double> ys = coordinates(dots, &Dot::y);
    for (const Roof& roof : roofs) {
        xs.push_back(2 * roof.peak / breakdown.gpu->bandwidth);
        ys.push_back(roof.peak);
    }
    svg::LogChart chart(svg::axisAround(xs, "Arithmetic intensity (FLOP/byte)", plainTick),
                        svg::axisAround(ys, "TFLOP/s", teraTick));
    const double left = chart.lowest().x;
    const double right = chart.highest().x;
    const auto drawRoof = [&](double rate, double bandwidth, bool dashed) {
        const double ridge = std::max(left, rate / bandwidth);
        chart.line({{left, std::min(rate, left * bandwidth)}, {ridge, rate}, {right, rate}},
                   dashed);
    };
    for (const Roof& roof : roofs) {
        drawRoof(roof.peak, breakdown.gpu->bandwidth, false);
        drawRoof(roof.achievable, achievableBandwidth(*breakdown.gpu), true);
        chart.label({right, roof.peak}, 0,
                    fmt::format("{} {}", mathLabel(roof.math), formatFlopRate(roof.peak)), true);
    }
    if (!roofs.empty()) {
        const double bandwidth = breakdown.gpu->bandwidth;
        const double foot = std::max(left, chart.lowest().y / bandwidth);
        const double x = std::pow(foot, 0.3) * std::pow(roofs.back().peak / bandwidth, 0.7);
        chart.label({x, x * bandwidth}, 0, formatBandwidth(bandwidth), true);
    }
    return chart;
}

svg::LogChart bandwidthChart(const Breakdown& breakdown, const std::vector<Dot>& dots) {
    std::vector<double> ys = coordinates(dots, &Dot::y);
    if (breakdown.gpu) ys.push_back(breakdown.gpu->bandwidth);
    svg::LogChart chart(
        svg::axisAround(coordinates(dots, &Dot::x), "Bytes moved per call", bytesTick),
        svg::axisAround(ys, "GB/s", gigaTick));
    if (!breakdown.gpu) return chart;
    const double peak = breakdown.gpu->bandwidth;
    const double achievable = achievableBandwidth(*breakdown.gpu);
    chart.line({{chart.lowest().x, peak}, {chart.highest().x, peak}}, false);
    chart.line({{chart.lowest().x, achievable}, {chart.highest().x, achievable}}, true);
    chart.label({chart.lowest().x, peak}, 0, "peak " + formatBandwidth(peak), true);
    return chart;
}

// Labels carry the row numbers of the table of operations.
void drawDots(svg::LogChart& chart, const Breakdown& breakdown, const std::vector<Dot>& dots,
              std::optional<Category> only, bool linksToRows = false) {
    constexpr std::size_t kLongestTooltip = 400;  // characters
    const auto radiusOf = [&](const Dot& dot) {
        return 3 + 11 * std::sqrt(share(dot.time, dots.front().time));
    };
    for (const Dot& dot : dots) {
        const OpGroup& group = breakdown.profile->groups[dot.group];
        chart.dot(
            {dot.x, dot.y}, radiusOf(dot), categoryColor(group.category, group.kind),
            fmt::format("{}: {}", elide(opLabel(group) + ' ' + opDetail(group), kLongestTooltip),
                        formatTime(dot.time)),
            linksToRows ? htmlAnchor({Link::To::Op, breakdown.rowOfGroup[dot.group]}) : "");
    }
    const std::vector<const GroupStats*> rows =
        only ? groupsIn(breakdown, *only) : std::vector<const GroupStats*>{};
    for (const Dot& dot : firstOf(dots, kMostLabelledDots)) {
        const std::string label = opLabel(breakdown.profile->groups[dot.group]);
        const std::string_view name = withoutAten(label);
        const auto row = std::ranges::find(rows, dot.group, &GroupStats::id);
        const std::string number =
            row == rows.end() ? "" : fmt::format("#{} ", row - rows.begin() + 1);
        chart.label({dot.x, dot.y}, radiusOf(dot), number + elide(name, 28));
    }
}

std::string chartKey(const Breakdown& breakdown) {
    const std::string key = "A dot's size shows its GPU time.";
    return breakdown.gpu ? key + " Solid: data-sheet peak. Dashed: achievable." : key;
}

std::vector<std::string> chartNotes(const Breakdown& breakdown, const Roofline& roofline,
                                    std::size_t hidden) {
    std::string legend = chartKey(breakdown);
    if (hidden > 0)
        legend += fmt::format(" Left out: {}.",
                              counted(static_cast<std::int64_t>(hidden), "minor group"));
    std::vector<std::string> notes{legend};
    if (roofline.modelled < roofline.total) {
        notes.push_back(fmt::format("Not drawn, as its cost is unknown: {} of {}.",
                                    formatTime(roofline.total - roofline.modelled),
                                    formatTime(roofline.total)));
    }
    if (const std::string caution = cautionText(breakdown); !caution.empty())
        notes.push_back(caution);
    return notes;
}

Nanos timeOfDots(std::span<const Dot> dots) {
    Nanos time{};
    for (const Dot& dot : dots) time += dot.time;
    return time;
}

// For a page that lists the `listedRows` longest ops.
doc::Blocks linkedChart(const Breakdown& breakdown, const std::vector<Dot>& all,
                        std::size_t listedRows, std::string_view title,
                        const std::function<svg::LogChart(const std::vector<Dot>&)>& chartAround) {
    std::vector<Dot> dots = dotsWorthDrawing(all);
    std::erase_if(dots,
                  [&](const Dot& dot) { return breakdown.rowOfGroup[dot.group] >= listedRows; });
    const std::span rest = std::span(all).subspan(dots.size());
    std::vector<std::string> notes;
    if (!rest.empty())
        notes.push_back(fmt::format("Left out: {}, with {}.",
                                    counted(std::ssize(rest), "minor op group"),
                                    formatTime(timeOfDots(rest))));
    if (dots.empty()) return doc::paragraph(join(notes, " "));

    svg::LogChart chart = chartAround(dots);
    drawDots(chart, breakdown, dots, std::nullopt, true);
    doc::Legend legend;
    for (const Dot& dot : dots) {
        const OpGroup& group = breakdown.profile->groups[dot.group];
        const std::pair entry(std::string(categoryLabel(group.category, group.kind)),
                              categoryColor(group.category, group.kind));
        if (std::ranges::count(legend.colors, entry) == 0) legend.colors.push_back(entry);
    }
    return doc::exhibit(doc::Drawing{chart.document(title, notes)}) +
           doc::exhibit(std::move(legend));
}

}  // namespace

doc::Blocks rooflineBlocks(const Breakdown& breakdown, std::size_t mostRows) {
    const Roofline roofline = rooflineOf(breakdown);
    if (roofline.bandwidthDots.empty() && roofline.dots.empty()) {
        const doc::Blocks why = whyMissing(
            breakdown, {Capability::GpuWork, Capability::Ops, Capability::Shapes}, "roofline");
        return why.empty() ? doc::paragraph(coverageText(roofline)) : why;
    }
    std::vector<Dot> withoutFlops = roofline.bandwidthDots;
    std::erase_if(withoutFlops,
                  [&](const Dot& dot) { return breakdown.find(dot.group)->flopRate > 0; });
    const doc::Blocks computing = linkedChart(
        breakdown, roofline.dots, mostRows, "Ops that compute",
        [&](const std::vector<Dot>& dots) { return flopChart(breakdown, roofline.roofs, dots); });
    doc::Blocks moving =
        linkedChart(breakdown, withoutFlops, mostRows, "Bandwidth against size",
                    [&](const std::vector<Dot>& dots) { return bandwidthChart(breakdown, dots); });
    if (!moving.empty()) {
        const Nanos time = timeOfDots(withoutFlops);
        moving = doc::exhibit(doc::Fold{
            .title = "Ops that only move data",
            .body = std::move(moving),
            .detail = prose("{}, {} of GPU time", time, formatPercent(share(time, roofline.total))),
            .isOpen = time > timeOfDots(roofline.dots)});
    }
    return whyMissing(breakdown, {Capability::Peaks}, "roofs") +
           doc::sentences({"Each dot is a row of the ops below.", chartKey(breakdown),
                           coverageText(roofline)}) +
           computing + moving;
}

std::string rooflineSvg(const Breakdown& breakdown, std::optional<Category> only) {
    const Roofline roofline = rooflineOf(breakdown, only);
    // Without matrix maths the ridge is out of reach, and copies have no FLOPs to plot at all.
    const bool byFlops = std::ranges::any_of(roofline.dots, [&](const Dot& dot) {
        const auto& efficiency = breakdown.find(dot.group)->efficiency;
        const Math math = breakdown.profile->groups[dot.group].knownCost()->math;
        return !only || math != Math::VectorFp32 || !efficiency ||
               efficiency->bound == Bound::Compute;
    });
    const std::vector<Dot>& all = byFlops ? roofline.dots : roofline.bandwidthDots;
    const std::vector<Dot> dots = dotsWorthDrawing(all);
    svg::LogChart chart =
        byFlops ? flopChart(breakdown, roofline.roofs, dots) : bandwidthChart(breakdown, dots);
    drawDots(chart, breakdown, dots, only);

    std::string title = fmt::format("{} in {}", only ? categoryLabel(*only) : "Ops",
                                    elide(breakdown.profile->name, 44));
    if (breakdown.gpu) title += ", on " + elide(breakdown.gpu->name, 24);
    return chart.document(
        title, chartNotes(breakdown, roofline, roofline.bandwidthDots.size() - dots.size()));
}

}  // namespace roofwalk
