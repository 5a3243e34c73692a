#pragma once

#include <string>
#include <string_view>
#include <vector>

// What every chart that is drawn as SVG has in common.
namespace roofwalk::svg {

// In pixels.
constexpr double kWidth = 800;
constexpr double kPlotLeft = 96;
constexpr double kPlotRight = kWidth - 32;
constexpr double kPlotTop = 44;
constexpr double kPlotBottom = 380;
constexpr double kLineHeight = 16;
constexpr double kCharacterWidth = 7;  // generous for 12-pixel text, as we do not pick the font

constexpr std::string_view kInk = "#1f2328";
constexpr std::string_view kMutedInk = "#59636e";

struct Point {
    double x = 0;
    double y = 0;
};

// Text from a trace, safe between tags and in attributes.
std::string escaped(std::string_view plain);

// `more` is further attributes, each after a space.
std::string textElement(Point at, std::string_view anchor, std::string_view ink,
                        std::string_view plain, std::string_view more = {});
std::string gridLine(Point from, Point to);

// A whole file: the title, `drawn`, and from `bottom` down the notes.
std::string figure(std::string_view title, std::string_view drawn, double bottom,
                   const std::vector<std::string>& notes);

}  // namespace roofwalk::svg
