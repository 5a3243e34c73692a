#include "analysis/schedule/whatif/path_shares.h"

#include "analysis/schedule/whatif/modelled_steps.h"

namespace roofwalk {

PathShares::PathShares(const Profile& profile, const StepModel& model)
    : m_path(criticalPathOf(model)), m_times(profile.paths.size()) {
    if (!model.predicts()) return;
    const ModelledSteps& steps = *model.modelled;
    for (const GpuNode& node : steps.graph.gpu) {
        const bool isCritical = std::ranges::binary_search(m_path.events, node.event);
        if (!isCritical && std::ranges::count(steps.counted, node.step) == 0) continue;
        Times& times = m_times[profile.links[node.event].path];
        const Nanos time = profile.trace.gpu.duration(node.event);
        times.all += time;
        if (isCritical) times.critical += time;
    }
}

std::optional<double> PathShares::shareOf(std::span<const PathId> paths) const {
    Times sum;
    for (const PathId path : paths) {
        sum.critical += m_times[path].critical;
        sum.all += m_times[path].all;
    }
    if (sum.all == Nanos{}) return std::nullopt;
    return share(sum.critical, sum.all);
}

}  // namespace roofwalk
