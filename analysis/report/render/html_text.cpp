#include "analysis/report/render/html_text.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/render/svg_parts.h"

namespace roofwalk::html {
namespace {

// Spelling characters out lengthens a text, so it is cut again.
std::string visibleWithin(std::string_view text, std::size_t characters) {
    return elide(visibleLine(elide(text, characters)), characters);
}

}  // namespace

Text::Text(const HtmlLimits& limits, std::set<std::string> anchors)
    : m_limits(limits), m_anchors(std::move(anchors)) {}

std::string Text::plain(std::string_view text) const {
    return svg::escaped(visibleWithin(text, m_limits.longestText));
}

std::string Text::line(const Prose& text) const {
    constexpr std::size_t kLongestCode = 600;  // a templated kernel's name can fill a screen
    std::string written;
    std::size_t room = m_limits.longestText;
    for (const Prose::Piece& piece : text.pieces) {
        if (room == 0) return written + "…";
        const std::string shown =
            visibleWithin(piece.text, piece.isCode ? std::min(room, kLongestCode) : room);
        room -= characterCount(shown);
        written += marked(piece, shown);
    }
    return written;
}

std::string Text::quotation(const std::vector<std::string>& lines) const {
    const std::string shown = elide(visibleLines(join(lines, "\n")), m_limits.longestText);
    std::vector<std::string> written;
    for (const std::string_view one : split(shown, '\n')) written.push_back(svg::escaped(one));
    return element("blockquote", join(written, "\n"));
}

std::string Text::marked(const Prose::Piece& piece, std::string_view shown) const {
    std::string written = svg::escaped(shown);
    if (piece.isCode) written = element("code", written);
    if (piece.isStrong) written = element("strong", written);
    const std::string address = addressOf(piece.link);
    return address.empty() ? written : fmt::format(R"(<a href="{}">{}</a>)", address, written);
}

std::string Text::idAttribute(const std::optional<Link>& target) {
    if (!target || !m_placed.insert(htmlAnchor(*target)).second) return {};
    return fmt::format(R"( id="{}")", htmlAnchor(*target));
}

std::string Text::addressOf(const std::optional<Link>& link) const {
    return link && m_anchors.contains(htmlAnchor(*link)) ? '#' + htmlAnchor(*link) : "";
}

std::string element(std::string_view tag, std::string_view content, std::string_view cssClass) {
    if (content.empty()) return {};
    if (cssClass.empty()) return fmt::format("<{0}>{1}</{0}>", tag, content);
    return fmt::format(R"(<{0} class="{2}">{1}</{0}>)", tag, content, cssClass);
}

std::string swatch(std::optional<std::uint32_t> color) {
    return color ? fmt::format(R"(<i class="swatch" style="--c:#{:06x}"></i>)", *color) : "";
}

std::string_view growthClass(double growth) {
    if (growth == 0) return {};
    return growth < 0 ? "better" : "worse";
}

}  // namespace roofwalk::html
