#pragma once

#include <QColor>
#include <QString>
#include <string_view>
#include <vector>

#include "analysis/findings/finding.h"

namespace roofwalk {

// Text with its looks. No markup is ever written or parsed, so nothing in a trace can become any.
struct RichText {
    enum class Block : std::uint8_t { Continues, Paragraph, Bullet, Fact };

    struct Run {
        QString text;
        QColor color;  // invalid for the usual one
        bool isCode = false;
        bool isStrong = false;
        bool isLarge = false;
        std::optional<std::size_t> link;  // which of its TextBlock's
        Block starts = Block::Continues;
        int spaceAbove = 0;  // pixels, of the block that it starts

        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs;

    bool empty() const { return runs.empty(); }
    bool operator==(const RichText&) const = default;
    RichText& operator+=(const RichText& more);
    friend RichText operator+(RichText first, const RichText& second) { return first += second; }
};

namespace rich {

RichText text(std::string_view plain);  // a figure stays on one line with its unit
RichText code(std::string_view plain);
RichText prose(const Prose& sentence);
RichText muted(std::string_view plain);
RichText swatch(const QColor& color);

RichText strong(RichText inner);
RichText large(RichText inner);
RichText colored(RichText inner, const QColor& color);  // those parts that have no colour yet
RichText muted(RichText inner);
RichText unbroken(RichText inner);
RichText dotted(const std::vector<RichText>& parts);  // "a · b", leaving out empty parts

// Blocks. Each is empty if it would hold nothing.
RichText paragraph(RichText inner, int spaceAbove = 5);
RichText bullets(const std::vector<RichText>& items);
using Facts = std::vector<std::pair<std::string, RichText>>;
RichText facts(const Facts& rows);  // names and values in two columns

// How far the lines of a block after its first are indented, in pixels.
int hangingIndent(RichText::Block block);

}  // namespace rich
}  // namespace roofwalk
