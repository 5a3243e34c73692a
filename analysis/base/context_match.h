#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/base/ids.h"

// Carries labels from a known sequence of symbols over to another, by what surrounds each symbol.
// It takes near-linear time, however much either sequence repeats itself.
namespace roofwalk {

struct LabelledSymbol {
    std::uint32_t symbol = 0;
    std::uint32_t label = 0;
    std::uint32_t detail = 0;  // a finer label, which may well stay in doubt
};

// The longest stretch that ends (or starts) with a symbol and is also in the known sequence.
struct ContextMatch {
    std::uint32_t length = 0;
    std::uint32_t position = kNone<std::uint32_t>;  // of the symbol, in one such known stretch
    bool fixesLabel = false;   // all of them agree, as do those that the sequence's edge cuts short
    bool fixesDetail = false;  // all whole ones agree
};

enum class ContextSide : std::uint8_t { Before, After };

// One for each of `symbols`.
std::vector<ContextMatch> matchContexts(std::span<const LabelledSymbol> known,
                                        std::span<const std::uint32_t> symbols, ContextSide side);

}  // namespace roofwalk
