#include "analysis/base/unicode.h"

#include <cstdint>
#include <iterator>

#include <fmt/format.h>
#include <utf8.h>

namespace roofwalk {
namespace {

constexpr char32_t kReplacementCharacter = 0xFFFD;

std::u32string charactersOf(std::string_view text) {
    return utf8::utf8to32(validUtf8(text));
}

// The left-to-right mark is not among these: in our left-to-right text it reorders nothing.
bool actsOnItsReader(char32_t c) {
    const bool isControl = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    const bool setsDirection =
        c == 0x061C || c == 0x200F || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    const bool breaksLine = c == 0x2028 || c == 0x2029;
    // Qt's documents mark their frames with the first two, and XML forbids the last two.
    const bool isNoCharacter = c == 0xFDD0 || c == 0xFDD1 || c == 0xFFFE || c == 0xFFFF;
    return isControl || setsDirection || breaksLine || isNoCharacter;
}

std::string jsonSpelling(std::uint32_t c) {
    return fmt::format("\\u{:04x}", c);
}

std::string pythonSpelling(std::uint32_t c) {
    if (c == '\n') return "\\n";
    if (c == '\t') return "\\t";
    return c <= 0xFF ? fmt::format("\\x{:02x}", c) : jsonSpelling(c);
}

std::string spelledOut(std::string_view text, std::u32string_view kept,
                       std::string (*spelling)(std::uint32_t)) {
    const std::string valid = validUtf8(text);
    std::string visible;
    visible.reserve(valid.size());
    for (auto at = valid.begin(); at != valid.end();) {
        const char32_t c = utf8::unchecked::next(at);
        if (actsOnItsReader(c) && kept.find(c) == kept.npos) {
            visible += spelling(c);
        } else {
            utf8::unchecked::append(c, std::back_inserter(visible));
        }
    }
    return visible;
}

}  // namespace

std::string validUtf8(std::string_view text) {
    return utf8::replace_invalid(text);
}

std::size_t findInvalidUtf8(std::string_view text, std::size_t from) {
    const std::size_t offset = utf8::find_invalid(text.substr(from));
    return offset == text.npos ? offset : from + offset;
}

void appendUtf8(std::string& text, char32_t codePoint) {
    try {
        utf8::append(codePoint, text);
    } catch (const utf8::invalid_code_point&) {
        utf8::append(kReplacementCharacter, text);
    }
}

std::size_t characterCount(std::string_view text) {
    return charactersOf(text).size();
}

std::string elide(std::string_view text, std::size_t characters) {
    if (text.size() <= characters) return std::string(text);
    const std::u32string whole = charactersOf(text);
    if (whole.size() <= characters) return std::string(text);
    if (characters == 0) return {};
    const std::size_t tail = (characters - 1) / 3;
    const std::size_t head = characters - 1 - tail;
    return utf8::utf32to8(whole.substr(0, head) + U'…' + whole.substr(whole.size() - tail));
}

std::string visibleLine(std::string_view text) {
    return spelledOut(text, U"", pythonSpelling);
}

std::string visibleLines(std::string_view text) {
    return spelledOut(text, U"\n\t", pythonSpelling);
}

std::string visibleJson(std::string_view json) {
    return spelledOut(json, U"\n", jsonSpelling);
}

}  // namespace roofwalk
