#include "analysis/profile/repeats.h"

#include <algorithm>
#include <vector>

namespace roofwalk {
namespace {

// For each place, how many items from there on equal the first ones: the Z algorithm.
std::vector<std::uint32_t> matchesOfStart(std::span<const std::uint32_t> items) {
    std::vector<std::uint32_t> matches(items.size() + 1);
    std::size_t boxStart = 0, boxEnd = 0;  // the match that reaches furthest
    for (std::size_t at = 1; at < items.size(); ++at) {
        std::size_t length = 0;
        if (at < boxEnd) length = std::min<std::size_t>(boxEnd - at, matches[at - boxStart]);
        while (at + length < items.size() && items[length] == items[at + length]) ++length;
        matches[at] = static_cast<std::uint32_t>(length);
        if (at + length > boxEnd) {
            boxStart = at;
            boxEnd = at + length;
        }
    }
    return matches;
}

}  // namespace

std::optional<Repeats> repeatsThroughMiddle(std::span<const std::uint32_t> items) {
    const std::size_t size = items.size(), middle = size / 2;
    const std::vector<std::uint32_t> forwards = matchesOfStart(items.subspan(middle));
    // The first half backwards, to match against the whole backwards.
    std::vector<std::uint32_t> mirrored(items.rend() - static_cast<std::ptrdiff_t>(middle),
                                        items.rend());
    mirrored.insert(mirrored.end(), items.rbegin(), items.rend());
    const std::vector<std::uint32_t> backwards = matchesOfStart(mirrored);

    std::optional<Repeats> longest;
    for (std::size_t period = 1; period <= middle; ++period) {
        const std::size_t before = std::min<std::size_t>(backwards[size - period], middle);
        const Repeats found{middle - before, middle + period + forwards[period], period};
        if (found.count() >= 2 && (!longest || found.length() > longest->length())) longest = found;
    }
    return longest;
}

}  // namespace roofwalk
