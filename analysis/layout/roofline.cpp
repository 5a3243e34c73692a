#include "analysis/layout/roofline.h"

#include <map>
#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

std::string_view missingNoun(NoCost reason) {
    switch (reason) {
    case NoCost::NoOp: return "kernels with no op";
    case NoCost::ShapesNotRecorded: return "ops without shapes";
    case NoCost::ShapesMalformed:
    case NoCost::ShapesDisagree: return "ops with unusable shapes";
    case NoCost::HiddenArgument: return "ops whose size is not recorded";
    case NoCost::NoModel: return "ops with no cost model";
    case NoCost::HostTransfer: return "host transfers";
    case NoCost::Collective: break;
    }
    return "collectives";
}

std::vector<Roof> roofsFor(const std::set<Math>& maths, const GpuSpec& gpu) {
    std::vector<Roof> roofs;
    for (const Math math : maths) {
        const auto peak = peakRate(gpu, math);
        if (peak) roofs.push_back({math, *peak, achievableRate(gpu, math).value_or(*peak)});
    }
    std::ranges::stable_sort(roofs, std::greater(), &Roof::peak);
    return roofs;
}

}  // namespace

Roofline rooflineOf(const Breakdown& breakdown, std::optional<Category> only) {
    Roofline roofline;
    std::set<Math> maths;
    std::map<NoCost, Nanos> missing;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        if (only && group.category != *only) continue;
        roofline.total += stats.time;
        const Cost* cost = group.knownCost();
        if (!cost) {
            if (stats.time > Nanos{}) missing[std::get<NoCost>(group.cost)] += stats.time;
            continue;
        }
        roofline.modelled += stats.time;
        if (stats.bandwidth > 0) {
            roofline.bandwidthDots.push_back({stats.id, cost->bytes, *stats.bandwidth, stats.time});
        }
        if (stats.intensity > 0 && stats.flopRate > 0) {
            roofline.dots.push_back({stats.id, *stats.intensity, *stats.flopRate, stats.time});
            maths.insert(cost->math);
        }
    }
    if (maths.empty()) maths.insert(Math::VectorFp32);
    if (breakdown.gpu) roofline.roofs = roofsFor(maths, *breakdown.gpu);
    roofline.missing.assign(missing.begin(), missing.end());
    std::ranges::stable_sort(roofline.missing, std::greater(), &std::pair<NoCost, Nanos>::second);
    return roofline;
}

std::string coverageText(const Roofline& roofline) {
    if (roofline.total == Nanos{}) return "There is no GPU time to show.";
    std::string text = fmt::format("Covers {} of GPU time.",
                                   formatPercent(share(roofline.modelled, roofline.total)));
    std::vector<std::string> missing;
    for (const auto& [reason, time] : roofline.missing) {
        missing.push_back(fmt::format("{} ({})", missingNoun(reason),
                                      formatPercent(share(time, roofline.total))));
    }
    if (!missing.empty()) text += fmt::format(" Not shown: {}.", listInWords(missing, 3));
    return text;
}

}  // namespace roofwalk
