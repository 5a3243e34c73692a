#include <cmath>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/report/render/html_text.h"

namespace roofwalk::html {
namespace {

constexpr std::size_t kMostPrintedRows = 50;  // as in page.css
constexpr std::size_t kLongCell = 24;         // bytes

std::optional<double> valueOfCell(const doc::Column& column, std::size_t row) {
    const std::optional<double> value =
        row < column.values.size() ? column.values[row] : std::nullopt;
    return value && std::isfinite(*value) ? value : std::nullopt;
}

// Only a long cell may wrap, or a narrow screen would squeeze every column.
std::string cellAttributes(const doc::Column& column, std::optional<double> value,
                           bool isLong = false) {
    std::string classes = isLong ? "long " : "";
    if (column.style == doc::Column::Number) classes = "n ";
    if (column.style == doc::Column::Aside) classes += "aside ";
    if (column.isGrowth) classes += growthClass(value.value_or(0));
    return (classes.empty() ? "" : fmt::format(R"( class="{}")", trim(classes))) +
           (value ? fmt::format(R"( data-value="{:.12g}")", *value) : "");
}

std::string tableRow(const doc::Table& table, std::size_t row, Text& text) {
    const doc::RowLook look = row < table.looks.size() ? table.looks[row] : doc::RowLook();
    std::string cells;
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
        std::string content = text.line(table.rows[row][at]);
        const bool isLong = table.rows[row][at].plain().size() > kLongCell ||
                            (at == 0 && !(look.detail.empty() && look.note.empty()));
        if (at == 0) {
            content = swatch(look.color) + content + element("small", text.line(look.detail)) +
                      text.quotation(look.note);
        }
        const doc::Column& column = table.columns[at];
        cells += fmt::format("<td{}>{}</td>",
                             cellAttributes(column, valueOfCell(column, row), isLong), content);
    }
    return fmt::format("<tr{}{}>{}</tr>\n", text.idAttribute(look.target),
                       look.note.empty() ? "" : R"( class="noted")", cells);
}

std::string tableRows(const doc::Table& table, std::size_t first, std::size_t end, Text& text) {
    std::string rows;
    for (std::size_t row = first; row < end; ++row) rows += tableRow(table, row, text);
    return rows;
}

std::string tableHead(const doc::Table& table, const Text& text) {
    std::string cells;
    for (const doc::Column& column : table.columns) {
        cells +=
            fmt::format(R"(<th scope="col"{}{}>{}</th>)", cellAttributes(column, {}),
                        column.values.empty() ? "" : " data-by-value", text.plain(column.title));
    }
    return element("thead", element("tr", cells));
}

std::string outlineNode(const doc::Outline::Node& node, Text& text) {
    std::string cells;
    for (const Prose& cell : node.cells) cells += fmt::format("<span>{}</span>", text.line(cell));
    const std::string attributes =
        fmt::format(R"({} class="row" style="--w:{:.1f}%{}")", text.idAttribute(node.target),
                    100 * node.share, node.color ? fmt::format(";--c:#{:06x}", *node.color) : "");
    if (node.children.empty()) return fmt::format("<div{}>{}</div>\n", attributes, cells);
    std::string children;
    for (const doc::Outline::Node& child : node.children) children += outlineNode(child, text);
    return fmt::format("<details{}><summary{}>{}</summary>\n{}</details>",
                       node.isOpen ? " open" : "", attributes, cells, children);
}

}  // namespace

std::string tableElement(const doc::Table& table, Text& text) {
    const std::size_t count = table.rows.size();
    const bool sorts = table.sortableRows > 0;
    const std::size_t listed =
        std::min(count, sorts ? table.sortableRows : text.limits().mostItems);
    const std::string body = element("tbody", tableRows(table, 0, listed, text));
    std::string foot, remark;
    if (sorts) {
        foot = element("tfoot", tableRows(table, listed, count, text));
        if (listed > kMostPrintedRows)
            remark = element(
                "p",
                fmt::format("Only the first {} of {} rows are printed, and any with a note.",
                            kMostPrintedRows, listed),
                "in-print");
    } else if (listed < count) {
        remark = element("p", fmt::format("And {}.", counted(std::ssize(table.rows) -
                                                                 static_cast<std::int64_t>(listed),
                                                             "more row")));
    }
    return fmt::format("<div class=\"table{}\"><table>{}\n{}{}</table></div>{}\n",
                       sorts ? " sortable" : "", tableHead(table, text), body, foot, remark);
}

std::string outlineElement(const doc::Outline& outline, Text& text) {
    std::string titles;
    for (const std::string& title : outline.titles) titles += element("span", text.plain(title));
    std::string rows = element("div", titles, "row titles");
    for (const doc::Outline::Node& node : outline.nodes) rows += outlineNode(node, text);
    return element("div", rows, "tree") + '\n';
}

}  // namespace roofwalk::html
