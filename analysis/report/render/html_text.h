#pragma once

#include <set>

#include "analysis/report/exhibits.h"
#include "analysis/report/render/html.h"

// What the files of the HTML renderer share.
namespace roofwalk::html {

// All text reaches a page through this. It also knows which targets the page has.
class Text {
public:
    // `anchors` are those that an earlier writing of the page placed.
    Text(const HtmlLimits& limits, std::set<std::string> anchors);

    const HtmlLimits& limits() const { return m_limits; }
    const std::set<std::string>& placedAnchors() const { return m_placed; }

    // Safe between tags, and in an attribute's double quotes.
    std::string plain(std::string_view text) const;
    std::string line(const Prose& text) const;
    // Someone's own words, as an element. Nothing for no lines.
    std::string quotation(const std::vector<std::string>& lines) const;

    // ` id="op-1"`, unless the page has that already.
    std::string idAttribute(const std::optional<Link>& target);
    // "#op-1"; empty if that is not on the page.
    std::string addressOf(const std::optional<Link>& link) const;

private:
    std::string marked(const Prose::Piece& piece, std::string_view shown) const;

    HtmlLimits m_limits;
    std::set<std::string> m_anchors;
    std::set<std::string> m_placed;
};

// Nothing around empty content.
std::string element(std::string_view tag, std::string_view content, std::string_view cssClass = {});
std::string swatch(std::optional<std::uint32_t> color);
// The class that colours a figure as good or bad news. Empty for 0.
std::string_view growthClass(double growth);

std::string tableElement(const doc::Table& table, Text& text);
std::string outlineElement(const doc::Outline& outline, Text& text);
std::string timeChartElement(const doc::TimeChart& chart, const Text& text);

}  // namespace roofwalk::html
