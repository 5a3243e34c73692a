#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace roofwalk {

// One line of a CSV file, with its line break. No cell can become a spreadsheet formula: one that
// starts like a formula gets an apostrophe in front, which CsvTable::text takes off again.
// Control characters are spelled out, as a CSV is often printed.
std::string csvLine(std::span<const std::string> cells);

// The shortest text that reads back as the same number; empty for nothing.
std::string csvNumber(std::optional<double> value);

// A CSV file as a program wrote it, or as a spreadsheet saved it again: any of four separators,
// any encoding that extends ASCII, a title above the header, blank rows, columns in any order,
// decimal commas. Whatever cannot be read for certain throws an Error that names the line and the
// fix.
class CsvTable {
public:
    struct Row {
        std::size_t line = 0;
        std::vector<std::string> cells;
    };

    struct Columns {
        std::span<const std::string_view> required;
        std::span<const std::string_view> numeric;  // these show which mark is the decimal one
    };

    // A file with nothing in it has no rows. `origin` names it in errors.
    CsvTable(std::string_view bytes, std::filesystem::path origin, const Columns& columns);

    const std::vector<Row>& rows() const { return m_rows; }
    // If not, each character beyond ASCII reads as U+FFFD.
    bool wasUtf8() const { return m_wasUtf8; }

    // Column names are matched without regard to case, spacing or how µ is spelled.
    bool has(std::string_view column) const { return find(column).has_value(); }
    // Empty for a column that the file lacks.
    std::string_view text(const Row& row, std::string_view column) const;
    // Never negative. Nothing for an empty cell, or one that says "nan" or "N/A".
    std::optional<double> number(const Row& row, std::string_view column) const;

    [[noreturn]] void reject(const Row& row, std::string_view problem) const;

private:
    void findHeader(std::string_view text, std::span<const std::string_view> required);
    void readRows(std::string_view text);
    void findDecimalMarks(std::span<const std::string_view> numeric);
    std::optional<std::size_t> find(std::string_view column) const;

    std::filesystem::path m_origin;
    bool m_wasUtf8 = true;
    char m_separator = ',';
    std::size_t m_headerLine = 0;
    std::vector<std::string> m_keys;
    std::vector<Row> m_rows;
    std::vector<std::optional<char>> m_decimalMarks;  // by column
};

}  // namespace roofwalk
