#include "analysis/layout/lanes.h"

namespace roofwalk {

// A mark, and how long the span that stands for it is.
struct GrowingMark {
    Mark mark;
    Nanos longest{};
};

namespace {

constexpr std::size_t kMarksPerSummary = 8;

// A summary competes with its average span, as the times of its longest are a cache miss away.
void absorb(GrowingMark& whole, const Mark& part) {
    const Nanos typical = part.count == 1 ? part.busy : part.busy / part.count;
    if (whole.mark.count == 0) whole.mark.range.start = part.range.start;
    if (whole.mark.count == 0 || typical > whole.longest) {
        whole.longest = typical;
        whole.mark.row = part.row;
    }
    whole.mark.range.end = part.range.end;
    whole.mark.busy += part.busy;
    whole.mark.count += part.count;
}

}  // namespace

// Takes marks in order, and merges the narrow ones that start in one pixel.
class Lane::Gatherer {
public:
    Gatherer(TimeRange visible, Nanos pixelLength) : window(visible), pixel(pixelLength) {}

    void add(const Mark& mark) {
        const bool isWide = mark.range.duration() >= pixel;
        if (isWide || mark.range.start >= m_pixelEnd) flush();
        if (isWide) return m_marks.push_back(mark);
        if (m_open.mark.count == 0) {
            m_pixelEnd = window.start + pixel * ((mark.range.start - window.start) / pixel + 1);
        }
        absorb(m_open, mark);
    }

    std::vector<Mark> finish() {
        flush();
        return std::move(m_marks);
    }

    const TimeRange window;
    const Nanos pixel;

private:
    void flush() {
        if (m_open.mark.count > 0) m_marks.push_back(m_open.mark);
        m_open = {{.count = 0}};
    }

    std::vector<Mark> m_marks;
    GrowingMark m_open{{.count = 0}};
    Nanos m_pixelEnd{};
};

Lane::Lane(TimeColumns times, std::vector<std::uint32_t> rows)
    : m_times(times), m_rows(std::move(rows)) {
    m_rows.shrink_to_fit();
    for (std::size_t level = 0; sizeOf(level) > kMarksPerSummary; ++level) {
        const std::size_t size = sizeOf(level);
        std::vector<Mark> summaries;
        summaries.reserve((size + kMarksPerSummary - 1) / kMarksPerSummary);
        for (std::size_t first = 0; first < size; first += kMarksPerSummary) {
            GrowingMark summary{{.count = 0}};
            for (std::size_t at = first; at < std::min(first + kMarksPerSummary, size); ++at) {
                absorb(summary, markAt(level, at));
            }
            summaries.push_back(summary.mark);
        }
        m_summaries.push_back(std::move(summaries));
    }
}

std::vector<Mark> Lane::marks(TimeRange window, Nanos pixel) const {
    Gatherer gatherer(window, std::max(pixel, Nanos{1}));
    gather(m_summaries.size(), 0, gatherer);
    return gatherer.finish();
}

std::optional<std::uint32_t> Lane::rowAt(Nanos time, Nanos slack) const {
    const auto after = std::ranges::upper_bound(
        m_rows, time, {}, [this](std::uint32_t row) { return m_times.start[row]; });
    const Nanos sinceLast = after == m_rows.begin() ? Nanos::max() : time - m_times.end[after[-1]];
    const Nanos untilNext = after == m_rows.end() ? Nanos::max() : m_times.start[*after] - time;
    if (std::min(sinceLast, untilNext) > slack) return std::nullopt;
    return sinceLast <= untilNext ? after[-1] : *after;
}

std::size_t Lane::sizeOf(std::size_t level) const {
    return level == 0 ? m_rows.size() : m_summaries[level - 1].size();
}

Mark Lane::markAt(std::size_t level, std::size_t index) const {
    if (level > 0) return m_summaries[level - 1][index];
    const TimeRange range = m_times.range(m_rows[index]);
    return {range, range.duration(), m_rows[index]};
}

void Lane::gather(std::size_t level, std::size_t first, Gatherer& gatherer) const {
    const std::size_t last = std::min(first + kMarksPerSummary, sizeOf(level));
    for (std::size_t index = first; index < last; ++index) {
        const Mark mark = markAt(level, index);
        if (mark.range.start > gatherer.window.end) return;
        if (mark.range.end < gatherer.window.start) continue;
        if (level == 0 || mark.range.duration() < gatherer.pixel) {
            gatherer.add(mark);
        } else {
            gather(level - 1, index * kMarksPerSummary, gatherer);
        }
    }
}

void LanePacker::add(std::uint32_t row) {
    const TimeRange range = m_times.range(row);
    while (!m_busy.empty() && m_busy.front().first <= range.start) {
        m_free.push_back(m_busy.front().second);
        std::ranges::push_heap(m_free, std::greater());
        std::ranges::pop_heap(m_busy, std::greater());
        m_busy.pop_back();
    }
    if (m_free.empty()) {
        m_free.push_back(static_cast<std::uint32_t>(m_lanes.size()));
        m_lanes.emplace_back();
    }
    const std::uint32_t lane = m_free.front();
    std::ranges::pop_heap(m_free, std::greater());
    m_free.pop_back();
    m_lanes[lane].push_back(row);
    // A span of no length still holds its lane for an instant, or the next would cover it.
    m_busy.emplace_back(std::max(range.end, range.start + Nanos{1}), lane);
    std::ranges::push_heap(m_busy, std::greater());
}

std::vector<Lane> LanePacker::finish(const Job& job) {
    std::vector<Lane> lanes;
    for (std::vector<std::uint32_t>& rows : m_lanes) {
        job.checkStop();
        lanes.emplace_back(m_times, std::move(rows));
    }
    return lanes;
}

}  // namespace roofwalk
