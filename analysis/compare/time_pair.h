#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/base/units.h"

namespace roofwalk {

// A time in each of the two runs.
struct TimePair {
    Nanos before{};
    Nanos after{};
    bool isNoise = false;  // the steps' own spread explains the difference

    Nanos difference() const { return after - before; }
    // Of the time before; nothing if there was none.
    std::optional<double> growth() const {
        return before > Nanos{} ? std::optional(share(difference(), before)) : std::nullopt;
    }
    // The same, where noise and the unknown count as none.
    double realGrowth() const { return isNoise ? 0 : growth().value_or(0); }
};

template <typename Row>
TimePair summedTimes(std::span<const Row> rows) {
    TimePair sum{.isNoise = true};
    for (const TimePair& row : rows) {
        sum = {sum.before + row.before, sum.after + row.after,
               sum.isNoise && (row.isNoise || row.difference() == Nanos{})};
    }
    return sum;
}

// What something took in each compared step of one run. Empty if whole runs are compared.
using StepSeries = std::vector<Nanos>;

void addSeries(StepSeries& sum, const StepSeries& more, double factor = 1);

// Whether the two spreads overlap. One step has no spread, so against it nothing is noise.
bool isWithinSpread(const StepSeries& before, const StepSeries& after);

// Adds up the parts of one row of a comparison.
class PairSum {
public:
    enum Side : std::uint8_t { Before, After };

    void add(Side side, Nanos time, const StepSeries& byStep, double factor = 1);
    TimePair total() const;

private:
    Nanos m_times[2]{};
    StepSeries m_series[2];
};

}  // namespace roofwalk
