#include "analysis/compare/pieces.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

// An empty key keeps a piece out of that round.
struct PairingRound {
    std::string_view label;
    std::string (*keyOf)(const Piece&);
    bool onlyWithoutOps = false;  // pairs only if one side has no ops to go by
};

std::string nameAndShapes(const Piece& piece) {
    return piece.group->name + '\n' + piece.arguments;
}

std::string modulesKey(const Piece& piece) {
    return std::string(piece.site.modules.key());
}

std::string dimsKey(const Piece& piece) {
    std::string key;
    for (const Argument& slot : piece.group->args.slots) {
        if (slot.kind == ArgKind::Tensor) key += formatDims(slot.tensor.dims);
    }
    return key;
}

// Vendors and backends name these differently, but a model runs one per place.
bool isBackendSpecific(const OpGroup& group) {
    return group.kind == Kind::Communication || group.category == Category::Gemm ||
           group.category == Category::Sdpa || group.category == Category::Convolution ||
           group.category == Category::Norm || group.category == Category::Moe;
}

std::string familyKey(const Piece& piece, std::string_view detail) {
    if (!isBackendSpecific(*piece.group) || detail.empty()) return {};
    const bool isBackward = piece.group->name.find("backward") != std::string::npos;
    return fmt::format("{} {} {}", categoryKey(piece.group->category), isBackward, detail);
}

// Inductor numbers its kernels anew in every graph.
std::string unnumberedName(const Piece& piece) {
    const std::string& name = piece.group->name;
    return piece.isTriton ? name.substr(0, name.find_last_not_of("0123456789") + 1) : name;
}

constexpr PairingRound kPairingRounds[] = {
    {"name, shapes and call site",
     [](const Piece& p) { return nameAndShapes(p) + '\n' + modulesKey(p) + '\n' + p.site.frame; }},
    {"name, shapes and module",
     [](const Piece& p) { return nameAndShapes(p) + '\n' + modulesKey(p); }},
    {"name and module",
     [](const Piece& p) {
         return p.site.modules.empty() ? "" : unnumberedName(p) + '\n' + modulesKey(p);
     }},
    {"name and shapes", [](const Piece& p) { return unnumberedName(p) + '\n' + p.arguments; }},
    {"name and sizes", [](const Piece& p) { return unnumberedName(p) + '\n' + dimsKey(p); }},
    {"category and shapes", [](const Piece& p) { return familyKey(p, dimsKey(p)); }},
    {"category and module", [](const Piece& p) { return familyKey(p, modulesKey(p)); }},
    {"name", unnumberedName},
    {"category",
     [](const Piece& p) {
         return p.group->category == Category::Sdpa ? familyKey(p, "anywhere") : "";
     }},
    // A graph replays the kernels that ops launched in the other run.
    {"kernel", [](const Piece& p) { return p.kernel ? p.kernel->full : ""; }, true},
    // A kernel with no op has only its vendor's name for it.
    {"category",
     [](const Piece& p) {
         return p.isTriton ? "" : std::string(categoryLabel(p.group->category, p.group->kind));
     },
     true},
};

std::vector<const Piece*> pointersTo(const std::vector<Piece>& pieces) {
    std::vector<const Piece*> pointers;
    for (const Piece& piece : pieces) pointers.push_back(&piece);
    return pointers;
}

bool hasSideWithoutOps(const Pairing& pairing) {
    const auto hasOp = [](const Piece* piece) { return piece->group->owner == Owner::Op; };
    return std::ranges::none_of(pairing.before, hasOp) ||
           std::ranges::none_of(pairing.after, hasOp);
}

// Moves the pieces that `keyOf` brings together from `unpaired` to `pairings`.
void pairByKey(const PairingRound& round, bool needsBothSides, Pairing& unpaired,
               std::vector<Pairing>& pairings) {
    std::map<std::string, Pairing> buckets;
    for (const auto side : {&Pairing::before, &Pairing::after}) {
        for (const Piece* piece : std::exchange(unpaired.*side, {}))
            (buckets[round.keyOf(*piece)].*side).push_back(piece);
    }
    for (auto& [key, bucket] : buckets) {
        const bool hasBoth = !bucket.before.empty() && !bucket.after.empty();
        if (!needsBothSides ||
            (hasBoth && !key.empty() && (!round.onlyWithoutOps || hasSideWithoutOps(bucket)))) {
            if (hasBoth) bucket.matchedBy = round.label;
            pairings.push_back(std::move(bucket));
            continue;
        }
        unpaired.before.insert(unpaired.before.end(), bucket.before.begin(), bucket.before.end());
        unpaired.after.insert(unpaired.after.end(), bucket.after.begin(), bucket.after.end());
    }
    // Pieces lie in memory longest first.
    std::ranges::sort(unpaired.before);
    std::ranges::sort(unpaired.after);
}

}  // namespace

std::vector<Piece> piecesOf(const ComparedRun& run) {
    const Breakdown& breakdown = run.breakdown;
    const Profile& profile = *breakdown.profile;
    std::vector<Piece> pieces;
    Nanos passed{};
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        const std::string arguments = argumentsText(group);
        for (SiteShare& site : callSitesOf(breakdown, stats.paths)) {
            const KernelId kernel = profile.paths[site.path].kernel;
            // Scaling the running total, not each time, keeps rounding from adding up.
            const Nanos given = run.scale(passed);
            passed += breakdown.weight(site);
            pieces.push_back(
                {.id = stats.id,
                 .group = &group,
                 .site = std::move(site.site),
                 .arguments = arguments,
                 .kernel = kernel == kNone<KernelId> ? nullptr : &profile.nameOf(kernel),
                 .isTriton = kernel != kNone<KernelId> &&
                             profile.kernels[kernel].triton != TritonOrigin::None,
                 .time = run.scale(passed) - given,
                 .calls = static_cast<double>(site.calls) / static_cast<double>(run.divisor),
                 .jitter =
                     stats.spread ? run.scale(stats.spread->deviation * site.calls) : Nanos{}});
        }
    }
    std::ranges::stable_sort(pieces, std::greater{}, &Piece::time);
    return pieces;
}

std::vector<Pairing> pairPieces(const std::vector<Piece>& before, const std::vector<Piece>& after) {
    std::vector<Pairing> pairings;
    Pairing unpaired{pointersTo(before), pointersTo(after)};
    for (const PairingRound& round : kPairingRounds) pairByKey(round, true, unpaired, pairings);
    pairByKey(kPairingRounds[0], false, unpaired, pairings);
    return pairings;
}

Nanos timeOf(std::span<const Piece* const> pieces) {
    Nanos time{};
    for (const Piece* piece : pieces) time += piece->time;
    return time;
}

double callsOf(std::span<const Piece* const> pieces) {
    double calls = 0;
    for (const Piece* piece : pieces) calls += piece->calls;
    return calls;
}

}  // namespace roofwalk
