#include "app/cli/terminal_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk::cli {

std::string bold(const Console& console, std::string_view text) {
    return console.color ? "\x1B[1m" + visibleLine(text) + "\x1B[0m" : visibleLine(text);
}

void printWrapped(const Console& console, std::string_view lead, std::string_view text) {
    const std::string safe = visibleLine(text);
    const std::size_t indent = characterCount(lead);
    std::size_t column = indent;
    console.out << lead;
    for (const std::string_view word : split(safe, ' ')) {
        const std::size_t length = characterCount(word);
        if (column > indent && column + 1 + length > console.width) {
            console.out << '\n' << std::string(indent, ' ');
            column = indent;
        }
        const std::string_view space = column > indent ? " " : "";
        console.out << space << word;
        column += space.size() + length;
    }
    console.out << '\n';
}

std::string bar(double fraction, int cells) {
    constexpr std::array<std::string_view, 8> kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const long eighths = std::lround(std::clamp(fraction, 0.0, 1.0) * cells * 8);
    std::string text;
    for (long cell = 0; cell < eighths / 8; ++cell) text += "█";
    return text.append(kEighths[eighths % 8]);
}

void printTable(const Console& console, const TextTable& table) {
    std::vector<std::size_t> widths(table.alignment.size());
    const auto measure = [&](const std::vector<std::string>& row) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], characterCount(visibleLine(row[column])));
        }
    };
    const auto layOut = [&](const std::vector<std::string>& row) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string cell = visibleLine(row[column]);
            const std::string padding(widths[column] - characterCount(cell), ' ');
            line += table.alignment[column] == 'r' ? padding + cell : cell + padding;
            line += "  ";
        }
        return line.erase(line.find_last_not_of(' ') + 1);
    };
    measure(table.header);
    std::ranges::for_each(table.rows, measure);
    if (!table.header.empty()) console.out << bold(console, layOut(table.header)) << '\n';
    for (const auto& row : table.rows) console.out << layOut(row) << '\n';
}

}  // namespace roofwalk::cli
