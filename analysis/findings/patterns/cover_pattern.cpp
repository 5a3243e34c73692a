#include "analysis/findings/patterns/cover_pattern.h"

#include <map>

#include "analysis/base/first_of.h"
#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

// No kernel is quicker than this, however little it does.
constexpr double kShortestKernelSeconds = 2e-6;

Nanos timeOfCalls(const Profile& profile, std::span<const CallId> calls) {
    Nanos time{};
    for (const CallId call : calls) time += profile.calls[call].time;
    return time;
}

struct PatternVariant {
    std::string shape;
    FindingSite where;
    Tally tally;
};

// By shape and call site, longest first.
std::vector<PatternVariant> variantsOf(const Profile& profile,
                                       std::span<const Occurrence> occurrences) {
    std::vector<PatternVariant> variants;
    std::map<std::pair<std::string, std::string>, std::size_t> rows;
    std::map<std::pair<std::string_view, StackId>, std::size_t> rowOfStack;
    for (const Occurrence& occurrence : occurrences) {
        const PathId path = profile.calls[occurrence.anchor].path;
        const StackId stack = profile.paths[path].siteStack();
        const auto [known, isNewStack] = rowOfStack.try_emplace({occurrence.shape, stack});
        if (isNewStack) {
            CallSite site = profile.callSite(path);
            known->second =
                rows.try_emplace({occurrence.shape, callSiteText(site)}, variants.size())
                    .first->second;
            if (known->second == variants.size())
                variants.push_back({occurrence.shape, {std::move(site), stack}});
        }
        variants[known->second].tally +=
            {.calls = 1, .time = timeOfCalls(profile, occurrence.calls)};
    }
    std::ranges::stable_sort(variants, std::greater(),
                             [](const PatternVariant& v) { return v.tally.time; });
    return variants;
}

// A pattern belongs where its anchor is, not in the helpers that some of its ops go through.
std::vector<FindingSite> sitesOf(std::span<const PatternVariant> variants) {
    std::vector<FindingSite> sites;
    for (const PatternVariant& variant : variants) {
        if (variant.where.site.empty()) continue;
        auto known = std::ranges::find(sites, variant.where.site, &FindingSite::site);
        if (known == sites.end() && sites.size() == kListed) continue;
        if (known == sites.end()) known = sites.insert(known, variant.where);
        known->time += variant.tally.time;
    }
    std::ranges::stable_sort(sites, std::greater(), &FindingSite::time);
    return sites;
}

}  // namespace

Finding coverPattern(const Breakdown& breakdown, std::span<const Occurrence> occurrences,
                     std::string_view noun) {
    const Profile& profile = *breakdown.profile;
    std::vector<CallId> calls;
    for (const Occurrence& occurrence : occurrences) {
        calls.insert(calls.end(), occurrence.calls.begin(), occurrence.calls.end());
    }
    Finding finding = coverCalls(breakdown, calls);
    finding.isCuredByFusing = true;
    finding.occurrences = std::ssize(occurrences);
    finding.example =
        std::ranges::max_element(occurrences, {}, [&](const Occurrence& occurrence) {
            // A forward occurrence, if there is one: a replay can check its result.
            const Phase phase = profile.paths[profile.calls[occurrence.anchor].path].phase;
            return std::pair(phase != Phase::Backward, timeOfCalls(profile, occurrence.calls));
        })->calls;
    finding.likely = std::ranges::all_of(finding.groups, [&](GroupId id) {
        return profile.groups[id].args.shapes != Shapes::Recorded;
    });
    if (finding.likely) {
        finding.limits.push_back(
            prose("Without shapes this rests on the order of ops alone. Record with "
                  "`record_shapes=True` to confirm it."));
    }

    const std::vector<PatternVariant> variants = variantsOf(profile, occurrences);
    finding.sites = sitesOf(variants);
    Tally rest;
    for (const PatternVariant& variant : variants) {
        // The second is listed however small, to show that the occurrences differ.
        if (finding.evidence.size() == kListed ||
            (finding.evidence.size() > 1 && !isWorthListing(variant.tally.time, finding.time))) {
            rest += variant.tally;
            continue;
        }
        const std::string site = callSiteText(variant.where.site);
        finding.evidence.push_back(
            prose("{}{}{}: {}.", counted(variant.tally.calls, noun),
                  variant.shape.empty() ? Prose{} : prose(" of `{}`", variant.shape),
                  site.empty() ? Prose{} : prose(" in `{}`", site), variant.tally.time));
    }
    if (rest.calls > 0) finding.evidence.push_back(prose("{} more: {}.", rest.calls, rest.time));
    return finding;
}

Finding coverLikelyPattern(const Breakdown& breakdown, const Groups& covered, const Groups& anchors,
                           std::string_view noun) {
    Finding finding = coverGroups(breakdown, covered);
    finding.likely = true;
    finding.isCuredByFusing = true;
    finding.occurrences = coverGroups(breakdown, anchors).occurrences;
    finding.title = prose("{}{}", counted(finding.occurrences, noun), inMainSite(finding));
    finding.pathB = prose("{}. Comparing both forms needs the trace.",
                          replayOp(breakdown, breakdown.group(*anchors.front())));
    return finding;
}

std::optional<Saving> savingByFusing(const Breakdown& breakdown,
                                     std::span<const Occurrence> occurrences, double worst,
                                     double best) {
    if (!breakdown.gpu) return std::nullopt;
    Saving saving;
    for (const Occurrence& occurrence : occurrences) {
        if (!occurrence.fused) continue;
        const Nanos now = timeOfCalls(*breakdown.profile, occurrence.calls);
        const std::optional<double> atRoof = achievableSeconds(*occurrence.fused, *breakdown.gpu);
        if (!atRoof) continue;
        const auto savedAt = [&](double reach) {
            return std::max(Nanos{},
                            now - fromSeconds(std::max(*atRoof, kShortestKernelSeconds) / reach));
        };
        saving.low += savedAt(worst);
        saving.high += savedAt(best);
    }
    if (saving.high == Nanos{}) return std::nullopt;
    saving.assumption = prose("Assumes a fused kernel at {} to {} of its achievable roof.",
                              formatPercent(worst), formatPercent(best));
    return saving;
}

void noteUncoveredBackward(Finding& finding, const Profile& profile) {
    if (std::ranges::find(profile.paths, Phase::Backward, &Path::phase) == profile.paths.end())
        return;
    finding.limits.push_back(
        prose("Only the forward ops are counted. Fusing shortens their backward pass too."));
}

Prose listOps(const Profile& profile, std::span<const CallId> calls) {
    constexpr std::size_t kMostOps = 12;
    Prose list;
    for (const CallId call : firstOf(calls, kMostOps)) {
        const std::string_view name = withoutAten(profile.groups[profile.groupOf(call)].name);
        list += prose(list.pieces.empty() ? "`{}`" : ", `{}`", name);
    }
    if (calls.size() > kMostOps) list += prose(" and {} more", std::ssize(calls.subspan(kMostOps)));
    return list;
}

std::string moduleNamed(const CallSite& site, std::initializer_list<std::string_view> words) {
    for (ModulePath path = site.modules; !path.empty(); path = path.outer()) {
        if (containsAny(toLower(path.innermost()), words)) return std::string(path.innermost());
    }
    return {};
}

}  // namespace roofwalk
