#include "analysis/findings/patterns/cover_pattern.h"

#include <map>

#include "analysis/base/first_of.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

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
    std::map<std::pair<std::string, StackId>, std::size_t> rowOfStack;
    for (const Occurrence& occurrence : occurrences) {
        const PathId path = profile.calls[occurrence.anchor].path;
        const StackId stack = profile.paths[path].siteStack();
        std::string shape = occurrence.shape;
        if (occurrence.isBackward) shape += shape.empty() ? "backward" : ", backward";
        const auto [known, isNewStack] = rowOfStack.try_emplace({shape, stack});
        if (isNewStack) {
            CallSite site = profile.callSite(path);
            known->second =
                rows.try_emplace({shape, callSiteText(site)}, variants.size()).first->second;
            if (known->second == variants.size())
                variants.push_back({shape, {std::move(site), stack}});
        }
        variants[known->second].tally += {.calls = 1, .time = timeOf(profile, occurrence.calls)};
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

void listVariants(Finding& finding, const Profile& profile,
                  std::span<const PatternVariant> variants, std::string_view noun) {
    using doc::Column;
    doc::Table table{{{capitalised(noun) + "s", Column::Number},
                      {"Time", Column::Number},
                      {"Of", Column::LongName},
                      {"Called from", Column::LongName}}};
    Tally rest;
    for (const PatternVariant& variant : variants) {
        // The second is listed however small, to show that the occurrences differ.
        if (table.rows.size() == kListed ||
            (table.rows.size() > 1 && !isWorthListing(variant.tally.time, finding.time))) {
            rest += variant.tally;
            continue;
        }
        table.rows.push_back({formatCount(variant.tally.calls), formatTime(variant.tally.time),
                              code(variant.shape), code(callSiteText(variant.where.site))});
    }
    finding.listing = withoutEmptyColumns(std::move(table));
    if (rest.calls > 0)
        finding.remarks.push_back(prose("Not listed: {} more, {} in all.", rest.calls, rest.time));
    std::map<KernelNameId, Nanos> kernels;
    for (const EventId event : finding.events) {
        const KernelId kernel = profile.paths[profile.links[event].path].kernel;
        kernels[profile.kernels[kernel].name] += profile.trace.gpu.duration(event);
    }
    const KernelNameId longest = std::ranges::max_element(kernels, {}, [](const auto& kernel) {
                                     return kernel.second;
                                 })->first;
    finding.remarks.push_back(prose("The kernel with the most time is `{}`.",
                                    elide(profile.kernelNames[longest].shortName, 80)));
}

// The part of an occurrence's time that one kernel could not do without.
Nanos essentialTime(const Profile& profile, const Occurrence& occurrence) {
    Nanos matmuls{};
    Nanos longest{};
    for (const CallId call : occurrence.calls) {
        longest = std::max(longest, profile.calls[call].time);
        if (profile.groups[profile.groupOf(call)].category == Category::Gemm)
            matmuls += profile.calls[call].time;
    }
    return matmuls > Nanos{} ? matmuls : longest;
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
    const auto forward = std::ranges::count(occurrences, false, &Occurrence::isBackward);
    finding.occurrences = forward > 0 ? forward : std::ssize(occurrences);
    finding.example =
        std::ranges::max_element(occurrences, {}, [&](const Occurrence& occurrence) {
            // A forward occurrence, if there is one: a replay can check its result.
            return std::pair(!occurrence.isBackward, timeOf(profile, occurrence.calls));
        })->calls;
    finding.likely = std::ranges::all_of(finding.groups, [&](GroupId id) {
        return profile.groups[id].args.shapes != Shapes::Recorded;
    });
    if (finding.likely) {
        finding.limits.push_back(profile.groups[finding.groups.front()].owner == Owner::Op
                                     ? prose("Without shapes this rests on the order of ops alone. "
                                             "Record with {} to confirm it.",
                                             profile.trace.recorder.shapes)
                                     : "This rests on the names and order of kernels alone. To "
                                       "confirm it, record ops and shapes, without graphs.");
    }

    const std::vector<PatternVariant> variants = variantsOf(profile, occurrences);
    finding.sites = sitesOf(variants);
    listVariants(finding, profile, variants, noun);
    return finding;
}

Finding coverLikelyPattern(const Breakdown& breakdown, const Groups& covered, const Groups& anchors,
                           std::string_view noun) {
    Finding finding = coverGroups(breakdown, covered);
    finding.likely = true;
    finding.isCuredByFusing = true;
    finding.occurrences = coverGroups(breakdown, anchors).occurrences;
    finding.title = prose("{}{}", counted(finding.occurrences, noun), inMainSite(finding));
    finding.pathB = replayAdvice(breakdown, breakdown.group(*anchors.front()),
                                 "though comparing both forms needs the trace");
    return finding;
}

void fuseOccurrences(Finding& finding, const Breakdown& breakdown,
                     std::span<const Occurrence> occurrences, Reach reach) {
    const Profile& profile = *breakdown.profile;
    KernelFix fix(breakdown);
    Nanos costed{};
    for (const Occurrence& occurrence : occurrences) {
        const Nanos now = timeOf(profile, occurrence.calls);
        auto after =
            occurrence.fused ? timeAtReach(breakdown, *occurrence.fused, reach) : std::nullopt;
        if (after) {
            costed += now;
        } else {
            const Nanos kept = essentialTime(profile, occurrence);
            after = {kept, kept + (now - kept) / 4, kept + (now - kept) / 2};
        }
        fix.fuse(occurrence.calls, remainingOf(now, *after));
    }
    const bool hasMatmuls = std::ranges::any_of(
        finding.groups, [&](GroupId id) { return profile.groups[id].category == Category::Gemm; });
    fix.giveTo(finding,
               costed * 2 > finding.time
                   ? prose("Assumes a fused kernel at {}.", reachText(reach))
                   : prose("Assumes that fusing removes half to all of the time beyond {}.",
                           hasMatmuls ? "the matmuls" : "the longest op of each"));
}

Prose runsAsOps(const Finding& finding, std::string_view noun) {
    const bool isOne = finding.occurrences == 1;
    return prose(
        "{}{} {} as {} ops{}",
        counted(finding.occurrences, noun, noun.ends_with('x') ? std::string(noun) + "es" : ""),
        inMainSite(finding), isOne ? "runs" : "run", std::ssize(finding.example),
        isOne ? "" : " each");
}

Prose listOps(const OpSequence& ops, std::span<const CallId> calls) {
    constexpr std::size_t kMostOps = 12;
    Prose list;
    for (const CallId call : firstOf(calls, kMostOps)) {
        const std::string name = elide(withoutAten(ops.outline(call).name), 40);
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
