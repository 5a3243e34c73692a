#include "analysis/report/render/terminal.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

// All in characters.
constexpr std::size_t kNameColumnWidth = 11;
constexpr std::size_t kFiguresWidth = 44;  // two columns of long names share the rest
constexpr int kFullBarWidth = 30;

// "█████▌"
std::string barText(double fraction) {
    constexpr std::array<std::string_view, 8> kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const long eighths = std::lround(std::clamp(fraction, 0.0, 1.0) * kFullBarWidth * 8);
    std::string text;
    for (long cell = 0; cell < eighths / 8; ++cell) text += "█";
    return text.append(kEighths[eighths % 8]);
}

std::string paddedCell(std::string_view text, std::size_t width, doc::Column::Style style) {
    const std::string cell = elide(visibleLine(text), width);
    const std::string padding(width - characterCount(cell), ' ');
    return style == doc::Column::Number ? padding + cell : cell + padding;
}

// Of the first columns, as many as are shown.
std::vector<std::size_t> columnWidths(const doc::Table& table, std::size_t room) {
    const std::size_t widestName = std::max<std::size_t>(room, 80) / 2 - kFiguresWidth / 2;
    std::vector<std::size_t> widths;
    std::size_t used = 0;
    for (const doc::Column& column : table.columns) {
        std::size_t width = 0;
        for (const std::vector<Prose>& row : table.rows)
            width = std::max(width, characterCount(visibleLine(row[widths.size()].plain())));
        if (column.style == doc::Column::LongName) width = std::min(width, widestName);
        width = std::max(width, characterCount(visibleLine(column.title)));
        if (column.style == doc::Column::Aside && used + width > room) break;
        used += width + 2;
        widths.push_back(width);
    }
    return widths;
}

class TerminalWriter {
public:
    explicit TerminalWriter(const TerminalLook& look) : m_look(look) {}

    std::string page(const doc::Blocks& blocks) {
        for (const doc::Block& block : blocks) {
            leaveBlankLine();
            std::visit(*this, block.content);
        }
        return std::move(m_written);
    }

    void operator()(const doc::Paragraph& paragraph) { wrap(paragraph.text); }

    void operator()(const doc::Bullets& list) {
        for (std::size_t at = 0; at < list.items.size(); ++at)
            hang(list.isNumbered ? fmt::format("{}. ", at + 1) : "- ", list.items[at]);
    }

    void operator()(const doc::Facts& facts) {
        for (const doc::Facts::Row& row : facts.rows) hang(nameColumn(row.name), row.value);
    }

    void operator()(const doc::Table& table) {
        const std::vector<std::size_t> widths =
            columnWidths(table, m_look.width - std::min(m_look.width, characterCount(m_margin)));
        const auto lineOf = [&](const std::vector<Prose>& cells, const std::string& bar) {
            std::string text;
            for (std::size_t at = 0; at < widths.size(); ++at)
                text += paddedCell(cells[at].plain(), widths[at], table.columns[at].style) + "  ";
            text += bar;
            return text.erase(text.find_last_not_of(' ') + 1);
        };
        std::vector<Prose> titles;
        for (const doc::Column& column : table.columns) titles.emplace_back(column.title);
        writeLine(bold(lineOf(titles, "")));
        for (std::size_t row = 0; row < table.rows.size(); ++row)
            writeLine(lineOf(table.rows[row], table.bars.empty() ? "" : barText(table.bars[row])));
    }

    void operator()(const doc::Code& listing) {
        for (const std::string& line : listing.lines) writeLine("    " + visibleLine(line));
    }

    void operator()(const doc::Quote& quote) {
        for (const std::string& line : quote.lines) {
            const std::size_t indent = line.find_first_not_of(' ');
            indent == std::string::npos ? writeLine(">")
                                        : hang("> " + line.substr(0, indent), line.substr(indent));
        }
    }

    void operator()(const doc::Image&) {}
    void operator()(const doc::SharedExhibit&) {}

    void operator()(const doc::Part& part) {
        hang(nameColumn(part.name), joinProse({asSentence(part.gist), part.text}, " "),
             part.details);
    }

    void operator()(const doc::Section& section) {
        leaveBlankLine();
        hang(section.number ? fmt::format("{}. ", *section.number) : "", strong(section.title),
             section.body);
    }

private:
    struct Word {
        std::string text;  // with its escape codes
        std::size_t width = 0;
    };

    static std::string nameColumn(std::string_view name) {
        return fmt::format("{:<{}} ", visibleLine(name), kNameColumnWidth - 1);
    }

    std::string bold(std::string_view text) const {
        if (!m_look.color || text.empty()) return std::string(text);
        return fmt::format("\x1B[1m{}\x1B[0m", text);
    }

    std::vector<Word> wordsOf(const Prose& text) const {
        std::vector<Word> words;
        for (const Prose::Piece& piece : text.pieces) {
            const std::string visible = visibleLine(piece.text);
            bool continuesWord = !words.empty();
            for (const std::string_view letters : split(visible, ' ')) {
                Word& word =
                    std::exchange(continuesWord, false) ? words.back() : words.emplace_back();
                word.text += piece.isStrong ? bold(letters) : std::string(letters);
                word.width += characterCount(letters);
            }
        }
        return words;
    }

    void leaveBlankLine() {
        if (!m_written.empty() && !m_written.ends_with("\n\n")) m_written += '\n';
    }

    void writeLine(std::string_view text) {
        m_written += fmt::format("{}{}\n", m_margin, text);
        m_margin.assign(characterCount(m_margin), ' ');
    }

    void wrap(const Prose& text) {
        const std::size_t indent = characterCount(m_margin);
        Word line;
        for (const Word& word : wordsOf(text)) {
            if (line.width > 0 && indent + line.width + 1 + word.width > m_look.width)
                writeLine(std::exchange(line, {}).text);
            const std::string space = line.width > 0 ? " " : "";
            line.text += space + word.text;
            line.width += space.size() + word.width;
        }
        if (line.width > 0) writeLine(line.text);
    }

    // `lead` starts the first line, and the rest are indented to match.
    void hang(std::string_view lead, const Prose& text, const doc::Blocks& below = {}) {
        const std::size_t indent = characterCount(m_margin);
        m_margin += lead;
        wrap(text);
        for (const doc::Block& block : below) std::visit(*this, block.content);
        m_margin.assign(indent, ' ');
    }

    TerminalLook m_look;
    std::string m_written;
    std::string m_margin;  // what starts the next line
};

}  // namespace

std::string renderTerminal(const doc::Blocks& blocks, const TerminalLook& look) {
    return TerminalWriter(look).page(blocks);
}

}  // namespace roofwalk
