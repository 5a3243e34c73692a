#include "analysis/report/render/html.h"

#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/ids.h"
#include "analysis/base/resources.h"
#include "analysis/report/render/html_text.h"

namespace roofwalk {
namespace {

using html::element;

class HtmlWriter {
public:
    explicit HtmlWriter(html::Text& text) : m_text(text) {}

    const std::string& menu() const { return m_menu; }

    std::string write(const doc::Blocks& blocks) {
        return each(blocks, "p",
                    [this](const doc::Block& block) { return std::visit(*this, block.content); });
    }

    std::string operator()(const doc::Paragraph& paragraph) const {
        return element("p", m_text.line(paragraph.text), paragraph.isCaution ? "caution" : "") +
               '\n';
    }

    std::string operator()(const doc::Bullets& list) const {
        const auto item = [this](const Prose& text) { return element("li", m_text.line(text)); };
        return element(list.isNumbered ? "ol" : "ul", each(list.items, "li", item)) + '\n';
    }

    std::string operator()(const doc::Facts& facts) const {
        const auto pair = [this](const doc::Facts::Row& row) {
            return element("dt", m_text.plain(row.name)) + element("dd", m_text.line(row.value));
        };
        return element("dl", each(facts.rows, "dd", pair)) + '\n';
    }

    std::string operator()(const doc::Table& table) const {
        return html::tableElement(table, m_text);
    }

    std::string operator()(const doc::Code& listing) const {
        const auto line = [this](const std::string& text) { return m_text.plain(text) + '\n'; };
        return element("pre", each(listing.lines, "i", line)) + '\n';
    }

    std::string operator()(const doc::Quote& quote) const {
        return m_text.quotation(quote.lines) + '\n';
    }

    // It names another file. What a page draws itself is a Drawing.
    std::string operator()(const doc::Image&) const { return {}; }

    std::string operator()(const doc::Part& part) {
        const Prose gist = part.gist.empty() ? Prose() : strong(part.gist + ".");
        const std::string content =
            element("p", m_text.line(joinProse({gist, part.text}, " "))) + write(part.details);
        return element("div", element("b", m_text.plain(part.name)) + ' ' + element("div", content),
                       part.isAlternative ? "alternative" : "part") +
               '\n';
    }

    std::string operator()(const doc::Section& section) {
        std::string id;
        if (m_level == 2) {
            id = fmt::format(R"( id="section-{}")", ++m_sections);
            m_menu += fmt::format("<a href=\"#section-{}\">{}</a>\n", m_sections,
                                  m_text.plain(section.title.plain()));
        }
        const std::string heading =
            element(fmt::format("h{}", std::min(m_level, 6)),
                    (section.number ? fmt::format("{}. ", *section.number) : "") +
                        m_text.line(section.title));
        ++m_level;
        const std::string body = write(section.body);
        --m_level;
        return fmt::format("<section{}>{}\n{}</section>\n", id, heading, body);
    }

    std::string operator()(const doc::SharedExhibit& exhibit) {
        return std::visit(*this, exhibit->content);
    }

    std::string operator()(const doc::Tiles& tiles) const {
        std::string written;
        for (const doc::Tiles::Tile& tile : tiles.tiles) {
            written +=
                fmt::format("<div title=\"{}\">{} {} {}</div>\n", m_text.plain(tile.meaning),
                            element("span", m_text.plain(tile.name)),
                            element("b", m_text.plain(tile.value), html::growthClass(tile.growth)),
                            element("small", m_text.plain(tile.note)));
        }
        return element("div", written, "tiles") + '\n';
    }

    std::string operator()(const doc::Split& split) const {
        std::string written;
        for (const doc::Split::Piece& piece : split.pieces) {
            written +=
                fmt::format(R"(<i title="{} {}" style="--c:#{:06x};width:{:.2f}%"></i>)",
                            m_text.plain(piece.name), m_text.plain(formatPercent(piece.share)),
                            piece.color, 100 * piece.share);
        }
        return element("div", written, "split") + '\n';
    }

    std::string operator()(const doc::Legend& legend) const {
        std::string written;
        for (const auto& [name, color] : legend.colors)
            written += element("li", html::swatch(color) + m_text.plain(name));
        return element("ul", written, "legend") + '\n';
    }

    std::string operator()(const doc::Fold& fold) {
        const std::string summary =
            element("span", fold.number ? std::to_string(*fold.number) : "", "number") + ' ' +
            element("span",
                    m_text.line(fold.title) + ' ' + element("small", m_text.line(fold.detail)),
                    "title") +
            ' ' + element("span", m_text.line(fold.outcome), "outcome");
        const std::string id = m_text.idAttribute(fold.target);
        return fmt::format("<details class=\"fold{}\"{}{}><summary>{}</summary>\n{}</details>\n",
                           fold.isIndented ? " indented" : "", id, fold.isOpen ? " open" : "",
                           summary, element("div", write(fold.body), "inside"));
    }

    std::string operator()(const doc::Outline& outline) const {
        return html::outlineElement(outline, m_text);
    }

    std::string operator()(const doc::Drawing& drawing) const {
        return element("figure", drawing.svg, "drawing") + '\n';
    }

    std::string operator()(const doc::TimeChart& chart) const {
        return html::timeChartElement(chart, m_text);
    }

private:
    // Those beyond the limit are counted, in an element of `restTag`.
    template <typename Item, typename WriteOne>
    std::string each(const std::vector<Item>& items, std::string_view restTag,
                     WriteOne writeOne) const {
        const std::span shown = firstOf(items, m_text.limits().mostItems);
        std::string written;
        for (const Item& item : shown) written += writeOne(item);
        if (shown.size() == items.size()) return written;
        return written +
               element(restTag, fmt::format("And {} more.",
                                            formatCount(std::ssize(items) - std::ssize(shown))));
    }

    html::Text& m_text;
    int m_level = 1;  // of the next heading
    int m_sections = 0;
    std::string m_menu;
};

// The policy lets nothing load, and no script run but these very ones.
std::string webPage(std::string_view title, std::string_view menu, std::string_view content) {
    std::string hashes, scripts;
    for (const std::string name : {"html/page.js", "html/timeline.js"}) {
        hashes += fmt::format(" 'sha256-{}'", resource(name + ".sha256"));
        scripts += element("script", resource(name)) + '\n';
    }
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · Roofwalk</title>
<style>
{}</style>
</head>
<body>
<nav aria-label="Sections">{}</nav>
<main>{}</main>
<footer>Written by Roofwalk {}. This file is complete, and loads nothing.</footer>
{}</body>
</html>
)",
                       hashes, title, resource("html/page.css"), menu, content, ROOFWALK_VERSION,
                       scripts);
}

}  // namespace

std::string renderHtml(const doc::Blocks& page, const HtmlLimits& limits) {
    // A link may come before its target, so a first writing finds what there is. It needs no text.
    html::Text draft({limits.mostItems, 0}, {});
    HtmlWriter(draft).write(page);
    html::Text text(limits, draft.placedAnchors());
    HtmlWriter writer(text);
    const std::string content = writer.write(page);
    return webPage(text.plain(std::get<doc::Section>(page.at(0).content).title.plain()),
                   writer.menu(), content);
}

std::string htmlAnchor(const Link& link) {
    // In the order of the enum.
    constexpr std::array kNames{"finding", "category", "roofline", "memory", "op"};
    return fmt::format("{}-{}", kNames[indexOf(link.to)], link.index + 1);
}

}  // namespace roofwalk
