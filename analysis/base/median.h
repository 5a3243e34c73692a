#pragma once

#include <algorithm>
#include <vector>

namespace roofwalk {

// Of an even number, the mean of the middle two. There must be a value.
template <typename Value>
Value medianOf(std::vector<Value> values) {
    std::ranges::sort(values);
    const Value lower = values[(values.size() - 1) / 2];
    return lower + (values[values.size() / 2] - lower) / 2;
}

}  // namespace roofwalk
