#include "analysis/base/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Longer names are pasted, not typed, and comparing two costs the product of their lengths.
constexpr std::size_t kLongestTypedWord = 80;

// How many characters must be added, removed or replaced to make one text of the other.
std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t at = 1; at < row.size(); ++at) {
            const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
            diagonal = row[at];
            row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string_view> nearestSpelling(std::string_view typed,
                                                std::span<const std::string_view> words) {
    if (typed.size() > kLongestTypedWord) return std::nullopt;
    const std::string lower = toLower(typed);
    std::size_t tooFar = typed.size() < 5 ? 2 : 3;
    std::optional<std::string_view> nearest;
    for (const std::string_view word : words) {
        if (word.size() >= typed.size() + tooFar || typed.size() >= word.size() + tooFar) continue;
        if (const std::size_t distance = editDistance(lower, toLower(word)); distance < tooFar) {
            tooFar = distance;
            nearest = word;
        }
    }
    return nearest;
}

}  // namespace roofwalk
