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
};

struct Table {
    std::vector<Column> columns;
    std::vector<std::vector<Prose>> rows;
    std::vector<double> bars;  // none, or a fraction for each row that repeats one of its cells
};

// Leaves out the columns in which no row has anything.
Table withoutEmptyColumns(Table table);

}  // namespace roofwalk::doc
