#pragma once

#include <Qt>
#include <algorithm>
#include <utility>
#include <vector>

namespace roofwalk {

// Works out each row's key once. Rows with equal keys keep their order.
template <typename Row, typename KeyOf>
void sortRowsBy(std::vector<Row>& rows, Qt::SortOrder order, KeyOf keyOf) {
    std::vector<std::pair<decltype(keyOf(rows.front())), Row>> keyed;
    keyed.reserve(rows.size());
    for (Row& row : rows) {
        auto key = keyOf(row);
        keyed.emplace_back(std::move(key), std::move(row));
    }
    std::ranges::stable_sort(keyed, [order](const auto& a, const auto& b) {
        return order == Qt::AscendingOrder ? a.first < b.first : b.first < a.first;
    });
    for (std::size_t at = 0; at < rows.size(); ++at) rows[at] = std::move(keyed[at].second);
}

}  // namespace roofwalk
