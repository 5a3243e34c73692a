#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/base/error.h"
#include "analysis/base/warning.h"

namespace roofwalk {

// Far above real traces, whose events are a few kilobytes and nest five deep.
constexpr std::size_t kMaxEventBytes = 64 << 20;
constexpr int kMaxNesting = 200;

enum class Defect : std::uint8_t {
    UnescapedQuote,
    ControlCharacter,
    InvalidUtf8,
    BadEscape,
    BareValue,
    MissingValue,
    MisplacedComma,
    NegativeDuration,
    LostDuration,  // of those, the GPU events
    BadTime,
    SkippedEvent,
    SkippedMetadata,
    Truncated,
    CorruptGzip,
    CorruptZstd,
    TrailingData,
};

// How often each kind of damage occurred, and where first.
class Defects {
public:
    void add(Defect defect, std::uint64_t offset);
    // Adds those of a later piece of the file, whose offsets count from `base`.
    void add(const Defects& later, std::uint64_t base);

    bool empty() const;
    std::vector<Warning> warnings() const;

private:
    struct Count {
        std::int64_t times = 0;
        std::uint64_t firstByte = 0;
    };
    std::array<Count, static_cast<std::size_t>(Defect::TrailingData) + 1> m_counts{};
};

}  // namespace roofwalk
