#include "analysis/compare/time_pair.h"

#include "analysis/schedule/step_spread.h"

namespace roofwalk {

void addSeries(StepSeries& sum, const StepSeries& more, double factor) {
    sum.resize(std::max(sum.size(), more.size()));
    for (std::size_t step = 0; step < more.size(); ++step) sum[step] += scaled(more[step], factor);
}

bool isWithinSpread(const StepSeries& before, const StepSeries& after) {
    if (before.size() < 2 || after.size() < 2) return false;
    const auto [lowBefore, highBefore] = spreadOfSteps(before);
    const auto [lowAfter, highAfter] = spreadOfSteps(after);
    return lowAfter <= highBefore && lowBefore <= highAfter;
}

void PairSum::add(Side side, Nanos time, const StepSeries& byStep, double factor) {
    m_times[side] += scaled(time, factor);
    addSeries(m_series[side], byStep, factor);
}

TimePair PairSum::total() const {
    return {m_times[Before], m_times[After], isWithinSpread(m_series[Before], m_series[After])};
}

}  // namespace roofwalk
