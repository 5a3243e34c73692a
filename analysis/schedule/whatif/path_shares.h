#pragma once

#include "analysis/schedule/whatif/critical_path.h"

namespace roofwalk {

// The critical path, and how much of each piece of work is on it.
class PathShares {
public:
    PathShares(const Profile& profile, const StepModel& model);

    const CriticalPath& path() const { return m_path; }
    bool exists() const { return !m_path.windows.empty(); }

    // Of the GPU time that these call paths have in the replayed steps. Nothing if they have none.
    std::optional<double> shareOf(std::span<const PathId> paths) const;

private:
    struct Times {
        Nanos critical{};
        Nanos all{};
    };

    CriticalPath m_path;
    Table<PathId, Times> m_times;
};

}  // namespace roofwalk
