#pragma once

#include <algorithm>
#include <span>

namespace roofwalk {

// The first `most` items, or all of them if there are fewer.
template <typename Items>
auto firstOf(const Items& items, std::size_t most) {
    return std::span(items).first(std::min(std::size(items), most));
}

}  // namespace roofwalk
