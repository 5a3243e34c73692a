#include <set>

#include "analysis/base/text.h"
#include "analysis/compare/pieces.h"
#include "analysis/cost/op_name.h"

namespace roofwalk {
namespace {

// Modules, outermost first; without any, the function. An outer place is a prefix of an inner one.
using Place = std::vector<std::string>;

Place placeOf(const Piece& piece) {
    if (!piece.site.modules.empty()) return piece.site.modules;
    const std::optional<SourceLine> line = parseSourceLine(piece.site.frame);
    return line ? Place{std::string(line->function)} : Place{};
}

bool isFusedKernel(const Piece& piece) {
    const OpGroup& group = *piece.group;
    if (piece.isTriton) return true;
    if (group.owner != Owner::Op || group.category == Category::Other) return false;
    return group.category == Category::Sdpa || group.category == Category::Norm ||
           !isAtenOp(group.name) || contains(group.name, "fused");
}

// Time that one run spends on an op and the other does not.
struct Surplus {
    const Piece* piece = nullptr;
    Nanos time{};
};

struct Swap {
    std::vector<Surplus> removed;
    std::vector<Surplus> added;
};

// Without call sites, ops that were fused away share a row with those that remain.
std::vector<Surplus> removedWork(const std::vector<Pairing>& pairings) {
    std::vector<Surplus> removed;
    for (const Pairing& pairing : pairings) {
        const double before = callsOf(pairing.before);
        const double gone = before - callsOf(pairing.after);
        if (pairing.before.empty() || (!pairing.after.empty() && gone < 1e-6)) continue;
        for (const Piece* piece : pairing.before) {
            if (piece->group->owner != Owner::Op || piece->group->kind == Kind::Communication)
                continue;
            removed.push_back(
                {piece, pairing.after.empty() ? piece->time : scaled(piece->time, gone / before)});
        }
    }
    return removed;
}

// A fused module often has a new class name, so only the part of its place that is old counts.
Place knownPartOf(Place place, const std::set<Place>& known) {
    while (!place.empty() && !known.contains(place)) place.pop_back();
    return place;
}

std::vector<std::string> surplusNames(std::vector<Surplus> work) {
    std::ranges::stable_sort(work, std::greater{}, &Surplus::time);
    std::vector<std::string> names;
    for (const Surplus& surplus : work) {
        const std::string& name = surplus.piece->group->name;
        if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    return names;
}

std::map<Place, Swap> swapsByPlace(const std::vector<Pairing>& pairings) {
    const std::vector<Surplus> removed = removedWork(pairings);
    std::set<Place> known;
    for (const Surplus& surplus : removed) {
        for (Place place = placeOf(*surplus.piece); !place.empty(); place.pop_back())
            known.insert(place);
    }
    std::vector<const Piece*> appeared;
    for (const Pairing& pairing : pairings) {
        if (pairing.before.empty())
            appeared.insert(appeared.end(), pairing.after.begin(), pairing.after.end());
    }
    std::map<Place, Swap> swaps;
    for (const Piece* piece : appeared) {
        if (isFusedKernel(*piece)) swaps[knownPartOf(placeOf(*piece), known)];
    }
    // Each change counts once, at the innermost such place around it.
    const auto swapAround = [&](const Piece& piece) -> Swap* {
        Place place = placeOf(piece);
        while (!place.empty() && !swaps.contains(place)) place.pop_back();
        return swaps.contains(place) ? &swaps[place] : nullptr;
    };
    for (const Surplus& surplus : removed) {
        if (Swap* swap = swapAround(*surplus.piece)) swap->removed.push_back(surplus);
    }
    for (const Piece* piece : appeared) {
        const bool counts = isFusedKernel(*piece) || piece->group->owner == Owner::Op;
        if (Swap* swap = counts ? swapAround(*piece) : nullptr)
            swap->added.push_back({piece, piece->time});
    }
    return swaps;
}

}  // namespace

std::vector<Replacement> replacementsIn(const std::vector<Pairing>& pairings) {
    std::vector<Replacement> replacements;
    for (const auto& [place, swap] : swapsByPlace(pairings)) {
        const auto isEager = [](const Surplus& surplus) { return !isFusedKernel(*surplus.piece); };
        if (std::ranges::none_of(swap.removed, isEager)) continue;
        Replacement replacement{{},
                                place.empty() ? "" : place.back(),
                                surplusNames(swap.removed),
                                surplusNames(swap.added)};
        for (const Surplus& surplus : swap.removed) replacement.before += surplus.time;
        for (const Surplus& surplus : swap.added) replacement.after += surplus.time;
        replacements.push_back(std::move(replacement));
    }
    return replacements;
}

}  // namespace roofwalk
