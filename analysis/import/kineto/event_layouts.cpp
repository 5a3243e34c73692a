#include "analysis/import/kineto/event_layouts.h"

#include <algorithm>

#include "analysis/base/scan.h"
#include "analysis/import/kineto/json_repair.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

// Should keys differ from event to event, these bound the tree's memory, search and depth.
constexpr std::size_t kMostStretches = 4096;
constexpr std::size_t kMostBranches = 64;
constexpr std::size_t kMostMembers = 256;
constexpr int kDeepestValue = 8;

// Finds where values end. Each function takes where one starts, and gives 0 for any but the usual.
class ValueFinder {
public:
    explicit ValueFinder(std::string_view text) : m_text(text) {}

    std::size_t valueEnd(std::size_t at, int depth = 0) {
        const char first = charAt(at);
        if (first == '"') return stringEnd(at);
        // An object that is in no list is part of the layout: it could be the arguments.
        const bool isContainer = first == '[' || (first == '{' && depth > 0);
        return isContainer ? containerEnd(at, depth) : scalarEnd(at);
    }

    bool sawOnlyAscii() const { return m_sawOnlyAscii; }

private:
    char charAt(std::size_t at) const { return at < m_text.size() ? m_text[at] : '\0'; }

    std::size_t stringEnd(std::size_t start) {
        const std::size_t stop = scan::find(
            m_text, start + 1, [](scan::Chars c) { return (c < ' ') | (c == '"') | (c == '\\'); });
        return charAt(stop) == '"' ? stop + 1 : unusualStringEnd(start);
    }

    [[gnu::noinline]] std::size_t unusualStringEnd(std::size_t start) {
        m_sawOnlyAscii = false;
        std::size_t at = start + 1;
        while (charAt(at) != '"') {
            if (static_cast<unsigned char>(charAt(at)) < ' ') return 0;
            at += charAt(at) == '\\' ? 2 : 1;
        }
        return isWellEncoded(m_text.substr(start + 1, at - start - 1)) ? at + 1 : 0;
    }

    std::size_t scalarEnd(std::size_t start) const {
        std::size_t at =
            scan::find(m_text, start, [](scan::Chars c) { return (c < '-') | (c > '9'); });
        if (charAt(at) >= 'a' && charAt(at) <= 'z') {  // an exponent, or null
            const auto continues = [](char c) {
                return (c >= 'a' && c <= 'z') || isDigit(c) || c == '-' || c == '+';
            };
            while (continues(charAt(at))) ++at;
        }
        return startsLikeJsonScalar({m_text.data() + start, at - start}) ? at : 0;
    }

    [[gnu::noinline, gnu::flatten]] std::size_t containerEnd(std::size_t start, int depth) {
        const char close = m_text[start] == '[' ? ']' : '}';
        std::size_t at = skipSpace(m_text, start + 1);
        if (charAt(at) == close) return at + 1;
        while (depth < kDeepestValue) {
            const std::size_t end =
                close == ']' ? valueEnd(at, depth + 1) : memberEnd(at, depth + 1);
            if (end == 0) break;
            at = skipSpace(m_text, end);
            if (charAt(at) == close) return at + 1;
            if (charAt(at) != ',') break;
            at = skipSpace(m_text, at + 1);
        }
        return 0;
    }

    [[gnu::noinline]] std::size_t memberEnd(std::size_t start, int depth) {
        const std::size_t keyEnd = charAt(start) == '"' ? stringEnd(start) : 0;
        if (keyEnd == 0) return 0;
        const std::size_t colon = skipSpace(m_text, keyEnd);
        return charAt(colon) == ':' ? valueEnd(skipSpace(m_text, colon + 1), depth) : 0;
    }

    std::string_view m_text;
    bool m_sawOnlyAscii = true;
};

}  // namespace

void EventLayouts::learn(std::string_view event, std::span<const Member> members) {
    if (members.size() > kMostMembers) return;
    // A stretch with no way on would pass for an event's end, so all are added or none.
    const bool hasRoom = m_stretches + members.size() < kMostStretches;
    std::vector<Stretch>* branches = &m_first;
    const char* from = event.data();
    for (std::size_t row = 0; row <= members.size(); ++row) {
        const Member member =
            row < members.size() ? members[row] : Member{.json = event.substr(event.size())};
        const std::string_view text(from, member.json.data());
        auto known = std::ranges::find(*branches, text, &Stretch::text);
        if (known == branches->end()) {
            if (!hasRoom || branches->size() == kMostBranches) return;
            // Before any that it starts with, as `"args": {"id": ` does with `"args": `.
            known = std::ranges::find_if(
                *branches, [&](const Stretch& other) { return text.starts_with(other.text); });
            known =
                branches->insert(known, {std::string(text), std::string(member.key), member.field});
            ++m_stretches;
        }
        branches = &known->next;
        from = member.json.data() + member.json.size();
    }
}

[[gnu::flatten]] std::size_t EventLayouts::match(std::string_view text, EventValues& values) const {
    values.clear();
    ValueFinder finder(text);
    const std::vector<Stretch>* branches = &m_first;
    for (std::size_t at = 0;;) {
        const Stretch* stretch = branches->data();
        const Stretch* const last = stretch + branches->size();
        while (stretch != last && !scan::startsWith(text.substr(at), stretch->text)) ++stretch;
        if (stretch == last) return 0;

        const std::size_t start = at + stretch->text.size();
        if (stretch->next.empty()) {
            values.mayHaveEscapes = !finder.sawOnlyAscii();
            return start;
        }
        at = finder.valueEnd(start);
        if (at == 0) return 0;
        values.add({stretch->field, stretch->key, {text.data() + start, at - start}});
        branches = &stretch->next;
    }
}

}  // namespace roofwalk
