#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/findings/finding.h"

// Writing GitHub's markdown. Text from a trace goes through `text`, `code` or `prose`, and so can
// never become markup; every other function takes markdown.
namespace roofwalk::md {

std::string text(std::string_view plain);
std::string code(std::string_view plain);  // empty for empty text
std::string prose(const Prose& sentence);
std::string link(std::string_view label, std::string_view target);
// GitHub's anchor for a heading of ASCII text, with its '#'.
std::string anchor(std::string_view heading);

// Blocks end in a blank line. Each is empty if it has nothing to show.
std::string heading(int level, std::string_view title);
std::string paragraph(std::string_view content);
std::string sentences(const std::vector<std::string>& parts);  // a paragraph of the non-empty ones
std::string bullets(const std::vector<std::string>& items);
std::string codeBlock(const std::vector<std::string>& plainLines);
// A heading with its body, or nothing for an empty body.
std::string section(int level, std::string_view title, std::string_view body);

class Table {
public:
    enum Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Left;
    };

    explicit Table(std::vector<Column> columns) : m_columns(std::move(columns)) {}
    void add(std::vector<std::string> cells) { m_rows.push_back(std::move(cells)); }
    // Leaves out the columns in which every cell is empty.
    std::string block() const;

private:
    std::vector<Column> m_columns;
    std::vector<std::vector<std::string>> m_rows;
};

}  // namespace roofwalk::md
