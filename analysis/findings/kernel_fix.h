#pragma once

#include "analysis/findings/cover.h"

// Stating what a fix leaves of some GPU work, from which a finding's saving and its edit to the
// step both follow.
namespace roofwalk {

// No kernel is quicker than this, however little it does.
constexpr Nanos kShortestKernel = std::chrono::microseconds(2);

// The share of its achievable roof that a new kernel reaches.
struct Reach {
    double worst = 0;
    double likely = 0;
    double best = 0;
};
// Of six real 16-bit kernels each, and the middle of each range.
constexpr Reach kFusedAttentionReach{0.11, 0.33, 0.54};
constexpr Reach kFusedNormReach{0.18, 0.36, 0.54};

// The time of one kernel of this cost. Nothing without a GPU, or a roof for it.
std::optional<Estimate<Nanos>> timeAtReach(const Breakdown& breakdown, const Cost& cost,
                                           Reach reach);
std::string reachText(Reach reach);  // "11–54% of its achievable roof"

using Remaining = Estimate<double>;  // shares of the time that the work takes now

// What remains when `now` becomes `after`. A fix that would slow the work down is not made.
Remaining remainingOf(Nanos now, const Estimate<Nanos>& after);

class KernelFix {
public:
    explicit KernelFix(const Breakdown& breakdown)
        : m_profile(*breakdown.profile), m_pace(breakdown.pace), m_model(breakdown.stepModel) {}

    void shorten(const GroupStats& stats, Remaining remaining);
    void shorten(std::span<const EventId> events, Remaining remaining);
    // Copies that go through pinned memory, and that the host may then no longer wait for.
    void pin(const GroupStats& stats, Remaining remaining, bool stopsBlocking);
    // They become one kernel, with one launch.
    void fuse(std::span<const CallId> calls, Remaining remaining);
    // All that it covers, with the launches. Any time that remains is what other kernels take on.
    void remove(const Finding& finding, Remaining remaining);

    // Sets the finding's savings and fix, unless there is nothing to gain.
    void giveTo(Finding& finding, Prose assumption);

private:
    struct SavedSeconds {
        double least = 0;
        double most = 0;

        void add(Nanos time, Remaining remaining);
    };

    void edit(EventId event, Remaining remaining, bool losesLaunch);

    const Profile& m_profile;
    const Pace& m_pace;
    const StepModel& m_model;
    Change m_change;  // only to what the model replays, which may be a few steps of thousands
    SavedSeconds m_overRange;
    SavedSeconds m_inJudgedSteps;
};

// For a fix that only tries other kernels or settings, and so may gain nothing. At best the groups
// reach this share of their achievable roofs.
void tuneGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups,
                double best = 1);

}  // namespace roofwalk
