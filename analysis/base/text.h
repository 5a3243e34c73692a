#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small string helpers. None depends on the locale.
namespace roofwalk {

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}
bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts);
bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices);

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isSpace(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

std::string toLower(std::string_view text);      // ASCII letters only
std::string capitalised(std::string_view word);  // likewise
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// "a", "a and b", "a, b and c"; beyond `most` items, "a, b and 3 more".
std::string listInWords(const std::vector<std::string>& items, std::size_t most = SIZE_MAX);

// As one argument of a POSIX shell, quoted only if it must be.
std::string shellWord(std::string_view text);

// The whole of `text` as a number, or nothing. Infinities and NaN are nothing.
std::optional<std::int64_t> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

}  // namespace roofwalk
