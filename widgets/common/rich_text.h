#pragma once

#include <QColor>
#include <QSize>
#include <QString>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/report/blocks.h"

namespace roofwalk {

// Prose and blocks as the window renders them, with their colours and callbacks. No markup is ever
// written or parsed, so nothing in a trace can become any.
struct RichText {
    // The cells of a table come last. Only a plain Cell wraps.
    enum class Block : std::uint8_t {
        Continues,
        Paragraph,
        Bullet,
        Fact,
        Cell,
        ShortCell,
        NumberCell
    };

    struct Run {
        QString text;
        QColor color;  // invalid for the usual one
        bool isCode = false;
        bool isStrong = false;
        bool isLarge = false;
        std::optional<std::size_t> link;  // which of its TextBlock's
        Block starts = Block::Continues;
        int spaceAbove = 0;  // pixels, of the block that it starts
        QSize table;  // columns by rows, in the first cell of one; its first row holds the titles

        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs;

    bool empty() const { return runs.empty(); }
    bool operator==(const RichText&) const = default;
    RichText& operator+=(const RichText& more);
    friend RichText operator+(RichText first, const RichText& second) { return first += second; }
};

namespace rich {

// Makes a label lead where a link says. Without one, labels stay bare.
using Linker = std::function<RichText(RichText label, const Link& link)>;

// A figure stays on one line with its unit.
RichText text(const Prose& words, const Linker& linker = {});
// A narrow panel has no room for columns, so there each row of a table is an item of a list.
// In columns, those that are asides are left out.
enum class Tables : std::uint8_t { AsLists, InColumns };
// Images are left out.
RichText blocks(std::span<const doc::Block> content, const Linker& linker = {},
                Tables tables = Tables::AsLists);

// Looks and arrangement.
RichText muted(const Prose& words);
RichText swatch(const QColor& color);
RichText legendEntry(const QColor& color, std::string_view name);  // with the space after it
RichText large(RichText inner);
RichText colored(RichText inner, const QColor& color);  // those parts that have no colour yet
RichText muted(RichText inner);
RichText unbroken(RichText inner);
RichText dotted(const std::vector<RichText>& parts);  // "a · b", leaving out empty parts

// Each is empty if it would hold nothing.
RichText paragraph(RichText inner, int spaceAbove = 5);
using Facts = std::vector<std::pair<std::string, RichText>>;
RichText facts(const Facts& rows);  // names and values in two columns

// How far the lines of a block after its first are indented, in pixels.
int hangingIndent(RichText::Block block);

}  // namespace rich
}  // namespace roofwalk
