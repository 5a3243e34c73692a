#include "analysis/compare/pieces.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/breakdown/group_details.h"

namespace roofwalk {
namespace {

constexpr std::string_view kByKernel = "kernel";
constexpr std::string_view kByCategory = "category";

// An empty key keeps a piece out of that round.
struct PairingRound {
    std::string_view label;
    std::string (*keyOf)(const Piece&);
    bool onlyWithoutOps = false;  // pairs only if one side has no ops to go by
};

// A compiler moves a matmul's bias, its first argument, into the kernel that follows.
std::string_view nameWithoutBias(const OpGroup& group) {
    if (group.name == "aten::addmm") return "aten::mm";
    if (group.name == "aten::baddbmm") return "aten::bmm";
    return group.name;
}

std::string nameAndShapes(const Piece& piece) {
    return std::string(nameWithoutBias(*piece.group)) + '\n' + piece.arguments;
}

std::string modulesKey(const Piece& piece) {
    return std::string(piece.site.modules.key());
}

std::string dimsKey(const Piece& piece) {
    std::string key;
    bool isBias = nameWithoutBias(*piece.group) != piece.group->name;
    for (const Argument& slot : piece.group->args.slots) {
        if (!std::exchange(isBias, false) && slot.kind == ArgKind::Tensor)
            key += formatDims(slot.tensor.dims);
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
    const std::string name(nameWithoutBias(*piece.group));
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
    {kByCategory,
     [](const Piece& p) {
         const bool isOp = p.group->owner == Owner::Op;
         return isOp && p.group->category == Category::Sdpa ? familyKey(p, "anywhere") : "";
     }},
    // A graph replays the kernels that ops launched in the other run.
    {kByKernel, [](const Piece& p) { return p.kernel ? p.kernel->full : ""; }, true},
};

// A kernel with no op has only its vendor's name for it.
constexpr PairingRound kLastRound{
    kByCategory,
    [](const Piece& p) {
        return p.isTriton ? "" : std::string(categoryLabel(p.group->category, p.group->kind));
    },
    true};

std::vector<const Piece*> pointersTo(const std::vector<Piece>& pieces) {
    std::vector<const Piece*> pointers;
    for (const Piece& piece : pieces) pointers.push_back(&piece);
    return pointers;
}

bool hasOp(const Piece* piece) {
    return piece->group->owner == Owner::Op;
}

double eventsIn(std::span<const Piece* const> pieces) {
    double events = 0;
    for (const Piece* piece : pieces) events += piece->events;
    return events;
}

bool hasSideWithoutOps(const Pairing& pairing) {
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

using PairingSide = std::vector<const Piece*> Pairing::*;

// The pairings whose ops on one side run each kernel, in the order of their list.
using PairingsByKernel = std::map<std::string_view, std::set<Pairing*>>;

void addOpsOf(PairingsByKernel& byKernel, std::span<const Piece* const> pieces, Pairing* pairing) {
    for (const Piece* piece : pieces) {
        if (!hasOp(piece)) continue;
        for (const KernelName* kernel : piece->kernels) byKernel[kernel->full].insert(pairing);
    }
}

void moveAllPieces(Pairing& from, Pairing& to) {
    for (const PairingSide side : {&Pairing::before, &Pairing::after}) {
        std::ranges::copy(std::exchange(from.*side, {}), std::back_inserter(to.*side));
        std::ranges::sort(to.*side);
    }
}

// A graph shows each kernel of an op on its own, and may hold only some of the op's calls. So a
// kernel left over on `side` joins the ops that run it in the other run and lack kernels in this
// one. Its time cannot be shared out among them, so they become one pairing.
void joinKernelsToOps(PairingSide side, PairingSide other, Pairing& unpaired,
                      std::vector<Pairing>& pairings) {
    PairingsByKernel byKernel;
    for (Pairing& pairing : pairings) addOpsOf(byKernel, pairing.*other, &pairing);
    const auto lacksKernels = [&](const Pairing* pairing) {
        return eventsIn(pairing->*other) - eventsIn(pairing->*side) >= kLeastCallsChanged;
    };
    for (const Piece* piece : std::exchange(unpaired.*side, {})) {
        std::vector<Pairing*> homes;
        if (piece->group->owner == Owner::GraphReplay && piece->kernel)
            std::ranges::copy_if(byKernel[piece->kernel->full], std::back_inserter(homes),
                                 lacksKernels);
        if (homes.empty()) homes.push_back(&unpaired);
        Pairing& home = *homes.front();
        for (Pairing* more : std::span(homes).subspan(1)) {
            addOpsOf(byKernel, more->*other, &home);
            moveAllPieces(*more, home);
        }
        (home.*side).insert(std::ranges::upper_bound(home.*side, piece), piece);
    }
    std::erase_if(pairings, [&](const Pairing& pairing) { return (pairing.*other).empty(); });
}

struct SiteWork {
    Tally tally;
    StepSeries byStep;
};

// A group's work in the compared steps.
std::map<SiteId, SiteWork> workBySite(const ComparedRun& run, const GroupStats& stats) {
    const Profile& profile = *run.breakdown.profile;
    std::map<SiteId, SiteWork> sites;
    const auto add = [&](PathId path, std::uint32_t step, const Tally& tally) {
        SiteWork& site = sites[profile.siteOf(path)];
        site.tally += tally;
        site.byStep.resize(run.steps.size());
        site.byStep[step] += run.breakdown.weight(tally);
    };
    for (const CallId id : stats.callIds) {
        const std::uint32_t step = run.stepOf(id);
        if (step == kNone<std::uint32_t>) continue;
        add(profile.calls[id].path, step, {.calls = 1, .cpuTime = profile.calls[id].cpuTime});
        for (const EventId event : profile.eventsOf(id)) {
            add(profile.links[event].path, step,
                {.events = 1, .time = profile.trace.gpu.duration(event)});
        }
    }
    return sites;
}

std::vector<const KernelName*> kernelNamesOf(const Profile& profile, const GroupStats& stats) {
    std::set<KernelNameId> ids;
    for (const PathId path : stats.paths) {
        const KernelId kernel = profile.paths[path].kernel;
        if (kernel != kNone<KernelId>) ids.insert(profile.kernels[kernel].name);
    }
    std::vector<const KernelName*> names;
    for (const KernelNameId id : ids) names.push_back(&profile.kernelNames[id]);
    return names;
}

}  // namespace

std::vector<Piece> piecesOf(const ComparedRun& run) {
    const Breakdown& breakdown = run.breakdown;
    const Profile& profile = *breakdown.profile;
    const auto perStep = [&](std::int64_t count) {
        return static_cast<double>(count) / static_cast<double>(run.divisor());
    };
    std::vector<Piece> pieces;
    Nanos passed{};
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        const std::string arguments = argumentsText(group);
        const std::vector<const KernelName*> kernels = kernelNamesOf(profile, stats);
        std::map<SiteId, SiteWork> inSteps;
        if (!run.steps.empty()) inSteps = workBySite(run, stats);
        for (SiteShare& site : callSitesOf(breakdown, stats.paths)) {
            SiteWork work =
                run.steps.empty() ? SiteWork{site} : std::move(inSteps[profile.siteOf(site.path)]);
            if (work.byStep.size() != run.steps.size()) continue;  // it ran in none of them
            const KernelId kernel = profile.paths[site.path].kernel;
            // Scaling the running total, not each time, keeps rounding from adding up.
            const Nanos given = run.scale(passed);
            passed += breakdown.weight(work.tally);
            pieces.push_back(
                {.id = stats.id,
                 .group = &group,
                 .siteId = profile.siteOf(site.path),
                 .site = std::move(site.site),
                 .arguments = arguments,
                 .kernel = kernel == kNone<KernelId> ? nullptr : &profile.nameOf(kernel),
                 .kernels = kernels,
                 .isTriton = kernel != kNone<KernelId> &&
                             profile.kernels[kernel].triton != TritonOrigin::None,
                 .time = run.scale(passed) - given,
                 .calls = perStep(work.tally.calls),
                 .events = perStep(work.tally.events),
                 .byStep = std::move(work.byStep),
                 .jitter = stats.spread ? run.scale(stats.spread->deviation * work.tally.calls)
                                        : Nanos{}});
        }
    }
    std::ranges::stable_sort(pieces, std::greater{}, &Piece::time);
    return pieces;
}

std::pair<double, double> Pairing::counts() const {
    if (std::ranges::all_of(before, hasOp) && std::ranges::all_of(after, hasOp))
        return {callsOf(before), callsOf(after)};
    return {eventsIn(before), eventsIn(after)};
}

bool Pairing::isSameWork() const {
    return !matchedBy.empty() && !(matchedBy == kByCategory && hasSideWithoutOps(*this));
}

bool keptItsSizes(const Pairing& pairing) {
    return pairing.isSameWork() &&
           (pairing.matchedBy == kByKernel ||
            dimsKey(*pairing.before.front()) == dimsKey(*pairing.after.front()));
}

std::vector<Pairing> pairPieces(const std::vector<Piece>& before, const std::vector<Piece>& after) {
    std::vector<Pairing> pairings;
    Pairing unpaired{pointersTo(before), pointersTo(after)};
    for (const PairingRound& round : kPairingRounds) pairByKey(round, true, unpaired, pairings);
    joinKernelsToOps(&Pairing::after, &Pairing::before, unpaired, pairings);
    joinKernelsToOps(&Pairing::before, &Pairing::after, unpaired, pairings);
    pairByKey(kLastRound, true, unpaired, pairings);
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
