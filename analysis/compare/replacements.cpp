#include <map>
#include <set>

#include "analysis/base/text.h"
#include "analysis/compare/pieces.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

// Modules, outermost first; without any, the function. An outer place is a prefix of an inner one.
using Place = ModulePath;

Place placeOf(const Piece& piece) {
    if (!piece.site.modules.empty()) return piece.site.modules;
    const std::optional<SourceLine> line = parseSourceLine(piece.site.frame);
    return line ? Place().with(line->function) : Place{};
}

bool isFusedKernel(const Piece& piece) {
    const OpGroup& group = *piece.group;
    if (piece.isTriton) return true;
    if (group.owner == Owner::NoLaunch || group.category == Category::Other) return false;
    // Inside a graph there is no op, so only the kernel's name can tell.
    const bool isCustomOp = group.owner == Owner::Op && !isAtenOp(group.name);
    return group.category == Category::Sdpa || group.category == Category::Norm || isCustomOp ||
           contains(group.name, "fused");
}

// Time that one run spends on an op and the other does not.
struct Surplus {
    const Piece* piece = nullptr;
    double part = 1;  // of the piece

    Nanos time() const { return scaled(piece->time, part); }
};

struct Swap {
    std::vector<Surplus> removed;
    std::vector<Surplus> added;
};

// Without call sites, ops that were fused away share a row with those that remain.
std::vector<Surplus> removedWork(const std::vector<Pairing>& pairings) {
    std::vector<Surplus> removed;
    for (const Pairing& pairing : pairings) {
        const auto [before, after] = pairing.counts();
        if (!pairing.after.empty() && before - after < kLeastCallsChanged) continue;
        // The calls that remain need not be typical, so it is their time that is taken off.
        const double gone = 1 - share(timeOf(pairing.after), timeOf(pairing.before));
        if (gone <= 0) continue;
        for (const Piece* piece : pairing.before) {
            if (piece->group->owner != Owner::NoLaunch && piece->group->kind != Kind::Communication)
                removed.push_back({piece, gone});
        }
    }
    return removed;
}

// Some places, and for any other the innermost of them around it. Add them all before asking.
class PlaceSet {
public:
    // False if it was there already.
    bool add(const Place& place) { return m_around.try_emplace(place, place).second; }

    // Empty if there is none. No place is climbed through twice.
    Place around(Place place) {
        std::vector<Place> passed;
        for (; !place.empty() && !m_around.contains(place); place = place.outer())
            passed.push_back(place);
        if (!place.empty()) place = m_around[place];
        for (const Place& inner : passed) m_around[inner] = place;
        return place;
    }

private:
    std::map<Place, Place> m_around;
};

std::vector<std::string> surplusNames(std::vector<Surplus> work) {
    std::ranges::stable_sort(work, std::greater{}, &Surplus::time);
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    for (const Surplus& surplus : work) {
        const std::string& name = surplus.piece->group->name;
        if (seen.insert(name).second) names.push_back(name);
    }
    return names;
}

std::map<Place, Swap> swapsByPlace(const std::vector<Pairing>& pairings) {
    const std::vector<Surplus> removed = removedWork(pairings);
    PlaceSet known;
    for (const Surplus& surplus : removed) {
        Place place = placeOf(*surplus.piece);
        while (!place.empty() && known.add(place)) place = place.outer();
    }
    std::vector<const Piece*> appeared;
    for (const Pairing& pairing : pairings) {
        if (pairing.before.empty())
            appeared.insert(appeared.end(), pairing.after.begin(), pairing.after.end());
    }
    std::map<Place, Swap> swaps;
    PlaceSet swapped;
    for (const Piece* piece : appeared) {
        if (!isFusedKernel(*piece)) continue;
        // A fused module often has a new class name, so only the old part of its place counts.
        const Place place = known.around(placeOf(*piece));
        swaps[place];
        swapped.add(place);
    }
    // Each change counts once, at the innermost such place around it.
    const auto swapAround = [&](const Piece& piece) -> Swap* {
        const Place place = swapped.around(placeOf(piece));
        return swaps.contains(place) ? &swaps[place] : nullptr;
    };
    for (const Surplus& surplus : removed) {
        if (Swap* swap = swapAround(*surplus.piece)) swap->removed.push_back(surplus);
    }
    for (const Piece* piece : appeared) {
        const bool counts = isFusedKernel(*piece) || piece->group->owner == Owner::Op ||
                            piece->group->owner == Owner::GraphReplay;
        if (Swap* swap = counts ? swapAround(*piece) : nullptr) swap->added.push_back({piece});
    }
    return swaps;
}

}  // namespace

std::vector<Replacement> replacementsIn(const std::vector<Pairing>& pairings) {
    std::vector<Replacement> replacements;
    for (const auto& [place, swap] : swapsByPlace(pairings)) {
        const auto isEager = [](const Surplus& surplus) { return !isFusedKernel(*surplus.piece); };
        if (std::ranges::none_of(swap.removed, isEager)) continue;
        PairSum time;
        for (const auto& [piece, part] : swap.removed)
            time.add(PairSum::Before, piece->time, piece->byStep, part);
        for (const auto& [piece, part] : swap.added)
            time.add(PairSum::After, piece->time, piece->byStep, part);
        replacements.push_back({time.total(), std::string(place.innermost()),
                                surplusNames(swap.removed), surplusNames(swap.added)});
    }
    return replacements;
}

}  // namespace roofwalk
