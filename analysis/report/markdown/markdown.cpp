#include "analysis/report/markdown/markdown.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk::md {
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
    if (c == '#') return before.empty() || before.back() == ' ' || after.empty();
    if (c == ':') return after.starts_with("//");
    if (c == '.' && before.ends_with("www")) return true;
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

}  // namespace

std::string text(std::string_view plain) {
    const std::string line = visibleLine(plain);
    std::string escaped;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (const std::string_view address = addressAt(line, at); !address.empty()) {
            escaped += fmt::format("`{}`", address);
            at += address.size() - 1;
            continue;
        }
        if (couldBeMarkup(line, at)) escaped += '\\';
        escaped += line[at];
    }
    return escaped;
}

std::string code(std::string_view plain) {
    if (trim(plain).empty()) return {};
    // A pipe would end a table cell, and renderers disagree on escaping one inside code.
    if (contains(plain, "|")) return text(plain);
    const std::string line = visibleLine(plain);
    return fmt::format("{0}{1}{2}{1}{0}", fenceFor(line, 1), contains(line, "`") ? " " : "", line);
}

std::string prose(const Prose& sentence) {
    std::string written;
    for (const Prose::Piece& piece : sentence.pieces) {
        const std::string part = piece.isCode ? code(piece.text) : text(piece.text);
        // Two code spans that touch would read as one longer fence.
        if (written.ends_with('`') && part.starts_with('`')) written += ' ';
        written += part;
    }
    return written;
}

std::string link(std::string_view label, std::string_view target) {
    return fmt::format("[{}]({})", label, target);
}

std::string anchor(std::string_view heading) {
    std::string slug = "#";
    for (const char c : toLower(heading)) {
        if (isLetterOrDigit(c) || c == '_' || c == '-') slug += c;
        if (c == ' ') slug += '-';
    }
    return slug;
}

std::string heading(int level, std::string_view title) {
    return fmt::format("{} {}\n\n", std::string(level, '#'), title);
}

std::string paragraph(std::string_view content) {
    return content.empty() ? "" : fmt::format("{}\n\n", content);
}

std::string sentences(const std::vector<std::string>& parts) {
    std::vector<std::string> present = parts;
    std::erase(present, "");
    return paragraph(join(present, " "));
}

std::string bullets(const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) {
        if (!item.empty()) list += fmt::format("- {}\n", item);
    }
    return list.empty() ? list : list + '\n';
}

std::string codeBlock(const std::vector<std::string>& plainLines) {
    if (plainLines.empty()) return {};
    std::string content;
    for (const std::string& line : plainLines) content += visibleLine(line) + '\n';
    return fmt::format("{0}text\n{1}{0}\n\n", fenceFor(content, 3), content);
}

std::string section(int level, std::string_view title, std::string_view body) {
    return body.empty() ? "" : heading(level, title) += body;
}

std::string Table::block() const {
    if (m_rows.empty()) return {};
    std::vector<std::string> lines(m_rows.size() + 2, "|");
    for (std::size_t column = 0; column < m_columns.size(); ++column) {
        const auto isEmpty = [&](const auto& row) { return row[column].empty(); };
        if (std::ranges::all_of(m_rows, isEmpty)) continue;
        lines[0] += fmt::format(" {} |", m_columns[column].title);
        lines[1] += m_columns[column].align == Right ? " ---: |" : " --- |";
        for (std::size_t row = 0; row < m_rows.size(); ++row) {
            lines[row + 2] += fmt::format(" {} |", m_rows[row][column]);
        }
    }
    return paragraph(join(lines, "\n"));
}

}  // namespace roofwalk::md
