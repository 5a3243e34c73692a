#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace roofwalk {

// A stretch [begin, end) of a sequence in which each item equals the one `period` later.
struct Repeats {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t period = 1;

    std::size_t length() const { return end - begin; }
    std::size_t count() const { return length() / period; }  // whole repeats
    bool operator==(const Repeats&) const = default;
};

// The longest such stretch of two repeats or more that has a whole repeat right after the middle of
// the sequence, with its shortest period. Takes time linear in the items.
std::optional<Repeats> repeatsThroughMiddle(std::span<const std::uint32_t> items);

}  // namespace roofwalk
