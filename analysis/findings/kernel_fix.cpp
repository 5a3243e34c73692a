#include "analysis/findings/kernel_fix.h"

#include <fmt/format.h>

#include "analysis/findings/thresholds.h"

namespace roofwalk {

std::optional<Estimate<Nanos>> timeAtReach(const Breakdown& breakdown, const Cost& cost,
                                           Reach reach) {
    const auto atRoof = breakdown.gpu ? achievableSeconds(cost, *breakdown.gpu) : std::nullopt;
    if (!atRoof) return std::nullopt;
    const auto at = [&](double part) {
        return std::max(fromSeconds(*atRoof / part), kShortestKernel);
    };
    return Estimate<Nanos>{at(reach.best), at(reach.likely), at(reach.worst)};
}

std::string reachText(Reach reach) {
    return fmt::format("{:.0f}–{} of its achievable roof", reach.worst * 100,
                       formatThreshold(reach.best));
}

Remaining remainingOf(Nanos now, const Estimate<Nanos>& after) {
    const auto left = [&](Nanos time) { return time < now ? share(time, now) : 1.0; };
    return {left(after.low), left(after.likely), left(after.high)};
}

void KernelFix::shorten(const GroupStats& stats, Remaining remaining) {
    if (!m_profile.supports(Capability::Timestamps)) m_overRange.add(stats.time, remaining);
    for (const CallId call : stats.callIds) shorten(m_profile.eventsOf(call), remaining);
}

void KernelFix::shorten(std::span<const EventId> events, Remaining remaining) {
    for (const EventId event : events) edit(event, remaining, false);
}

void KernelFix::pin(const GroupStats& stats, Remaining remaining, bool stopsBlocking) {
    const std::size_t first = m_change.work.size();
    shorten(stats, remaining);
    for (WorkEdit& copy : std::span(m_change.work).subspan(first))
        copy.stopsBlocking = stopsBlocking;
}

void KernelFix::fuse(std::span<const CallId> calls, Remaining remaining) {
    bool isFirst = true;
    for (const CallId call : calls) {
        for (const EventId event : m_profile.eventsOf(call))
            edit(event, remaining, !std::exchange(isFirst, false));
    }
}

void KernelFix::remove(const Finding& finding, Remaining remaining) {
    if (!m_profile.supports(Capability::Timestamps)) m_overRange.add(finding.time, remaining);
    for (const EventId event : finding.events) edit(event, remaining, true);
}

void KernelFix::edit(EventId event, Remaining remaining, bool losesLaunch) {
    const Nanos time = m_profile.trace.gpu.duration(event);
    m_overRange.add(time, remaining);
    if (m_pace.judges(m_profile.calls[m_profile.links[event].call]))
        m_inJudgedSteps.add(time, remaining);
    if (!m_model.mayReplay(event)) return;
    m_change.work.push_back(
        {event,
         {static_cast<float>(remaining.low), static_cast<float>(remaining.likely),
          static_cast<float>(remaining.high)},
         losesLaunch});
}

void KernelFix::SavedSeconds::add(Nanos time, Remaining remaining) {
    least += toSeconds(time) * (1 - remaining.high);
    most += toSeconds(time) * (1 - remaining.low);
}

void KernelFix::giveTo(Finding& finding, Prose assumption) {
    if (fromSeconds(m_overRange.most) > Nanos{})
        finding.saving = {fromSeconds(m_overRange.least), fromSeconds(m_overRange.most),
                          std::move(assumption)};
    if (finding.saving && m_pace.step()) {
        finding.stepSaving = {fromSeconds(m_inJudgedSteps.least) / m_pace.steadySteps,
                              fromSeconds(m_inJudgedSteps.most) / m_pace.steadySteps,
                              finding.saving->assumption, true};
    }
    const auto helpsHost = [](const WorkEdit& work) {
        return work.losesLaunch || work.stopsBlocking;
    };
    if (m_change.work.empty() ||
        (!finding.saving && std::ranges::none_of(m_change.work, helpsHost)))
        return;
    std::ranges::sort(m_change.work, {}, &WorkEdit::event);
    finding.fix = std::move(m_change);
}

void tuneGroups(Finding& finding, const Breakdown& breakdown, const Groups& groups, double best) {
    constexpr double kLikelyPart = 1.0 / 3;  // of the most that can be gained
    KernelFix fix(breakdown);
    for (const GroupStats* stats : groups) {
        const Cost* known = breakdown.group(*stats).knownCost();
        if (!known) continue;
        const auto atBest = timeAtReach(breakdown, upperEndOf(*known), {best, best, best});
        if (!atBest) continue;
        // Outliers have other causes, and stay.
        const Nanos mean = stats->time / stats->calls;
        const Nanos typical = std::min(mean, typicalCallTime(*stats));
        const double gain = share(typical - std::min(typical, atBest->low), mean);
        fix.shorten(*stats, {1 - gain, 1 - gain * kLikelyPart, 1});
    }
    fix.giveTo(finding,
               prose("Tuning may gain nothing. The largest saving assumes {}the achievable roof.",
                     best < 1 ? formatThreshold(best) + " of " : ""));
}

}  // namespace roofwalk
