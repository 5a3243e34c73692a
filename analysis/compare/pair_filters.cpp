#include <map>

#include "analysis/compare/pieces.h"
#include "analysis/query/filters.h"

namespace roofwalk {
namespace {

bool namesPlace(const Filter& filter) {
    constexpr FilterKind kPlaces[] = {FilterKind::Inside, FilterKind::Run,   FilterKind::Step,
                                      FilterKind::Phase,  FilterKind::Frame, FilterKind::CallSite};
    return std::ranges::count(kPlaces, filter.kind) > 0;
}

// A flag for each of the things that a filter takes whole: a run's calls, or a bundle's groups.
using UnitFlags = std::vector<bool>;

UnitFlags unitsPassing(const Profile& profile, std::span<const Filter> filters) {
    const auto flagsOf = [](const auto& table) { return UnitFlags(table.begin(), table.end()); };
    return profile.supports(Capability::Timestamps) ? flagsOf(matchingCalls(profile, filters))
                                                    : flagsOf(matchingGroups(profile, filters));
}

void tallyUnits(ComparedRun& run, const UnitFlags& flags) {
    run.breakdown =
        retallied(std::move(run.breakdown), Table<CallId, bool>(flags.begin(), flags.end()),
                  Table<GroupId, bool>(flags.begin(), flags.end()));
}

// One run, as the filters narrow it in turn.
class FilteredSide {
public:
    FilteredSide(ComparedRun& run, std::span<const Filter> places)
        : m_run(run), m_kept(unitsPassing(*run.breakdown.profile, places)) {
        tallyUnits(run, m_kept);
        m_pieces = piecesOf(run);
        const Profile& profile = *run.breakdown.profile;
        for (const GroupStats& stats : run.breakdown.groups) {
            for (const CallId call : stats.callIds) {
                m_units[{stats.id, profile.siteOf(profile.calls[call].path)}].push_back(
                    indexOf(call));
            }
        }
        if (profile.supports(Capability::Timestamps)) return;
        for (const Piece& piece : m_pieces) m_units[{piece.id, piece.siteId}] = {indexOf(piece.id)};
    }

    const std::vector<Piece>& pieces() const { return m_pieces; }

    void match(Filter filter) {
        filter.excludes = false;
        m_named = m_matched = unitsPassing(*m_run.breakdown.profile, {&filter, 1});
    }

    struct Reach {
        bool any = false;
        bool splits = false;  // it matches only some calls of a piece
    };
    Reach reachIn(std::span<const Piece* const> pieces) {
        Reach reach;
        for (const Piece* piece : pieces) {
            const std::vector<std::size_t>& units = m_units[{piece->id, piece->siteId}];
            const auto matched = std::ranges::count_if(
                units, [&](std::size_t unit) -> bool { return m_matched[unit]; });
            reach.any = reach.any || matched > 0;
            reach.splits = reach.splits || (matched > 0 && matched < std::ssize(units));
        }
        return reach;
    }

    void nameAllOf(std::span<const Piece* const> pieces) {
        for (const Piece* piece : pieces) {
            for (const std::size_t unit : m_units[{piece->id, piece->siteId}]) m_named[unit] = true;
        }
    }

    void keep(bool isNamed) {
        for (std::size_t unit = 0; unit < m_kept.size(); ++unit)
            m_kept[unit] = m_kept[unit] && m_named[unit] == isNamed;
    }

    void finish() { tallyUnits(m_run, m_kept); }

private:
    ComparedRun& m_run;
    UnitFlags m_kept;
    UnitFlags m_matched;  // by the filter in hand
    UnitFlags m_named;    // those, and the rest of their pairs
    std::vector<Piece> m_pieces;
    std::map<std::pair<GroupId, SiteId>, std::vector<std::size_t>> m_units;  // of each piece
};

void nameBothSides(const Pairing& pairing, FilteredSide& before, FilteredSide& after) {
    if (pairing.before.empty() || pairing.after.empty()) return;
    const auto first = before.reachIn(pairing.before), second = after.reachIn(pairing.after);
    // A search for one layer, say, finds the same few calls in each run.
    const bool isPartOfBoth = first.any && second.any && (first.splits || second.splits);
    if (isPartOfBoth || (!first.any && !second.any)) return;
    before.nameAllOf(pairing.before);
    after.nameAllOf(pairing.after);
}

}  // namespace

void filterByPairs(ComparedRuns& runs) {
    std::vector<Filter> places, names;
    for (const Filter& filter : runs.after.breakdown.query.filters)
        (namesPlace(filter) ? places : names).push_back(filter);
    if (names.empty()) return;
    FilteredSide before(runs.before, places), after(runs.after, places);
    const std::vector<Pairing> pairings = pairPieces(before.pieces(), after.pieces());
    for (const Filter& filter : names) {
        before.match(filter);
        after.match(filter);
        for (const Pairing& pairing : pairings) nameBothSides(pairing, before, after);
        before.keep(!filter.excludes);
        after.keep(!filter.excludes);
    }
    before.finish();
    after.finish();
}

}  // namespace roofwalk
