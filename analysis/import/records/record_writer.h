#pragma once

#include <set>

#include "analysis/import/records/keys.h"
#include "analysis/trace/trace_writer.h"

namespace roofwalk {

// Stands for a name that a record refers to, and its file lacks.
constexpr std::string_view kUnnamedRecord = "(unnamed)";

// A call or a piece of GPU work, as its file has it.
struct TimedRecord {
    StringId name{};
    std::int64_t start = kAbsent;  // in nanoseconds, as is the next
    std::int64_t end = kAbsent;
    std::int64_t correlation = kAbsent;  // unique in its process alone
    LaunchFactsId facts{};
};

struct StreamKey {
    ProcessKey process;
    std::int64_t device = 0;
    std::int64_t stream = 0;
};

// Fills a Trace from records. It checks their times, and does each piece of text work once.
class RecordWriter {
public:
    explicit RecordWriter(Recorder recorder) { m_trace.header().recorder = std::move(recorder); }

    TraceWriter& trace() { return m_trace; }

    StringId name(std::string_view text);  // made valid UTF-8
    StringId label(ProcessKey process) { return processOf(process).label; }
    ThreadId thread(ThreadKey key);
    // An id that no other process has. kNoNumber if there is none.
    std::int64_t correlation(ProcessKey process, std::int64_t id);
    LaunchFactsId kernelFacts(const Extents& blocks, const Extents& block, std::int64_t registers,
                              std::int64_t sharedMemory);
    LaunchFactsId copyFacts(std::int64_t bytes, Copy copy = {});

    // Nothing, and a warning, if they are missing or impossible.
    std::optional<TimeRange> times(std::int64_t start, std::int64_t end);
    Nanos latestTime() const { return m_latest; }

    // For want of a column that links calls to their work: each would seem to have lost its own.
    void leaveOutCalls(std::string_view table, std::string_view column);
    void addCall(ThreadKey key, const TimedRecord& call);
    void addWork(StreamKey key, GpuEventKind kind, const TimedRecord& work);

    // Throws Unreadable if there is no call and no work.
    Trace finish(const Job& job);

private:
    struct Process {
        StringId label{};
        std::int64_t firstCorrelation = 0;
    };
    Process processOf(ProcessKey key);

    TraceWriter m_trace;
    StringPool m_rawNames;
    Memo<1, StringId> m_names;
    Memo<2, Process> m_processes;
    std::multiset<std::uint32_t> m_pids;
    Memo<3, ThreadId> m_threads;
    Memo<4, StreamId> m_streams;
    Memo<8, LaunchFactsId> m_kernelFacts;
    Memo<4, LaunchFactsId> m_copyFacts;
    Nanos m_latest = Nanos::min();
    const StringId m_unnamed = m_trace.intern(kUnnamedRecord);
    std::int64_t m_unnamedWork = 0;
    std::string m_whyNoCalls;
    std::int64_t m_badTimes = 0;
    std::int64_t m_unended = 0;
    std::int64_t m_unendedWork = 0;
};

}  // namespace roofwalk
