#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/report/render/svg_parts.h"

// Drawing a log-log chart as SVG.
namespace roofwalk::svg {

// Whole decades that hold every value given.
struct LogAxis {
    std::string title;
    std::string (*tickText)(double) = nullptr;
    int lowest = 0;  // powers of ten
    int highest = 1;
};
LogAxis axisAround(const std::vector<double>& values, std::string title,
                   std::string (*tickText)(double));

// Every function takes data coordinates and plain text.
class LogChart {
public:
    LogChart(LogAxis x, LogAxis y);

    Point lowest() const;
    Point highest() const;

    void line(const std::vector<Point>& points, bool dashed);
    // With an `anchor`, it links to that id on the page around it.
    void dot(Point at, double radius, std::uint32_t color, std::string_view tooltip,
             std::string_view anchor = {});
    // Beside a dot, or above a line when `radius` is 0. Left out if there is no free place.
    void label(Point at, double radius, std::string_view text, bool muted = false);

    // `notes` go under the chart, one to a line.
    std::string document(std::string_view title, const std::vector<std::string>& notes) const;

private:
    struct Box {
        double left = 0, top = 0, right = 0, bottom = 0;
    };

    Point pixel(Point data) const;
    bool isFree(const Box& box) const;
    std::string grid() const;

    LogAxis m_x;
    LogAxis m_y;
    std::string m_lines;
    std::string m_dots;
    std::string m_labels;
    std::vector<Box> m_taken;
};

}  // namespace roofwalk::svg
