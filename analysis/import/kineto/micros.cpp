#include "analysis/import/kineto/micros.h"

#include <array>
#include <bit>
#include <cstring>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::int64_t kNanosLimit = 4'000'000'000'000'000'000;  // two of these still fit

// The value of the eight digits that start `text`, summed in pairs within one word.
std::optional<std::uint32_t> eightDigits(std::string_view text) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    std::uint64_t word = 0;
    if (text.size() < sizeof word || std::endian::native != std::endian::little)
        return std::nullopt;
    std::memcpy(&word, text.data(), sizeof word);
    word -= '0' * kEachByte;
    if (((word | (word + 0x76 * kEachByte)) & 0x80 * kEachByte) != 0)
        return std::nullopt;  // one is above 9
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    return static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
}

// The nanoseconds of the form that nearly every time has: digits, and at most three decimals.
// Of any other form, kNanosLimit.
[[gnu::flatten]] std::uint64_t parsePlainMicros(std::string_view token) {
    constexpr std::array<std::uint64_t, 4> kScale{1000, 100, 10, 1};
    std::uint64_t value = 0;
    std::size_t at = 0;
    const auto readDigits = [&] {
        const std::size_t first = at;
        if (const auto eight = eightDigits(token.substr(at))) {
            value = value * 100'000'000 + *eight;
            at += 8;
        }
        for (; at < token.size() && isDigit(token[at]); ++at)
            value = value * 10 + (token[at] - '0');
        return at - first;
    };
    const std::size_t whole = readDigits();
    if (whole == 0 || whole > 16) return kNanosLimit;
    std::size_t decimals = 0;
    if (at + 1 < token.size() && token[at] == '.') {
        ++at;
        decimals = readDigits();
    }
    if (at < token.size() || decimals > 3) return kNanosLimit;
    return value * kScale[decimals];
}

bool takeOneOf(std::string_view& text, char a, char b) {
    if (text.empty() || (text.front() != a && text.front() != b)) return false;
    text.remove_prefix(1);
    return true;
}

std::string_view takeDigits(std::string_view& text) {
    std::size_t count = 0;
    while (count < text.size() && isDigit(text[count])) ++count;
    const std::string_view digits(text.data(), count);
    text.remove_prefix(count);
    return digits;
}

struct Decimal {
    bool negative = false;
    std::string_view whole;
    std::string_view fraction;
    int exponent = 0;
};

std::optional<Decimal> splitDecimal(std::string_view text) {
    Decimal number;
    number.negative = takeOneOf(text, '-', '-');
    number.whole = takeDigits(text);
    if (number.whole.empty()) return std::nullopt;
    if (takeOneOf(text, '.', '.')) {
        number.fraction = takeDigits(text);
        if (number.fraction.empty()) return std::nullopt;
    }
    if (takeOneOf(text, 'e', 'E')) {
        const bool downwards = text.starts_with('-');
        takeOneOf(text, '-', '+');
        const std::string_view digits = takeDigits(text);
        if (digits.empty()) return std::nullopt;
        for (const char c : digits) number.exponent = std::min(number.exponent * 10 + c - '0', 999);
        if (downwards) number.exponent = -number.exponent;
    }
    return text.empty() ? std::optional(number) : std::nullopt;
}

[[gnu::noinline]] std::optional<Nanos> parseAnyMicros(std::string_view token) {
    const auto number = splitDecimal(token);
    if (!number) return std::nullopt;

    const auto digit = [&](std::size_t place) {
        if (place < number->whole.size()) return number->whole[place] - '0';
        place -= number->whole.size();
        return place < number->fraction.size() ? number->fraction[place] - '0' : 0;
    };
    const std::ptrdiff_t places = std::ssize(number->whole) + number->exponent + 3;
    std::int64_t nanos = 0;
    for (std::ptrdiff_t place = 0; place < places; ++place) {
        if (nanos >= kNanosLimit / 10) return std::nullopt;
        nanos = nanos * 10 + digit(place);
    }
    if (places >= 0 && digit(places) >= 5) ++nanos;
    return Nanos{number->negative ? -nanos : nanos};
}

}  // namespace

Nanos microsOrLeast(std::string_view token) {
    const std::uint64_t plain = parsePlainMicros(token);
    return plain < kNanosLimit ? Nanos(plain) : parseAnyMicros(token).value_or(Nanos::min());
}

}  // namespace roofwalk
