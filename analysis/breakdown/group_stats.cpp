#include "analysis/breakdown/group_stats.h"

#include <algorithm>

namespace roofwalk {

void setRates(GroupStats& stats, const OpGroup& group, const std::optional<GpuSpec>& gpu) {
    if (stats.calls == 0 || stats.time <= Nanos{}) return;
    const double seconds = toSeconds(stats.time) / static_cast<double>(stats.calls);
    if (group.transferBytes) stats.bandwidth = *group.transferBytes / seconds;
    if (group.collective && group.collective->bytes) {
        stats.bandwidth = *group.collective->bytes / seconds;
        if (const auto factor = busFactor(*group.collective)) {
            stats.busBandwidth = *stats.bandwidth * *factor;
        }
    }
    const Cost* cost = group.knownCost();
    if (!cost) return;
    if (gpu) stats.efficiency = efficiencyOf(*cost, seconds, *gpu);
    if (cost->isInferred && stats.efficiency && stats.efficiency->ofPeak > 1) {
        stats.efficiency.reset();
        return;
    }
    stats.bandwidth = cost->bytes / seconds;
    if (cost->flops) stats.flopRate = *cost->flops / seconds;
    if (cost->flops && cost->bytes > 0) stats.intensity = *cost->flops / cost->bytes;
}

Spread spreadOf(const GroupStats& stats) {
    std::vector<Nanos> times = stats.callTimes;
    double sum = 0;
    for (const Nanos time : times) sum += toSeconds(time);
    const auto count = static_cast<double>(times.size());
    double squares = 0;
    for (const Nanos time : times) squares += std::pow(toSeconds(time) - sum / count, 2);

    const auto [least, most] = std::ranges::minmax_element(times);
    Spread spread{.min = *least,
                  .max = *most,
                  .deviation = fromSeconds(std::sqrt(squares / std::max(count - 1, 1.0))),
                  .slowest = stats.callIds[most - times.begin()]};
    // Nearest rank: always a time that some call really took.
    const auto percentile = [&](std::size_t percent) {
        const auto place =
            times.begin() + static_cast<std::ptrdiff_t>((times.size() * percent + 99) / 100 - 1);
        std::ranges::nth_element(times, place);
        return *place;
    };
    spread.median = percentile(50);
    spread.p95 = percentile(95);
    return spread;
}

}  // namespace roofwalk
