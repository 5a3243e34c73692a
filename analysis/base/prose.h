#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/base/units.h"

namespace roofwalk {

// What a link leads to. Where that is, a file or a view, is for whoever renders it to say.
struct Link {
    enum class To : std::uint8_t { Finding, Category, Roofline, MemoryChart, Op };

    To to = To::Finding;
    std::size_t index = 0;  // a row of the ranked findings or of the op groups, or a category

    bool operator==(const Link&) const = default;
};

// Running text: what a document's blocks hold. It has no markup, so nothing in a trace can become
// any. A string converts to it as it stands.
struct Prose {
    struct Piece {
        std::string text;  // never empty
        bool isCode = false;
        bool isStrong = false;
        std::optional<Link> link;

        bool operator==(const Piece&) const = default;
    };

    std::vector<Piece> pieces;

    Prose() = default;
    Prose(std::string_view text);
    Prose(const std::string& text) : Prose(std::string_view(text)) {}
    Prose(const char* text) : Prose(std::string_view(text)) {}

    bool empty() const { return pieces.empty(); }
    std::string plain() const;

    bool operator==(const Prose&) const = default;
    Prose& operator+=(const Prose& more);
    friend Prose operator+(Prose first, const Prose& second) { return first += second; }
};

Prose code(std::string_view text);
Prose strong(Prose inner);
Prose linked(Prose inner, Link link);

inline Prose toProse(Prose sentence) {
    return sentence;
}
Prose toProse(Nanos time);
Prose toProse(std::int64_t count);

Prose fillIn(std::string_view pattern, std::span<const Prose> values);

// prose("`{}` takes {}", name, time). Backticks in the pattern mark code, and each {} takes the
// next value, which is never read as markup.
template <typename... Values>
Prose prose(std::string_view pattern, const Values&... values) {
    return fillIn(pattern, std::array<Prose, sizeof...(Values)>{toProse(values)...});
}

// Leaves out the empty parts.
Prose joinProse(const std::vector<Prose>& parts, std::string_view separator);
// "a, b and c"; beyond `most` items, "a, b and 3 more".
Prose proseList(std::vector<Prose> items, std::size_t most = SIZE_MAX);
// With a full stop, unless it is empty or has one.
Prose asSentence(Prose words);

}  // namespace roofwalk
