#include "analysis/import/records/record_writer.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

// Each process has this many correlation ids to itself.
constexpr std::int64_t kIdsPerProcess = std::int64_t{1} << 36;

bool isPossibleStamp(std::int64_t stamp) {
    constexpr std::int64_t kFurthest = 4'000'000'000'000'000'000;  // 126 years
    return -kFurthest < stamp && stamp < kFurthest;
}

// What fits a Memo's key, with -1 for anything that is no count.
std::int64_t smallCount(std::int64_t count) {
    return count >= 0 && count < UINT32_MAX ? count : -1;
}

std::optional<std::int64_t> countOrNothing(std::int64_t count) {
    return count >= 0 ? std::optional(count) : std::nullopt;
}

Extents smallExtents(const Extents& extents) {
    return {smallCount(extents[0]), smallCount(extents[1]), smallCount(extents[2])};
}

std::optional<Extents> extentsOrNothing(const Extents& extents) {
    return std::ranges::min(extents) > 0 ? std::optional(extents) : std::nullopt;
}

}  // namespace

StringId RecordWriter::name(std::string_view text) {
    return m_names.get([&] { return m_trace.intern(validUtf8(text)); }, m_rawNames.intern(text));
}

RecordWriter::Process RecordWriter::processOf(ProcessKey key) {
    const auto add = [&] {
        const std::size_t namesakes = m_pids.count(key.pid);
        const Process process{
            m_trace.intern(namesakes == 0 ? std::to_string(key.pid)
                                          : fmt::format("{} ({})", key.pid, namesakes + 1)),
            std::ssize(m_pids) * kIdsPerProcess};
        m_pids.insert(key.pid);
        return process;
    };
    return m_processes.get(add, key.machine, key.pid);
}

ThreadId RecordWriter::thread(ThreadKey key) {
    const auto add = [&] {
        return m_trace.thread(m_trace.header().strings[label(key.process)],
                              std::to_string(key.tid));
    };
    return m_threads.get(add, key.process.machine, key.process.pid, key.tid);
}

std::int64_t RecordWriter::correlation(ProcessKey process, std::int64_t id) {
    return id > 0 && id < kIdsPerProcess ? processOf(process).firstCorrelation + id : kNoNumber;
}

LaunchFactsId RecordWriter::kernelFacts(const Extents& blocks, const Extents& block,
                                        std::int64_t registers, std::int64_t sharedMemory) {
    const Extents grid = smallExtents(blocks), threads = smallExtents(block);
    registers = smallCount(registers);
    sharedMemory = smallCount(sharedMemory);
    const auto add = [&] {
        return m_trace.add(LaunchFacts{.grid = extentsOrNothing(grid),
                                       .block = extentsOrNothing(threads),
                                       .registers = countOrNothing(registers),
                                       .sharedMemory = countOrNothing(sharedMemory),
                                       .isGridInBlocks = true});
    };
    return m_kernelFacts.get(add, grid[0], grid[1], grid[2], threads[0], threads[1], threads[2],
                             registers, sharedMemory);
}

LaunchFactsId RecordWriter::copyFacts(std::int64_t bytes, Copy copy) {
    const auto add = [&] {
        return m_trace.add(LaunchFacts{.bytes = countOrNothing(bytes), .copy = copy});
    };
    return m_copyFacts.get(add, bytes, bytes >> 32, copy.direction, copy.isPageable);
}

std::optional<TimeRange> RecordWriter::times(std::int64_t start, std::int64_t end) {
    if (!isPossibleStamp(start) || !isPossibleStamp(end) ||
        Nanos{end - start} > std::chrono::hours(24)) {
        ++m_badTimes;
        return std::nullopt;
    }
    m_unended += end < start;
    const TimeRange range{Nanos{start}, Nanos{std::max(start, end)}};
    m_latest = std::max(m_latest, range.end);
    return range;
}

void RecordWriter::leaveOutCalls(std::string_view table, std::string_view column) {
    m_whyNoCalls = fmt::format(
        "The table {} has no column '{}', which links GPU work to its launch, so calls are left "
        "out. GPU time is complete.",
        table, column);
}

void RecordWriter::addCall(ThreadKey key, const TimedRecord& call) {
    if (!m_whyNoCalls.empty()) return;
    const std::optional<TimeRange> range = times(call.start, call.end);
    if (!range) return;
    m_trace.addRuntimeCall(
        thread(key), {call.name, *range, call.facts, correlation(key.process, call.correlation)});
}

void RecordWriter::addWork(StreamKey key, GpuEventKind kind, const TimedRecord& work) {
    const std::optional<TimeRange> range = times(work.start, work.end);
    if (!range) return;
    m_unendedWork += work.end < work.start;
    m_unnamedWork += work.name == m_unnamed;
    key.device = std::max<std::int64_t>(key.device, 0);
    key.stream = std::max<std::int64_t>(key.stream, 0);
    const auto add = [&] {
        return m_trace.stream(m_trace.header().strings[label(key.process)], key.device, key.stream);
    };
    m_trace.addGpuEvent(
        m_streams.get(add, key.process.machine, key.process.pid, key.device, key.stream), kind,
        {work.name, *range, work.facts, correlation(key.process, work.correlation)});
}

Trace RecordWriter::finish(const Job& job) {
    Trace& header = m_trace.header();
    if (m_trace.empty()) {
        throw Unreadable(m_badTimes > 0 ? "none of its events has a possible time"
                                        : "it holds no GPU work and no calls; record with " +
                                              header.recorder.gpuWork.plain());
    }
    const auto warn = [&](std::string kind, std::int64_t count, std::string_view noun,
                          fmt::format_string<std::string> message) {
        if (count > 0)
            header.warnings.push_back(
                {std::move(kind), fmt::format(message, counted(count, noun)), count});
    };
    if (!m_whyNoCalls.empty()) header.warnings.push_back({"missing-column", m_whyNoCalls});
    warn("missing-name", m_unnamedWork, "GPU event",
         "The file lacks the name of {}, so categories may be wrong. Export or copy it again.");
    warn("negative-duration", m_unended, "event",
         "Gave zero length to {} with a negative duration. Such an event had not ended when the "
         "recording stopped.");
    warn("lost-duration", m_unendedWork, "GPU event",
         "GPU time is too low, as it lacks the duration of {}. Record again for exact totals.");
    warn("bad-time", m_badTimes, "event",
         "Skipped {} with a missing or impossible time, so totals may be low. Record again for "
         "exact totals.");
    return m_trace.finish(job);
}

}  // namespace roofwalk
