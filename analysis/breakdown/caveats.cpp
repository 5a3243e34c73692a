#include "analysis/breakdown/caveats.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr double kCostedEnough = 0.8;  // of compute time

}  // namespace

std::string rateCaveat(const Breakdown& breakdown) {
    const double costed = share(breakdown.modelledTime, breakdown.activity.computeTime);
    if (costed >= kCostedEnough || !breakdown.query.filters.empty()) return {};
    return fmt::format("Only {} of compute time has a known cost, so the true rate is higher.",
                       formatPercent(costed));
}

std::optional<Warning> checkPeaksInUse(const Breakdown& breakdown) {
    if (!breakdown.gpu || !breakdown.profile->supports(Capability::GpuWork)) return std::nullopt;
    std::set<Math> missing;
    Tally affected;
    for (const GroupStats& stats : breakdown.groups) {
        const Cost* cost = breakdown.group(stats).knownCost();
        if (!cost || hasRoof(*cost, *breakdown.gpu)) continue;
        missing.insert(cost->math);
        affected += stats;
    }
    if (missing.empty()) return std::nullopt;
    std::vector<std::string> labels, keys;
    for (const Math math : missing) {
        labels.emplace_back(mathLabel(math));
        keys.push_back(fmt::format("tflops.{}", mathKey(math)));
    }
    return Warning{
        "missing-peak",
        fmt::format("The GPU '{}' has no peak for {} maths, so efficiency and bound are unknown "
                    "for {} ({} of GPU time). Give {} in a GPU file, or type the peaks in the "
                    "window's GPU menu.",
                    breakdown.gpu->name, listInWords(labels), counted(affected.calls, "call"),
                    formatPercent(breakdown.shareOf(affected)), listInWords(keys)),
        affected.calls};
}

}  // namespace roofwalk
