#include "analysis/bundle/csv.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostTitleRows = 20;

// Leading apostrophes are looked past, so that adding one can always be undone.
bool startsLikeFormula(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of("' \t\r\n");
    return first != std::string_view::npos && contains("=+-@", cell.substr(first, 1));
}

// Splits text into records. A quote is special only at the start of a cell.
class CsvScanner {
public:
    CsvScanner(std::string_view text, char separator) : m_rest(text), m_separator(separator) {}

    bool done() const { return m_rest.empty(); }
    bool endedInsideQuotes() const { return m_unclosed; }

    CsvTable::Row next() {
        CsvTable::Row row{m_line++};
        do {
            row.cells.push_back(cell());
        } while (take(m_separator));
        take('\r');
        take('\n');
        return row;
    }

private:
    std::string cell() {
        while (take(' ')) {
        }
        std::string text = take('"') ? quotedPart() : "";
        const std::string ends{m_separator, '\r', '\n'};
        return text += trim(upTo(m_rest.find_first_of(ends)));
    }

    std::string quotedPart() {
        std::string text;
        while (true) {
            text += upTo(m_rest.find('"'));
            m_unclosed = !take('"');
            if (!take('"')) break;
            text += '"';
        }
        m_line += std::ranges::count(text, '\n');
        return text;
    }

    std::string_view upTo(std::size_t end) {
        const std::string_view part = m_rest.substr(0, end);
        m_rest.remove_prefix(part.size());
        return part;
    }

    bool take(char c) {
        if (!m_rest.starts_with(c)) return false;
        m_rest.remove_prefix(1);
        return true;
    }

    std::string_view m_rest;
    char m_separator;
    std::size_t m_line = 1;
    bool m_unclosed = false;
};

// "Kernel Time (µs)_sum" is "kerneltimeussum", whatever became of the µ.
std::string columnKey(std::string_view name) {
    std::string text = toLower(name);
    const auto isAscii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    std::string key;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (isDigit(c) || (c >= 'a' && c <= 'z')) key += c;
        if (!isAscii(c) && text.compare(at + 1, 2, "s)") == 0) key += 'u';
    }
    return key;
}

std::vector<std::string> columnKeys(const CsvTable::Row& row) {
    std::vector<std::string> keys;
    for (const std::string& cell : row.cells) keys.push_back(columnKey(cell));
    return keys;
}

// Without the spaces and apostrophes that some countries group digits with. In a file that is not
// UTF-8, those beyond ASCII have become U+FFFD.
std::string withoutSpacing(std::string_view number) {
    std::string plain(number);
    for (const std::string_view space : {" ", "'", "\u00A0", "\u202F", "\u2019", "\uFFFD"}) {
        for (auto at = plain.find(space); at != std::string::npos; at = plain.find(space, at)) {
            plain.erase(at, space.size());
        }
    }
    return plain;
}

constexpr char otherMark(char mark) {
    return mark == '.' ? ',' : '.';
}

// The decimal mark that a number proves. "1,234" and "12" prove none.
std::optional<char> provenMark(std::string_view number) {
    const std::size_t first = number.find_first_of(".,");
    if (first == std::string_view::npos ||
        number.find_first_not_of("0123456789.,eE+-") != number.npos) {
        return std::nullopt;
    }
    const std::size_t last = number.find_last_of(".,");
    if (first != last)
        return number[first] == number[last] ? otherMark(number[last]) : number[last];
    const bool couldGroup =
        number.size() - last == 4 && first >= 1 && first <= 3 && number[0] != '0';
    return couldGroup ? std::nullopt : std::optional(number[last]);
}

std::optional<double> parseWithMark(std::string number, char mark) {
    if (provenMark(number).value_or(mark) != mark) return std::nullopt;
    // "1349.73681640625" comes back from a decimal-comma spreadsheet as "134.973.681.640.625".
    constexpr std::size_t kMostGroupMarks = 3;
    if (std::erase(number, otherMark(mark)) > kMostGroupMarks) return std::nullopt;
    std::ranges::replace(number, mark, '.');
    return parseReal(std::string_view(number).substr(number.starts_with('+') ? 1 : 0));
}

}  // namespace

std::string csvLine(std::span<const std::string> cells) {
    std::string line;
    for (const std::string& cell : cells) {
        if (&cell != &cells.front()) line += ',';
        std::string text = visibleLines(cell);
        if (startsLikeFormula(text)) text.insert(0, "'");
        // A spreadsheet set to another separator would start a new cell at a bare ; or tab.
        if (text.find_first_of(",;\t\"\n") == std::string::npos && trim(text) == text) {
            line += text;
            continue;
        }
        line += '"';
        for (const char c : text) line.append(c == '"' ? 2 : 1, c);
        line += '"';
    }
    return line + '\n';
}

std::string csvNumber(std::optional<double> value) {
    return value ? fmt::format("{}", *value) : "";
}

CsvTable::CsvTable(std::string_view bytes, std::filesystem::path origin, const Columns& columns)
    : m_origin(std::move(origin)) {
    if (bytes.find_first_not_of(" \t\r\n,;\"") == std::string_view::npos) return;
    const std::string text = validUtf8(bytes);
    m_wasUtf8 = text == bytes;
    findHeader(text, columns.required);
    readRows(text);
    findDecimalMarks(columns.numeric);
}

void CsvTable::findHeader(std::string_view text, std::span<const std::string_view> required) {
    std::vector<std::string> fewestMissing;
    for (const char separator : {',', ';', '\t', '|'}) {
        CsvScanner scanner(text, separator);
        for (std::size_t tried = 0; tried <= kMostTitleRows && !scanner.done(); ++tried) {
            const Row row = scanner.next();
            m_keys = columnKeys(row);
            std::vector<std::string> missing;
            for (const std::string_view column : required) {
                if (!has(column)) missing.push_back(fmt::format("'{}'", column));
            }
            if (missing.empty()) {
                m_separator = separator;
                m_headerLine = row.line;
                return;
            }
            if (fewestMissing.empty() || missing.size() < fewestMissing.size()) {
                fewestMissing = missing;
            }
        }
    }
    throw Error(fmt::format("Cannot read {}: its header has no column {}.", quotedPath(m_origin),
                            join(fewestMissing, " or ")));
}

void CsvTable::readRows(std::string_view text) {
    for (CsvScanner scanner(text, m_separator); !scanner.done();) {
        Row row = scanner.next();
        if (scanner.endedInsideQuotes()) {
            reject(row, "a quoted cell never ends, so the file was probably cut short");
        }
        while (!row.cells.empty() && trim(row.cells.back()).empty()) row.cells.pop_back();
        if (row.line <= m_headerLine || row.cells.empty()) continue;
        if (row.cells.size() > m_keys.size()) {
            reject(row, fmt::format("it has {} cells but the header has {}; put quotes around "
                                    "any cell that holds a '{}'",
                                    row.cells.size(), m_keys.size(), m_separator));
        }
        const bool repeatsHeader = row.cells.size() > 1 && columnKey(row.cells[0]) == m_keys[0] &&
                                   columnKey(row.cells[1]) == m_keys[1];
        if (!repeatsHeader) m_rows.push_back(std::move(row));
    }
}

// A spreadsheet converts only the columns that it takes for numbers, so each has its own mark.
// One that proves none takes the others', if they agree.
void CsvTable::findDecimalMarks(std::span<const std::string_view> numeric) {
    m_decimalMarks.resize(m_keys.size());
    std::set<char> proven;
    for (const std::string_view column : numeric) {
        for (const Row& row : m_rows) {
            const std::optional<char> mark = provenMark(withoutSpacing(text(row, column)));
            if (!mark) continue;
            m_decimalMarks[*find(column)] = mark;
            proven.insert(*mark);
            break;
        }
    }
    if (proven.size() != 1) return;
    std::ranges::fill(m_decimalMarks, *proven.begin());
}

std::optional<std::size_t> CsvTable::find(std::string_view column) const {
    const auto found = std::ranges::find(m_keys, columnKey(column));
    if (found == m_keys.end()) return std::nullopt;
    return found - m_keys.begin();
}

std::string_view CsvTable::text(const Row& row, std::string_view column) const {
    const std::optional<std::size_t> at = find(column);
    if (!at || *at >= row.cells.size()) return {};
    const std::string_view cell = row.cells[*at];
    return cell.substr(cell.starts_with('\'') && startsLikeFormula(cell) ? 1 : 0);
}

std::optional<double> CsvTable::number(const Row& row, std::string_view column) const {
    const std::string_view cell = text(row, column);
    const std::string plain = withoutSpacing(trim(cell));
    if (isOneOf(toLower(plain), {"", "-", "nan", "na", "n/a", "#n/a", "none", "null"})) {
        return std::nullopt;
    }
    const std::string shown = fmt::format("'{}' is '{}'", column, elide(cell, 40));
    const std::optional<char> mark = m_decimalMarks[*find(column)];
    const std::optional<double> value = parseWithMark(plain, mark.value_or('.'));
    // Only where commas separate cells is a lone point certain to be a decimal one.
    const bool inDoubt = contains(plain, ",") || (m_separator == ';' && contains(plain, "."));
    if (value && !mark && inDoubt) {
        reject(row, shown +
                        ", where the mark could be a decimal or a thousands separator; save "
                        "the file with commas between cells and points in numbers");
    }
    if (!value || *value < 0) {
        reject(row,
               shown + ", which is not a number of 0 or more, written as the file's others are");
    }
    return value;
}

void CsvTable::reject(const Row& row, std::string_view problem) const {
    throw Error(
        fmt::format("Cannot read {}, line {}: {}.", quotedPath(m_origin), row.line, problem));
}

}  // namespace roofwalk
