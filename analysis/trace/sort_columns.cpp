#include "analysis/trace/sort_columns.h"

#include <algorithm>
#include <numeric>

#include "analysis/base/sort_runs.h"

namespace roofwalk {
namespace {

using RowOrder = std::vector<std::uint32_t>;

template <typename Value>
void reorder(std::vector<Value>& column, const RowOrder& order, const Job& job) {
    job.checkStop();
    std::vector<Value> sorted;
    sorted.reserve(order.size());
    for (const std::uint32_t row : order) sorted.push_back(column[row]);
    column.swap(sorted);
}

RowOrder timeOrder(const std::vector<Nanos>& start, const std::vector<Nanos>& end, const Job& job) {
    RowOrder order(start.size());
    std::iota(order.begin(), order.end(), 0);
    const auto earlier = [&](std::uint32_t a, std::uint32_t b) {
        return start[a] != start[b] ? start[a] < start[b] : end[a] > end[b];
    };
    sortRuns(order, earlier, job);
    return order;
}

template <typename... Columns>
void sortSpans(const Job& job, Spans& spans, Columns&... more) {
    const RowOrder order = timeOrder(spans.start, spans.end, job);
    if (std::ranges::is_sorted(order)) return;
    reorder(spans.start, order, job);
    reorder(spans.end, order, job);
    reorder(spans.name, order, job);
    (reorder(more, order, job), ...);
}

void sortGpuEvents(Trace& trace, const Job& job) {
    GpuEvents& gpu = trace.gpu;
    const RowOrder order = timeOrder(gpu.start, gpu.end, job);
    const auto reorderAll = [&](auto&... columns) { (reorder(columns, order, job), ...); };
    reorderAll(gpu.start, gpu.end, gpu.name, gpu.facts, gpu.kind, gpu.stream, gpu.externalId,
               gpu.correlation);
}

void sortMemoryEvents(Trace& trace, const Job& job) {
    for (MemoryPool& pool : trace.pools) {
        if (std::ranges::is_sorted(pool.time)) continue;
        const RowOrder order = timeOrder(pool.time, pool.time, job);
        const auto reorderAll = [&](auto&... columns) { (reorder(columns, order, job), ...); };
        reorderAll(pool.time, pool.facts, pool.allocated, pool.address);
    }
    std::ranges::stable_sort(trace.pools, {}, [](const MemoryPool& pool) {
        return std::pair(!pool.device, pool.device);
    });
}

}  // namespace

void sortColumns(Trace& trace, const Job& job) {
    std::optional<TimeRange> extent;
    const auto include = [&](const auto& columns) {
        if (columns.size() == 0) return;
        const TimeRange range{columns.start.front(), std::ranges::max(columns.end)};
        extent = extent ? TimeRange{std::min(extent->start, range.start),
                                    std::max(extent->end, range.end)}
                        : range;
    };
    for (Thread& thread : trace.threads) {
        Ops& ops = thread.ops;
        RuntimeCalls& calls = thread.runtime;
        sortSpans(job, thread.frames);
        sortSpans(job, thread.annotations, thread.annotations.facts);
        sortSpans(job, ops, ops.facts, ops.sequence, ops.isBackward, ops.externalId);
        sortSpans(job, calls, calls.facts, calls.externalId, calls.correlation);
        include(thread.frames);
        include(thread.annotations);
        include(ops);
        include(calls);
    }
    sortGpuEvents(trace, job);
    include(trace.gpu);
    sortMemoryEvents(trace, job);
    std::ranges::stable_sort(trace.syncs, {}, &SyncRecord::correlation);
    trace.extent = extent.value_or(TimeRange{});
}

}  // namespace roofwalk
