#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/base/ids.h"
#include "analysis/base/job.h"
#include "analysis/base/units.h"

// Lays spans out in rows, and finds what to draw of a row at any zoom. The work for one picture
// grows with its pixels, not with the number of spans.
namespace roofwalk {

// The times of some table's rows. The table must outlive every lane made from them.
struct TimeColumns {
    std::span<const Nanos> start;
    std::span<const Nanos> end;

    TimeRange range(std::uint32_t row) const { return {start[row], end[row]}; }
};

// One span, or neighbours that are too narrow to tell apart.
struct Mark {
    TimeRange range;
    Nanos busy{};           // the sum of their durations
    std::uint32_t row = 0;  // of a long one, which stands for them all
    std::uint32_t count = 1;
};

// Spans that do not overlap, in order. It takes about 9 bytes a span.
class Lane {
public:
    Lane(TimeColumns times, std::vector<std::uint32_t> rows);

    std::span<const std::uint32_t> rows() const { return m_rows; }

    // Every span that touches `window` is in exactly one mark. A span of at least `pixel` has a
    // mark to itself, and shorter ones merge into at most one mark per pixel between such spans.
    std::vector<Mark> marks(TimeRange window, Nanos pixel) const;

    // The row at `time`, else the nearest within `slack`.
    std::optional<std::uint32_t> rowAt(Nanos time, Nanos slack = {}) const;

    template <typename Keep>
    Lane filtered(Keep keep) const {
        std::vector<std::uint32_t> kept;
        for (const std::uint32_t row : m_rows) {
            if (keep(row)) kept.push_back(row);
        }
        return {m_times, std::move(kept)};
    }

private:
    class Gatherer;

    // Level 0 is the spans themselves. A mark of each further level sums a few of the one below.
    std::size_t sizeOf(std::size_t level) const;
    Mark markAt(std::size_t level, std::size_t index) const;
    void gather(std::size_t level, std::size_t first, Gatherer& gatherer) const;

    TimeColumns m_times;
    std::vector<std::uint32_t> m_rows;
    std::vector<std::vector<Mark>> m_summaries;  // from level 1
};

// Puts each span in the first lane that is free. Spans that nest come out as a call stack does,
// and those that overlap or cross get lanes of their own.
class LanePacker {
public:
    explicit LanePacker(TimeColumns times) : m_times(times) {}

    // Rows must come in order of start.
    void add(std::uint32_t row);
    std::vector<Lane> finish(const Job& job);

private:
    TimeColumns m_times;
    std::vector<std::vector<std::uint32_t>> m_lanes;
    // Both are heaps with the least on top.
    std::vector<std::pair<Nanos, std::uint32_t>> m_busy;  // until when, and which lane
    std::vector<std::uint32_t> m_free;
};

}  // namespace roofwalk
