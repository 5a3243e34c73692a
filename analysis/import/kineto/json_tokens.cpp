#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

// The index of the last character before `at` that is not a space, or npos.
std::size_t lastSolidBefore(std::string_view text, std::size_t at) {
    while (at > 0 && isSpace(text[at - 1])) --at;
    return at - 1;
}

}  // namespace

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
