#include "analysis/report/render/svg_parts.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk::svg {
namespace {

constexpr std::size_t kNoteWidth = 115;  // characters

std::vector<std::string> wrapped(const std::vector<std::string>& notes) {
    std::vector<std::string> lines;
    for (const std::string& note : notes) {
        lines.emplace_back();
        for (const std::string_view word : split(note, ' ')) {
            if (characterCount(lines.back()) + characterCount(word) >= kNoteWidth)
                lines.emplace_back();
            (lines.back() += lines.back().empty() ? "" : " ") += word;
        }
    }
    return lines;
}

}  // namespace

std::string escaped(std::string_view plain) {
    std::string text;
    for (const char c : visibleLine(plain)) {
        switch (c) {
        case '&': text += "&amp;"; break;
        case '<': text += "&lt;"; break;
        case '>': text += "&gt;"; break;
        case '"': text += "&quot;"; break;
        default: text += c;
        }
    }
    return text;
}

std::string textElement(Point at, std::string_view anchor, std::string_view ink,
                        std::string_view plain, std::string_view more) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}"{}>{}</text>)"
                       "\n",
                       at.x, at.y, anchor, ink, more, escaped(plain));
}

std::string gridLine(Point from, Point to) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#e4e7eb"/>)"
                       "\n",
                       from.x, from.y, to.x, to.y);
}

std::string figure(std::string_view title, std::string_view drawn, double bottom,
                   const std::vector<std::string>& notes) {
    std::string captions =
        textElement({16, 22}, "start", kInk, title, R"( font-size="14" font-weight="bold")");
    for (const std::string& line : wrapped(notes)) {
        captions += textElement({16, bottom += kLineHeight}, "start", kMutedInk, line);
    }
    // The white ground keeps it legible on a dark page.
    return fmt::format(
        R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" font-family="sans-serif" font-size="12">
<title>{2}</title>
<rect width="{0}" height="{1}" fill="#fff"/>
{3}{4}</svg>
)svg",
        kWidth, bottom + 14, escaped(title), drawn, captions);
}

}  // namespace roofwalk::svg
