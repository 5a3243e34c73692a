#include "analysis/base/text_table.h"

#include <algorithm>

namespace roofwalk::doc {

Table withoutEmptyColumns(Table table) {
    for (std::ptrdiff_t at = std::ssize(table.columns) - 1; at >= 0; --at) {
        const auto isEmptyHere = [at](const std::vector<Prose>& row) { return row[at].empty(); };
        if (!std::ranges::all_of(table.rows, isEmptyHere)) continue;
        table.columns.erase(table.columns.begin() + at);
        for (std::vector<Prose>& row : table.rows) row.erase(row.begin() + at);
    }
    return table;
}

}  // namespace roofwalk::doc
