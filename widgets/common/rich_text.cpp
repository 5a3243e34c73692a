#include "widgets/common/rich_text.h"

#include <QRegularExpression>

#include "analysis/base/text.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

RichText& RichText::operator+=(const RichText& more) {
    runs.insert(runs.end(), more.runs.begin(), more.runs.end());
    return *this;
}

namespace rich {
namespace {

constexpr const char* kBullet = "•\u00A0\u00A0";

RichText oneRun(std::string_view plain, RichText::Run look = {}) {
    if (plain.empty()) return {};
    look.text = qt(plain).replace('\n', QChar::LineSeparator);
    return {{std::move(look)}};
}

RichText block(RichText inner, RichText::Block kind, int spaceAbove) {
    if (inner.empty()) return inner;
    inner.runs.front().starts = kind;
    inner.runs.front().spaceAbove = spaceAbove;
    return inner;
}

RichText bullet(const RichText& item) {
    return block(muted(kBullet) + item, RichText::Block::Bullet, 4);
}

RichText pieceRun(const Prose::Piece& piece) {
    static const QRegularExpression kSpaceBeforeUnit(R"((?<=\d) (?=[nµm]?s\b|[kMGTP]?(B|FLOP)\b))");
    RichText result = oneRun(piece.text, {.isCode = piece.isCode, .isStrong = piece.isStrong});
    if (piece.isCode) return result;
    for (RichText::Run& run : result.runs) run.text.replace(kSpaceBeforeUnit, QString(QChar::Nbsp));
    return result;
}

RichText tableInColumns(const doc::Table& table, const Linker& linker) {
    constexpr qsizetype kLongestUnbrokenCell = 20;  // characters
    RichText cells;
    const auto add = [&](RichText content, std::size_t column) {
        const bool isNumber = table.columns[column].style == doc::Column::Number;
        qsizetype length = 0;
        for (const RichText::Run& run : content.runs) length += run.text.size();
        const RichText::Block words =
            length <= kLongestUnbrokenCell ? RichText::Block::ShortCell : RichText::Block::Cell;
        if (content.empty()) content.runs.emplace_back();
        cells += block(std::move(content), isNumber ? RichText::Block::NumberCell : words, 0);
    };
    const auto columns = static_cast<std::size_t>(
        std::ranges::find(table.columns, doc::Column::Aside, &doc::Column::style) -
        table.columns.begin());
    for (std::size_t at = 0; at < columns; ++at) add(muted(table.columns[at].title), at);
    for (const std::vector<Prose>& row : table.rows) {
        for (std::size_t at = 0; at < columns; ++at)
            add(at < row.size() ? text(row[at], linker) : RichText(), at);
    }
    if (!cells.empty())
        cells.runs.front().table = {static_cast<int>(columns),
                                    static_cast<int>(table.rows.size()) + 1};
    return cells;
}

struct RichTextWriter {
    const Linker& linker;
    Tables tables;

    RichText operator()(const doc::Paragraph& content) const {
        const RichText words = text(content.text, linker);
        return paragraph(content.isCaution ? colored(words, theme().warning) : words);
    }

    RichText operator()(const doc::Bullets& list) const {
        RichText result;
        std::int64_t number = 0;
        for (const Prose& item : list.items) {
            result += list.isNumbered ? paragraph(text(prose("{}. {}", ++number, item), linker))
                                      : bullet(text(item, linker));
        }
        return result;
    }

    RichText operator()(const doc::Facts& list) const {
        Facts rows;
        for (const auto& [name, value] : list.rows) rows.emplace_back(name, text(value, linker));
        return facts(rows);
    }

    RichText operator()(const doc::Table& table) const {
        if (tables == Tables::InColumns) return tableInColumns(table, linker);
        RichText result;
        for (const std::vector<Prose>& row : table.rows) {
            std::vector<RichText> cells;
            for (std::size_t at = 0; at < row.size(); ++at) {
                if (!row[at].empty())
                    cells.push_back(muted(table.columns[at].title + " ") + text(row[at], linker));
            }
            result += bullet(dotted(cells));
        }
        return result;
    }

    RichText operator()(const doc::Code& listing) const {
        return paragraph(text(code(join(listing.lines, "\n"))));
    }

    RichText operator()(const doc::Quote& quote) const {
        return paragraph(oneRun(join(quote.lines, "\n")), 2);
    }

    RichText operator()(const doc::Image&) const { return {}; }
    RichText operator()(const doc::SharedExhibit&) const { return {}; }

    RichText operator()(const doc::Part& part) const {
        return paragraph(text(part.runIn(), linker)) + blocks(part.details, linker, tables);
    }

    RichText operator()(const doc::Section& section) const {
        const std::string number = section.number ? std::to_string(*section.number) + ". " : "";
        return paragraph(text(strong(number + section.title), linker), 10) +
               blocks(section.body, linker, tables);
    }
};

}  // namespace

RichText text(const Prose& words, const Linker& linker) {
    RichText result;
    for (const Prose::Piece& piece : words.pieces)
        result += piece.link && linker ? linker(pieceRun(piece), *piece.link) : pieceRun(piece);
    return result;
}

RichText blocks(std::span<const doc::Block> content, const Linker& linker, Tables tables) {
    RichText result;
    for (const doc::Block& next : content)
        result += std::visit(RichTextWriter{linker, tables}, next.content);
    return result;
}

RichText muted(const Prose& words) {
    return muted(text(words));
}

RichText swatch(const QColor& color) {
    return oneRun("■\u00A0", {.color = color});
}

RichText legendEntry(const QColor& color, std::string_view name) {
    return unbroken(swatch(color) + text(name)) + text("  ");
}

RichText large(RichText inner) {
    for (RichText::Run& run : inner.runs) run.isLarge = run.isStrong = true;
    return inner;
}

RichText colored(RichText inner, const QColor& color) {
    for (RichText::Run& run : inner.runs) {
        if (!run.color.isValid()) run.color = color;
    }
    return inner;
}

RichText muted(RichText inner) {
    return colored(std::move(inner), theme().muted);
}

RichText unbroken(RichText inner) {
    for (RichText::Run& run : inner.runs) run.text.replace(' ', QChar::Nbsp);
    return inner;
}

RichText dotted(const std::vector<RichText>& parts) {
    RichText result;
    for (const RichText& part : parts) {
        if (!result.empty() && !part.empty()) result += muted("\u00A0· ");
        result += part;
    }
    return result;
}

RichText paragraph(RichText inner, int spaceAbove) {
    return block(std::move(inner), RichText::Block::Paragraph, spaceAbove);
}

// With a tab and not as a table, each cell of which Qt lays out three times.
RichText facts(const Facts& rows) {
    RichText list;
    for (const auto& [name, value] : rows) {
        if (value.empty()) continue;
        const bool fitsBeside =
            textWidth(uiFont(), qt(name)) + 3 < hangingIndent(RichText::Block::Fact);
        list += block(muted(name + (fitsBeside ? '\t' : '\n')) + value, RichText::Block::Fact, 3);
    }
    return list;
}

int hangingIndent(RichText::Block block) {
    if (block == RichText::Block::Bullet) return qRound(textWidth(uiFont(), kBullet));
    return block == RichText::Block::Fact ? em(7.2) : 0;
}

}  // namespace rich
}  // namespace roofwalk
