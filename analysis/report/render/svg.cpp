#include "analysis/report/render/svg.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/unicode.h"

namespace roofwalk::svg {
namespace {

constexpr double kSmallDot = 5;  // pixels; labels may cover dots below this radius

// Decades between ticks, so that their labels never collide.
int tickStep(const LogAxis& axis) {
    return 1 + (axis.highest - axis.lowest) / 10;
}

}  // namespace

LogAxis axisAround(const std::vector<double>& values, std::string title,
                   std::string (*tickText)(double)) {
    LogAxis axis{std::move(title), tickText};
    if (values.empty()) return axis;
    // The margin keeps dots and roof labels off the frame.
    constexpr double kMargin = 0.12;
    const auto [least, most] = std::ranges::minmax(values);
    axis.lowest = static_cast<int>(std::floor(std::log10(least) - kMargin));
    axis.highest = static_cast<int>(std::ceil(std::log10(most) + kMargin));
    return axis;
}

LogChart::LogChart(LogAxis x, LogAxis y) : m_x(std::move(x)), m_y(std::move(y)) {}

Point LogChart::lowest() const {
    return {std::pow(10.0, m_x.lowest), std::pow(10.0, m_y.lowest)};
}

Point LogChart::highest() const {
    return {std::pow(10.0, m_x.highest), std::pow(10.0, m_y.highest)};
}

Point LogChart::pixel(Point data) const {
    const auto along = [](const LogAxis& axis, double value) {
        return (std::log10(value) - axis.lowest) / (axis.highest - axis.lowest);
    };
    return {std::lerp(kPlotLeft, kPlotRight, along(m_x, data.x)),
            std::lerp(kPlotBottom, kPlotTop, along(m_y, data.y))};
}

void LogChart::line(const std::vector<Point>& points, bool dashed) {
    // Cut here, and not by a clipPath, which Qt's viewer draws as a black box. A line only rises.
    std::string path;
    const auto add = [&](Point at) {
        path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', at.x, at.y);
    };
    std::optional<Point> below;
    for (const Point point : points) {
        const Point at = pixel(point);
        if (at.y > kPlotBottom) {
            below = at;
            continue;
        }
        if (const std::optional<Point> from = std::exchange(below, std::nullopt))
            add({std::lerp(from->x, at.x, (from->y - kPlotBottom) / (from->y - at.y)),
                 kPlotBottom});
        add(at);
    }
    m_lines += fmt::format(R"(<path d="{}" {}/>)"
                           "\n",
                           path, dashed ? R"(stroke-dasharray="5 4")" : R"(stroke-width="1.6")");
}

void LogChart::dot(Point at, double radius, std::uint32_t color, std::string_view tooltip,
                   std::string_view anchor) {
    const Point centre = pixel(at);
    const std::string circle = fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#{:06x}"><title>{}</title></circle>)"
        "\n",
        centre.x, centre.y, radius, color, escaped(tooltip));
    m_dots +=
        anchor.empty() ? circle : fmt::format(R"(<a href="#{}">{}</a>)", escaped(anchor), circle);
    if (radius < kSmallDot) return;
    m_taken.push_back({centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius});
}

bool LogChart::isFree(const Box& box) const {
    const auto touches = [&](const Box& other) {
        return box.left < other.right && other.left < box.right && box.top < other.bottom &&
               other.top < box.bottom;
    };
    const bool isInside = box.left >= kPlotLeft && box.right <= kPlotRight &&
                          box.top >= kPlotTop - kLineHeight && box.bottom <= kPlotBottom;
    return isInside && std::ranges::none_of(m_taken, touches);
}

void LogChart::label(Point at, double radius, std::string_view text, bool muted) {
    const Point centre = pixel(at);
    const double width = kCharacterWidth * static_cast<double>(characterCount(visibleLine(text)));
    const double gap = radius + 4;
    struct Place {
        std::string_view anchor;
        double x, left, top;
    };
    const double level = centre.y - kLineHeight / 2;
    const double above = centre.y - radius - kLineHeight - 1;
    const double below = centre.y + gap;
    std::vector<Place> places{{"start", centre.x + gap, centre.x + gap, level},
                              {"end", centre.x - gap, centre.x - gap - width, level},
                              {"middle", centre.x, centre.x - width / 2, below},
                              {"start", centre.x, centre.x, below},
                              {"end", centre.x, centre.x - width, below},
                              {"middle", centre.x, centre.x - width / 2, above}};
    if (radius == 0) {
        places = {{"end", centre.x - gap, centre.x - gap - width, above},
                  {"start", centre.x + gap, centre.x + gap, above},
                  {"end", centre.x - gap, centre.x - gap - width, below}};
    }
    for (const Place& place : places) {
        const Box box{place.left, place.top, place.left + width, place.top + kLineHeight - 2};
        if (!isFree(box)) continue;
        m_taken.push_back(box);
        // A white outline underneath keeps it legible where it crosses a roof.
        const Point baseline{place.x, place.top + 12};
        m_labels += textElement(
            baseline, place.anchor, "#fff", text,
            R"( stroke="#fff" stroke-width="4" stroke-linejoin="round" aria-hidden="true")");
        m_labels += textElement(baseline, place.anchor, muted ? kMutedInk : kInk, text);
        return;
    }
}

std::string LogChart::grid() const {
    std::string drawn;
    for (int power = m_x.lowest; power <= m_x.highest; power += tickStep(m_x)) {
        const double value = std::pow(10.0, power);
        const double x = pixel({value, 1}).x;
        drawn += gridLine({x, kPlotTop}, {x, kPlotBottom});
        drawn += textElement({x, kPlotBottom + 17}, "middle", kMutedInk, m_x.tickText(value));
    }
    for (int power = m_y.lowest; power <= m_y.highest; power += tickStep(m_y)) {
        const double value = std::pow(10.0, power);
        const double y = pixel({1, value}).y;
        drawn += gridLine({kPlotLeft, y}, {kPlotRight, y});
        drawn += textElement({kPlotLeft - 8, y + 4}, "end", kMutedInk, m_y.tickText(value));
    }
    drawn +=
        textElement({(kPlotLeft + kPlotRight) / 2, kPlotBottom + 36}, "middle", kInk, m_x.title);
    return drawn + textElement({-(kPlotTop + kPlotBottom) / 2, 24}, "middle", kInk, m_y.title,
                               R"svg( transform="rotate(-90)")svg");
}

std::string LogChart::document(std::string_view title,
                               const std::vector<std::string>& notes) const {
    return figure(title,
                  fmt::format(R"svg({}<g fill="none" stroke="{}">
{}</g>
<g fill-opacity="0.75" stroke="#fff">
{}</g>
{})svg",
                              grid(), kMutedInk, m_lines, m_dots, m_labels),
                  kPlotBottom + 46, notes);
}

}  // namespace roofwalk::svg
