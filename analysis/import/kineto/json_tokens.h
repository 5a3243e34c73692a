#pragma once

#include <string_view>

#include "analysis/base/text.h"

// Looking at JSON text that may be damaged or cut short.
namespace roofwalk {

inline std::size_t skipSpace(std::string_view text, std::size_t at) {
    while (at < text.size() && isSpace(text[at])) ++at;
    return at;
}

// Tells a number, true, false or null from what the profiler writes in their place (inf, -nan,
// N/A, 0x1f) by its first characters, because most values are never read any further.
inline bool startsLikeJsonScalar(std::string_view token) {
    if (token.empty()) return false;
    if (isDigit(token[0])) return token.size() == 1 || token[1] != 'x';
    if (token[0] == '-') return token.size() > 1 && isDigit(token[1]);
    return token.starts_with("null") || token.starts_with("true") || token.starts_with("false");
}

enum class Seen : std::uint8_t { Yes, No, NeedMore };

// Whether `"key":` starts at `at`, after any spaces.
struct KeyAhead {
    Seen seen = Seen::No;
    std::string_view key;
    std::size_t end = 0;  // just past the colon
};
KeyAhead keyAt(std::string_view text, std::size_t at);

// A key that an event has at its top level.
bool isEventKey(std::string_view key);

// Just past the last comma that looks as if it stands between two events, or npos. It is a
// guess: the same bytes can occur deeper down.
std::size_t guessLastEventBoundary(std::string_view text);

}  // namespace roofwalk
