#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Searching and comparing short texts many bytes at a time, for the loops that see every byte of a
// trace. At these lengths, calling the C library costs more than the work.
namespace roofwalk::scan {

// Operators apply to each byte. Those that are not ASCII are below zero.
using Chars [[gnu::vector_size(16)]] = signed char;

// With zeros beyond the end of the text.
inline Chars charsAt(std::string_view text, std::size_t start) {
    Chars chars{};
    if (start + sizeof chars <= text.size()) [[likely]] {
        std::memcpy(&chars, text.data() + start, sizeof chars);
        return chars;
    }
    std::array<char, sizeof chars> rest{};
    if (start < text.size()) text.copy(rest.data(), rest.size(), start);
    return std::bit_cast<Chars>(rest);
}

// The first byte from `start` on for which `stops` holds. It must for zero, and so at the end.
template <typename Predicate>
std::size_t find(std::string_view text, std::size_t start, Predicate stops) {
    const auto bytesBefore = [](std::uint64_t marks) {
        return (std::endian::native == std::endian::little ? std::countr_zero(marks)
                                                           : std::countl_zero(marks)) /
               8U;
    };
    using Halves [[gnu::vector_size(16)]] = std::uint64_t;
    for (;; start += sizeof(Chars)) {
        const auto marks = std::bit_cast<Halves>(stops(charsAt(text, start)));
        if (marks[0] != 0) return start + bytesBefore(marks[0]);
        if (marks[1] != 0) return start + sizeof marks[0] + bytesBefore(marks[1]);
    }
}

// Of `size` bytes, which must be at least one Part.
template <typename Part>
bool areEqualInParts(const char* a, const char* b, std::size_t size) {
    const auto differenceAt = [&](std::size_t start) {
        Part ofA = 0;
        Part ofB = 0;
        std::memcpy(&ofA, a + start, sizeof ofA);
        std::memcpy(&ofB, b + start, sizeof ofB);
        return ofA ^ ofB;
    };
    const std::size_t last = size - sizeof(Part);
    auto difference = differenceAt(0) | differenceAt(last);
    for (std::size_t start = sizeof(Part); start < last; start += sizeof(Part))
        difference |= differenceAt(start);
    return difference == 0;
}

inline bool startsWith(std::string_view text, std::string_view prefix) {
    const std::size_t size = prefix.size();
    if (size > text.size()) return false;
    if (size >= 8) return areEqualInParts<std::uint64_t>(text.data(), prefix.data(), size);
    if (size >= 2) return areEqualInParts<std::uint16_t>(text.data(), prefix.data(), size);
    return size == 0 || text[0] == prefix[0];
}

inline bool equal(std::string_view a, std::string_view b) {
    return a.size() == b.size() && startsWith(a, b);
}

}  // namespace roofwalk::scan
