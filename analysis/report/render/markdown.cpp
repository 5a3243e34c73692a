#include "analysis/report/render/markdown.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

bool isLetterOrDigit(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Escapes only what could be markup where it stands, so that the file also reads well raw.
bool couldBeMarkup(std::string_view line, std::size_t at) {
    const char c = line[at];
    const std::string_view before = line.substr(0, at);
    const std::string_view after = line.substr(at + 1);
    // "<0.1%" could only start a link to an e-mail address.
    if (c == '<') return after.empty() || !isDigit(after.front()) || contains(after, "@");
    if (contains("\\`*[]|~&$", line.substr(at, 1))) return true;
    if (c == '_') {
        return before.empty() || after.empty() || !isLetterOrDigit(before.back()) ||
               !isLetterOrDigit(after.front());
    }
    if (c == '#') return before.ends_with(' ');
    if (c == ':') return after.starts_with("//");
    return c == '.' && before.ends_with("www");
}

// The same for what is markup only at an edge of a line: a list, a quotation or a heading.
bool couldOpenBlock(std::string_view line, std::size_t at) {
    const char c = line[at];
    const std::string_view before = line.substr(0, at);
    const std::string_view after = line.substr(at + 1);
    if (c == '#') return before.empty() || after.empty();
    if (c == '.' || c == ')') {
        return !before.empty() && std::ranges::all_of(before, isDigit) && after.starts_with(' ');
    }
    return trim(before).empty() && contains(">-+=", line.substr(at, 1));
}

bool isAddressCharacter(char c) {
    return isLetterOrDigit(c) || contains("._+-@", {&c, 1});
}

// The word with an @ in it that starts at `at`, if any. Renderers link an e-mail address or a
// mention even when it is escaped, but never inside code.
std::string_view addressAt(std::string_view line, std::size_t at) {
    if (at > 0 && isAddressCharacter(line[at - 1])) return {};
    const std::string_view rest = line.substr(at);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, isAddressCharacter));
    return word.size() > 1 && contains(word, "@") ? word : std::string_view();
}

// More backticks than any run of them in the text.
std::string fenceFor(std::string_view content, std::size_t shortest) {
    std::string fence(shortest, '`');
    while (contains(content, fence)) fence += '`';
    return fence;
}

std::string markdownText(std::string_view plain, bool mayOpenBlock) {
    const std::string line = visibleLine(plain);
    std::string escaped;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (const std::string_view address = addressAt(line, at); !address.empty()) {
            escaped += fmt::format("`{}`", address);
            at += address.size() - 1;
            continue;
        }
        if (couldBeMarkup(line, at) || (mayOpenBlock && couldOpenBlock(line, at))) escaped += '\\';
        escaped += line[at];
    }
    return escaped;
}

std::string markdownPiece(const Prose::Piece& piece) {
    if (piece.isCode && trim(piece.text).empty()) return {};
    // A pipe would end a table cell, and renderers disagree on escaping one inside code.
    if (!piece.isCode || contains(piece.text, "|"))
        return markdownText(piece.text, !piece.isStrong);
    const std::string line = visibleLine(piece.text);
    return fmt::format("{0}{1}{2}{1}{0}", fenceFor(line, 1), contains(line, "`") ? " " : "", line);
}

using PieceRun = std::span<const Prose::Piece>;

// Neighbours that agree in `member`.
template <typename Member>
std::vector<PieceRun> pieceRuns(PieceRun pieces, Member Prose::Piece::*member) {
    std::vector<PieceRun> runs;
    while (!pieces.empty()) {
        std::size_t length = 1;
        while (length < pieces.size() && pieces[length].*member == pieces[0].*member) ++length;
        runs.push_back(pieces.first(length));
        pieces = pieces.subspan(length);
    }
    return runs;
}

// Two code spans that touch would read as one longer fence.
void appendApart(std::string& written, std::string_view more) {
    if (written.ends_with('`') && more.starts_with('`')) written += ' ';
    written += more;
}

// Every block ends in a blank line.
struct MarkdownWriter {
    const AddressOf& addressOf;
    std::size_t level = 1;  // of the next heading

    std::string write(const doc::Blocks& blocks) const {
        std::string written;
        for (const doc::Block& block : blocks) written += std::visit(*this, block.content);
        return written;
    }

    std::string addressOrNone(const std::optional<Link>& link) const {
        return link && addressOf ? addressOf(*link) : "";
    }

    std::string withLinks(PieceRun pieces) const {
        std::string written;
        for (const PieceRun run : pieceRuns(pieces, &Prose::Piece::link)) {
            std::string label;
            for (const Prose::Piece& piece : run) appendApart(label, markdownPiece(piece));
            const std::string address = addressOrNone(run[0].link);
            appendApart(written, address.empty() ? label : fmt::format("[{}]({})", label, address));
        }
        return written;
    }

    std::string line(const Prose& text) const {
        std::string written;
        for (const PieceRun run : pieceRuns(text.pieces, &Prose::Piece::isStrong))
            written += fmt::format("{0}{1}{0}", run[0].isStrong ? "**" : "", withLinks(run));
        return written;
    }

    std::string operator()(const doc::Paragraph& paragraph) const {
        return fmt::format("{}{}\n\n", paragraph.isCaution ? "> " : "", line(paragraph.text));
    }

    std::string operator()(const doc::Bullets& list) const {
        std::string written;
        for (std::size_t at = 0; at < list.items.size(); ++at) {
            written += fmt::format("{} {}\n", list.isNumbered ? fmt::format("{}.", at + 1) : "-",
                                   line(list.items[at]));
        }
        return written + '\n';
    }

    std::string operator()(const doc::Facts& facts) const {
        std::string written;
        for (const auto& [name, value] : facts.rows)
            written += fmt::format("{} {}\n", name.empty() ? " " : "- " + line(strong(name + ":")),
                                   line(value));
        return written + '\n';
    }

    std::string operator()(const doc::Table& table) const {
        std::string titles = "|", rule = "|", rows;
        for (const doc::Column& column : table.columns) {
            titles += fmt::format(" {} |", markdownText(column.title, false));
            rule += column.style == doc::Column::Number ? " ---: |" : " --- |";
        }
        for (const std::vector<Prose>& row : table.rows) {
            for (const Prose& cell : row) rows += fmt::format("| {} ", line(cell));
            rows += "|\n";
        }
        return fmt::format("{}\n{}\n{}\n", titles, rule, rows);
    }

    std::string operator()(const doc::Code& listing) const {
        std::string content;
        for (const std::string& text : listing.lines) content += visibleLine(text) + '\n';
        return fmt::format("{0}text\n{1}{0}\n\n", fenceFor(content, 3), content);
    }

    // Two spaces end a line. Those that start one would make it code, so they do not break.
    std::string operator()(const doc::Quote& quote) const {
        std::string written;
        for (const std::string& text : quote.lines) {
            const std::size_t indent = text.find_first_not_of(' ');
            written += '>';
            if (indent != std::string::npos) {
                written += ' ';
                for (std::size_t space = 0; space < indent; ++space) written += "\u00A0";
                written += markdownText(text.substr(indent) + "  ", true);
            }
            written += '\n';
        }
        return written + '\n';
    }

    std::string operator()(const doc::Image& image) const {
        const std::string address = addressOrNone(image.source);
        if (address.empty()) return {};
        return fmt::format("![{}]({})\n\n", markdownText(image.description, false), address);
    }

    std::string operator()(const doc::SharedExhibit&) const { return {}; }

    std::string operator()(const doc::Part& part) const {
        return line(part.runIn()) + "\n\n" + write(part.details);
    }

    std::string operator()(const doc::Section& section) const {
        return fmt::format("{} {}{}\n\n{}", std::string(level, '#'),
                           section.number ? fmt::format("{}. ", *section.number) : "",
                           line(section.title),
                           MarkdownWriter{addressOf, level + 1}.write(section.body));
    }
};

}  // namespace

std::string renderMarkdown(const doc::Blocks& blocks, const AddressOf& addressOf) {
    return MarkdownWriter{addressOf}.write(blocks);
}

std::string markdownAnchor(std::string_view heading) {
    std::string slug = "#";
    for (const char c : toLower(heading)) {
        if (isLetterOrDigit(c) || c == '_' || c == '-') slug += c;
        if (c == ' ') slug += '-';
    }
    return slug;
}

}  // namespace roofwalk
