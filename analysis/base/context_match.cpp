#include "analysis/base/context_match.h"

#include <algorithm>
#include <map>

namespace roofwalk {
namespace {

constexpr std::uint32_t kNoState = kNone<std::uint32_t>;

// A value that several places have in common, if they do.
struct Consensus {
    std::uint32_t value = kNone<std::uint32_t>;
    bool isBroken = false;

    void add(Consensus other) {
        if (value == kNone<std::uint32_t>) value = other.value;
        isBroken |= other.isBroken || (other.value != kNone<std::uint32_t> && other.value != value);
    }
};

// A suffix automaton (Blumer and others, 1985). A state stands for the stretches that end at one
// set of positions, and its link for the shorter ones, which end at more.
class SuffixAutomaton {
public:
    explicit SuffixAutomaton(std::span<const LabelledSymbol> known) {
        m_states.reserve(2 * known.size() + 1);
        m_states.emplace_back();
        std::uint32_t last = 0;
        for (const LabelledSymbol& item : known) last = extend(last, item);
        gatherLabels();
    }

    std::vector<ContextMatch> match(std::span<const std::uint32_t> symbols) const {
        std::vector<ContextMatch> matches;
        matches.reserve(symbols.size());
        std::uint32_t at = 0;
        std::uint32_t length = 0;
        for (const std::uint32_t symbol : symbols) {
            while (at != 0 && !m_states[at].next.contains(symbol)) {
                at = m_states[at].link;
                length = m_states[at].length;
            }
            const auto edge = m_states[at].next.find(symbol);
            if (edge == m_states[at].next.end()) {
                matches.emplace_back();
                continue;
            }
            at = edge->second;
            const State& state = m_states[at];
            matches.push_back(
                {++length, state.firstEnd, !state.label.isBroken, !state.detail.isBroken});
        }
        return matches;
    }

private:
    struct State {
        std::uint32_t length = 0;  // of its longest stretch
        std::uint32_t link = kNoState;
        std::uint32_t firstEnd = 0;
        Consensus label;
        Consensus detail;
        std::map<std::uint32_t, std::uint32_t> next;
    };

    std::uint32_t add(State state) {
        m_states.push_back(std::move(state));
        return static_cast<std::uint32_t>(m_states.size() - 1);
    }

    std::uint32_t extend(std::uint32_t last, const LabelledSymbol& item) {
        const std::uint32_t position = m_states[last].length;
        const std::uint32_t whole = add({position + 1, 0, position, {item.label}, {item.detail}});
        std::uint32_t at = last;
        while (at != kNoState && m_states[at].next.try_emplace(item.symbol, whole).second)
            at = m_states[at].link;
        if (at == kNoState) return whole;

        const std::uint32_t longer = m_states[at].next[item.symbol];
        m_states[whole].link = longer;
        if (m_states[longer].length == m_states[at].length + 1) return whole;

        const std::uint32_t shorter = add({.length = m_states[at].length + 1,
                                           .link = m_states[longer].link,
                                           .firstEnd = m_states[longer].firstEnd,
                                           .next = m_states[longer].next});
        for (; at != kNoState && m_states[at].next[item.symbol] == longer; at = m_states[at].link)
            m_states[at].next[item.symbol] = shorter;
        m_states[longer].link = m_states[whole].link = shorter;
        return whole;
    }

    void gatherLabels() {
        std::vector<std::pair<std::uint32_t, std::uint32_t>> byLength;
        for (std::uint32_t row = 1; row < m_states.size(); ++row)
            byLength.emplace_back(m_states[row].length, row);
        std::ranges::sort(byLength);
        // So far only the sequence's beginnings have labels. Nothing lies before one to rule it
        // out, so its label counts for every stretch that ends with it.
        for (const auto& [length, row] : byLength)
            m_states[row].label.add(m_states[m_states[row].link].label);
        for (auto at = byLength.rbegin(); at != byLength.rend(); ++at) {
            const State& state = m_states[at->second];
            m_states[state.link].label.add(state.label);
            m_states[state.link].detail.add(state.detail);
        }
    }

    std::vector<State> m_states;  // the first is the empty stretch
};

}  // namespace

std::vector<ContextMatch> matchContexts(std::span<const LabelledSymbol> known,
                                        std::span<const std::uint32_t> symbols, ContextSide side) {
    if (side == ContextSide::Before) return SuffixAutomaton(known).match(symbols);
    std::vector<ContextMatch> matches = SuffixAutomaton(std::vector(known.rbegin(), known.rend()))
                                            .match(std::vector(symbols.rbegin(), symbols.rend()));
    std::ranges::reverse(matches);
    for (ContextMatch& match : matches) {
        if (match.length > 0)
            match.position = static_cast<std::uint32_t>(known.size()) - 1 - match.position;
    }
    return matches;
}

}  // namespace roofwalk
