#include "analysis/schedule/whatif/step_sample.h"

#include "analysis/base/median.h"

namespace roofwalk {
namespace {

// Once a sample has enough steps, it grows only within these, which keep a replay under 1 ms.
constexpr std::size_t kMostSampledSteps = 32;
constexpr std::int64_t kAmpleEvents = 16'000;
// How many places in a long run are tried.
constexpr std::size_t kMostSamplesTried = 64;

struct StepRun {
    const StepTiming* leadIn = nullptr;  // the step before, which decides where the first starts
    std::span<const StepTiming* const> steps;
};

class StepSampler {
public:
    StepSampler(const Profile& profile, const Pace& pace)
        : m_profile(profile), m_typical(*pace.step()) {
        for (const StepTiming& step : pace.steps) m_steps.push_back(&step);
        std::ranges::stable_sort(m_steps, {}, [&](const auto* step) { return processOf(*step); });
    }

    bool counts(const StepTiming& step) const {
        const std::optional<Batch>& batch = m_profile.steps[step.row].batch;
        return step.isJudged &&
               (batch ? std::optional(batch->kind) : std::nullopt) == m_typical.kind;
    }

    StepRun best() const {
        std::vector<std::size_t> starts;
        for (std::size_t row = 0; row < m_steps.size(); ++row) {
            if (counts(*m_steps[row])) starts.push_back(row);
        }
        std::vector<StepRun> tried;
        for (std::size_t at = 0; at < starts.size(); at += starts.size() / kMostSamplesTried + 1)
            tried.push_back(runFrom(starts[at]));
        return std::ranges::max(tried, {}, [&](const StepRun& run) { return meritOf(run); });
    }

private:
    StringId processOf(const StepTiming& step) const { return m_profile.steps[step.row].process; }

    bool followsAnother(std::size_t row) const {
        return row > 0 && processOf(*m_steps[row - 1]) == processOf(*m_steps[row]) &&
               m_steps[row - 1]->window.end == m_steps[row]->window.start;
    }

    StepRun runFrom(std::size_t first) const {
        std::int64_t events = m_steps[first]->events;
        const bool hasLeadIn =
            followsAnother(first) && events + m_steps[first - 1]->events <= kMostModelledEvents;
        if (hasLeadIn) events += m_steps[first - 1]->events;
        std::size_t last = first;
        std::int64_t counted = 1;
        const std::size_t end = std::min(m_steps.size(), first + kMostSampledSteps);
        for (std::size_t row = first + 1; row < end && followsAnother(row); ++row) {
            events += m_steps[row]->events;
            if (events > (counted < kEnoughSteps ? kMostModelledEvents : kAmpleEvents)) break;
            if (!counts(*m_steps[row])) continue;
            ++counted;
            last = row;
        }
        return {hasLeadIn ? m_steps[first - 1] : nullptr,
                std::span(m_steps).subspan(first, last + 1 - first)};
    }

    std::pair<std::size_t, Nanos> meritOf(const StepRun& run) const {
        std::vector<Nanos> times;
        for (const StepTiming* step : run.steps) {
            if (counts(*step)) times.push_back(step->window.duration());
        }
        return {times.size(), -std::chrono::abs(medianOf(times) - m_typical.time)};
    }

    const Profile& m_profile;
    const StepTime& m_typical;
    std::vector<const StepTiming*> m_steps;  // by process, and then in order
};

double shareOfCause(const TimeSplit& split, IdleCause cause) {
    return share(split.idle[cause], split.whole);
}

}  // namespace

StepSample sampleOfSteps(const Profile& profile, const Pace& pace, const Window& window) {
    const StepSampler sampler(profile, pace);
    const StepRun run = sampler.best();
    const Step& first = profile.steps[run.steps.front()->row];
    StepSample sample{first.process, run.steps.front()->device, window.device, first.range};
    std::vector<double> unrecorded, warmUp;
    const auto add = [&](const StepTiming& step, bool counts) {
        sample.steps.push_back({step.row, step.window, counts, step.runsToMark});
        sample.launches = hull(sample.launches, profile.steps[step.row].range);
        sample.events += step.events;
        if (!counts) return;
        unrecorded.push_back(shareOfCause(step.split, IdleCause::Unrecorded));
        warmUp.push_back(shareOfCause(step.split, IdleCause::WarmUp));
    };
    if (run.leadIn) add(*run.leadIn, false);
    for (const StepTiming* step : run.steps) add(*step, sampler.counts(*step));
    sample.unrecordedShare = medianOf(unrecorded);
    sample.warmUpShare = medianOf(warmUp);
    return sample;
}

std::optional<StepSample> sampleOfWholeRun(const Profile& profile, const Pace& pace,
                                           const Activity& activity) {
    const Trace& trace = profile.trace;
    const auto longest = std::ranges::max_element(activity.spans, {}, [](const auto& span) {
        return span ? span->duration() : Nanos::min();
    });
    const TimeRange span = **longest;
    StepSample sample{.device = static_cast<DeviceId>(longest - activity.spans.begin()),
                      .steps = {{.window = span}},
                      .unrecordedShare = shareOfCause(pace.steady, IdleCause::Unrecorded),
                      .warmUpShare = shareOfCause(pace.steady, IdleCause::WarmUp)};
    sample.onlyDevice = trace.devices[sample.device].number;

    std::optional<TimeRange> launches;
    const std::vector<Nanos>& starts = trace.gpu.start;
    for (auto start = std::ranges::lower_bound(starts, span.start);
         start != starts.end() && *start <= span.end; ++start) {
        const auto event = static_cast<EventId>(start - starts.begin());
        const EventLinks& links = profile.links[event];
        if (trace.deviceOf(event) != sample.device) continue;
        ++sample.events;
        if (links.thread == kNone<ThreadId>) continue;
        const Thread& thread = trace.threads[links.thread];
        const TimeRange launch{thread.runtime.start[links.launch],
                               thread.runtime.end[links.launch] + Nanos{1}};
        sample.process = thread.process;
        launches = hull(launches.value_or(launch), launch);
    }
    if (!launches) return std::nullopt;
    // The span may open with earlier work, and the host is already on its way then.
    sample.launches = {std::min(span.start, launches->start), launches->end};
    return sample;
}

}  // namespace roofwalk
