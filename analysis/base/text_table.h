#pragma once

#include "analysis/base/prose.h"

namespace roofwalk::doc {

struct Column {
    enum Style : std::uint8_t {
        Words,
        Number,
        LongName,  // may be shortened where room is short
        Aside,     // may be left out there, with the columns after it
    };
    std::string title;
    Style style = Words;
    // By row, for a reader who can sort: what the cell stands for. Without them, its text does.
    std::vector<std::optional<double>> values;
    bool isGrowth = false;  // so a value below 0 is good news, and one above it bad
};

// What a browser shows of a row besides its cells.
struct RowLook {
    std::optional<std::uint32_t> color;  // 0xRRGGBB
    std::optional<Link> target;          // links to this lead here
    Prose detail;                        // under its first cell, as is the next
    std::vector<std::string> note;       // the lines of what the user wrote
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Prose>> rows;
    std::vector<double> bars;      // none, or a fraction for each row that repeats one of its cells
    std::vector<RowLook> looks;    // of the first rows, or of none
    std::size_t sortableRows = 0;  // any after these sum up the rest, and stay last
};

// Leaves out the columns in which no row has anything.
Table withoutEmptyColumns(Table table);

}  // namespace roofwalk::doc
