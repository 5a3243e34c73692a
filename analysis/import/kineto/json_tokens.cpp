#include "analysis/import/kineto/json_tokens.h"

#include <array>
#include <bit>
#include <cstring>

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

// The index of the last character before `at` that is not a space, or npos.
std::size_t lastSolidBefore(std::string_view text, std::size_t at) {
    while (at > 0 && isSpace(text[at - 1])) --at;
    return at - 1;
}

}  // namespace

std::optional<Nanos> parseMicros(std::string_view token) {
    if (const std::uint64_t plain = parsePlainMicros(token); plain < kNanosLimit)
        return Nanos{plain};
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

KeyAhead keyAt(std::string_view text, std::size_t at) {
    constexpr std::size_t kLongestKey = 256;
    at = skipSpace(text, at);
    if (at == text.size()) return {Seen::NeedMore};
    if (text[at] != '"') return {};
    const std::string_view window = text.substr(at + 1, kLongestKey);
    const std::size_t length = window.find('"');
    if (length == std::string_view::npos) {
        return {window.size() < kLongestKey ? Seen::NeedMore : Seen::No};
    }
    const std::size_t colon = skipSpace(text, at + length + 2);
    if (colon == text.size()) return {Seen::NeedMore};
    if (text[colon] != ':') return {};
    return {Seen::Yes, window.substr(0, length), colon + 1};
}

bool isEventKey(std::string_view key) {
    return isOneOf(key, {"ph", "cat", "name", "pid", "tid", "ts", "dur", "args", "id", "bp", "s"});
}

std::size_t guessLastEventBoundary(std::string_view text) {
    constexpr std::size_t kNowhere = std::string_view::npos;
    for (auto open = text.rfind('{'); open != kNowhere && open > 0;
         open = text.rfind('{', open - 1)) {
        const std::size_t comma = lastSolidBefore(text, open);
        if (comma == kNowhere || text[comma] != ',') continue;
        const std::size_t close = lastSolidBefore(text, comma);
        if (close != kNowhere && text[close] == '}' && keyAt(text, open + 1).seen == Seen::Yes) {
            return comma + 1;
        }
    }
    return kNowhere;
}

}  // namespace roofwalk
