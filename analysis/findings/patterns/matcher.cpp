#include "analysis/findings/patterns/matcher.h"

namespace roofwalk {
namespace pattern {
namespace {

bool hasAnyOf(const OpOutline& op, Traits anyOf) {
    return anyOf.empty() || op.is(anyOf);
}

bool canAnchor(const Form& form, const OpOutline& op) {
    return hasAnyOf(op, form.anchor.anyOf) && (!form.anchor.fits || form.anchor.fits(op));
}

class Matcher {
public:
    explicit Matcher(const RuleInput& input)
        : m_profile(input.profile), m_ops(input.ops), m_taken(input.profile.calls.size()) {
        for (const Finding* finding : input.outranking) {
            for (const EventId event : finding->events) m_taken[m_profile.links[event].call] = true;
        }
        if (!m_profile.supports(Capability::Ops)) return;
        // Work from before the recording has lost the ops that the rest of the run shows.
        for (const CallId call : m_ops.calls())
            m_taken[call] = m_taken[call] || m_ops.outline(call).group->owner == Owner::NoLaunch;
    }

    std::vector<Occurrence> findAll(std::span<const Form> forms) {
        Table<GroupId, std::vector<const Form*>> anchored(m_profile.groups.size());
        for (const GroupId group : anchored.ids()) {
            for (const Form& form : forms) {
                if (canAnchor(form, m_ops.outline(group))) anchored[group].push_back(&form);
            }
        }
        std::vector<Occurrence> found;
        for (m_anchor = 0; m_anchor < m_ops.size(); m_anchor = std::max(m_anchor + 1, m_free)) {
            const CallId call = m_ops.call(m_anchor);
            const auto matchesHere = [this](const Form* form) { return matches(*form); };
            if (!m_taken[call] &&
                std::ranges::any_of(anchored[m_profile.groupOf(call)], matchesHere))
                found.push_back(m_match);
        }
        return found;
    }

private:
    bool matches(const Form& form) {
        m_match.anchor = m_ops.call(m_anchor);
        m_match.calls = {m_match.anchor};
        m_match.traits = m_ops.outline(m_match.anchor).traits;

        std::ptrdiff_t first = m_anchor, last = m_anchor;
        const auto isBefore = [&](const Part& part) { return takeAll(part, first, -1); };
        const auto isAfter = [&](const Part& part) { return takeAll(part, last, 1); };
        if (!std::all_of(form.before.rbegin(), form.before.rend(), isBefore)) return false;
        std::ranges::reverse(m_match.calls);
        if (!std::all_of(form.after.begin(), form.after.end(), isAfter)) return false;
        m_match.adjoinsLast = m_free > 0 && first == m_free;
        m_free = last + 1;
        return true;
    }

    bool takeAll(const Part& part, std::ptrdiff_t& edge, std::ptrdiff_t direction) {
        int count = 0;
        while (count < part.most && takeNext(part, edge, direction)) ++count;
        return count >= part.least;
    }

    // Moves `edge` to the next call of this part, if there is one.
    bool takeNext(const Part& part, std::ptrdiff_t& edge, std::ptrdiff_t direction) {
        const std::size_t kept = m_match.calls.size();
        Traits traits = m_match.traits;
        for (std::ptrdiff_t place = edge + direction; isOpen(place, part); place += direction) {
            const CallId call = m_ops.call(place);
            const Candidate next{m_ops.outline(call), m_ops.outline(m_match.anchor), call, m_match};
            const bool isPart = hasAnyOf(next.op, part.anyOf) && (!part.fits || part.fits(next));
            if (isPart || (part.between && part.between->joins(next))) {
                m_match.calls.push_back(call);
                traits |= next.op.traits;
            } else if (!part.between || !part.between->isPassed(next)) {
                break;
            }
            if (!isPart) continue;
            m_match.traits = traits;
            edge = place;
            return true;
        }
        m_match.calls.resize(kept);
        return false;
    }

    bool isOpen(std::ptrdiff_t place, const Part& part) const {
        if (place < m_free || place >= m_ops.size()) return false;
        if (part.between && std::abs(place - m_anchor) > part.between->reach) return false;
        const CallId call = m_ops.call(place);
        return !m_taken[call] &&
               m_profile.calls[call].thread == m_profile.calls[m_match.anchor].thread;
    }

    const Profile& m_profile;
    const OpSequence& m_ops;
    Table<CallId, bool> m_taken;
    std::ptrdiff_t m_anchor = 0;
    std::ptrdiff_t m_free = 0;  // the first place after the last occurrence
    Occurrence m_match;
};

}  // namespace

Parts one(Traits anyOf, Fit fits) {
    return {Part{anyOf, std::move(fits)}};
}

Parts maybe(Traits anyOf, Fit fits) {
    return {Part{anyOf, std::move(fits), 0, 1}};
}

Parts many(Traits anyOf, Fit fits) {
    return {Part{anyOf, std::move(fits), 0, kAnyNumber}};
}

Parts operator+(Parts first, const Parts& then) {
    first.insert(first.end(), then.begin(), then.end());
    return first;
}

bool sameSize(const Candidate& candidate) {
    return !candidate.anchor.main || candidate.op.hasElements(candidate.anchor.elements);
}

bool isGemm(const Candidate& candidate) {
    return candidate.op.isIn(Category::Gemm);
}

}  // namespace pattern

std::vector<Occurrence> occurrencesOf(const RuleInput& input,
                                      const std::vector<pattern::Form>& forms) {
    return pattern::Matcher(input).findAll(forms);
}

}  // namespace roofwalk
