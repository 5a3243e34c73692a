#include "analysis/layout/annotation_lanes.h"

#include <map>
#include <numeric>

namespace roofwalk {
namespace {

class AnnotationPacker {
public:
    AnnotationPacker(const Profile& profile, std::span<const AnnotationRun> runs)
        : m_profile(profile), m_runs(runs), m_open(profile.trace.threads.size()) {}

    std::vector<Lane> pack(TimeColumns times, const Job& job) {
        std::vector<std::uint32_t> outerFirst(m_runs.size());
        std::iota(outerFirst.begin(), outerFirst.end(), 0U);
        std::ranges::stable_sort(outerFirst, {}, [&](std::uint32_t row) {
            const TimeRange host = rangeOfSpan(m_profile.trace, m_runs[row].annotation);
            return std::pair(host.start, -host.end);
        });
        for (const std::uint32_t row : outerFirst) {
            job.checkStop();
            add(row);
        }
        std::vector<Lane> lanes;
        for (const RowsByStart& lane : m_lanes) {
            std::vector<std::uint32_t> rows;
            for (const auto& [start, row] : lane) rows.push_back(row);
            lanes.emplace_back(times, std::move(rows));
        }
        return lanes;
    }

private:
    using RowsByStart = std::map<Nanos, std::uint32_t>;

    void add(std::uint32_t row) {
        const AnnotationRun& run = m_runs[row];
        const ThreadId thread = run.annotation.thread;
        const TimeRange host = rangeOfSpan(m_profile.trace, run.annotation);
        std::size_t lane = std::max(laneInside(thread, host.start),
                                    laneInside(m_profile.waitingThread[thread], host.start));
        while (lane < m_lanes.size() && !isFree(m_lanes[lane], run.range)) ++lane;
        if (lane == m_lanes.size()) m_lanes.emplace_back();
        m_lanes[lane].emplace(run.range.start, row);
        m_open[thread].emplace_back(host.end, lane);
    }

    // The first lane below what the thread has open at `time`.
    std::size_t laneInside(ThreadId thread, Nanos time) {
        if (thread == kNone<ThreadId>) return 0;
        auto& open = m_open[thread];
        while (!open.empty() && open.back().first <= time) open.pop_back();
        return open.empty() ? 0 : open.back().second + 1;
    }

    bool isFree(const RowsByStart& lane, TimeRange range) const {
        const auto next = lane.lower_bound(range.start);
        if (next != lane.end() && next->first < std::max(range.end, range.start + Nanos{1}))
            return false;
        return next == lane.begin() || m_runs[std::prev(next)->second].range.end <= range.start;
    }

    const Profile& m_profile;
    std::span<const AnnotationRun> m_runs;
    // The end on the host, and the lane, of each run that a thread has open.
    Table<ThreadId, std::vector<std::pair<Nanos, std::size_t>>> m_open;
    std::vector<RowsByStart> m_lanes;
};

}  // namespace

std::vector<Lane> annotationLanes(const Profile& profile, std::span<const AnnotationRun> runs,
                                  TimeColumns times, const Job& job) {
    return AnnotationPacker(profile, runs).pack(times, job);
}

}  // namespace roofwalk
