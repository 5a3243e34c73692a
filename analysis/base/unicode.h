#pragma once

#include <string>
#include <string_view>

// UTF-8, and the characters that act on a terminal or on the text around them.
namespace roofwalk {

// Replaces each malformed sequence with U+FFFD.
std::string validUtf8(std::string_view text);
// The offset of the first malformed sequence from `from` on, or npos.
std::size_t findInvalidUtf8(std::string_view text, std::size_t from = 0);
// A surrogate, or a number that is no character, becomes U+FFFD.
void appendUtf8(std::string& text, char32_t codePoint);

// These two take malformed text as validUtf8 would leave it.
std::size_t characterCount(std::string_view text);
// At most `characters` long, with an ellipsis in place of the middle.
std::string elide(std::string_view text, std::size_t characters);

// Valid UTF-8 that can only be read: control characters, line separators and overrides of the
// writing direction are spelled out, as "\n", "\x1b" or "\u202e".
std::string visibleLine(std::string_view text);
// The same, but with its line breaks and tabs.
std::string visibleLines(std::string_view text);
// The same for JSON text, where they become escapes and so mean what they did.
std::string visibleJson(std::string_view json);

}  // namespace roofwalk
