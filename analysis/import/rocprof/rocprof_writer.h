#pragma once

#include <unordered_map>

#include <nlohmann/json_fwd.hpp>

#include "analysis/import/records/labelled_ranges.h"

// rocprofv3's database and its JSON hold the same records.
namespace roofwalk {

// A call on the host, or a ROCTx range.
struct RocprofRegion {
    ThreadKey thread;
    std::string_view category;  // "HIP_RUNTIME_API_EXT"
    std::string_view function;
    std::string_view label;  // of a range
    std::int64_t start = kAbsent;
    std::int64_t end = kAbsent;
    std::int64_t correlation = kAbsent;
    std::int64_t caller = kAbsent;                     // the correlation id of the region around it
    CopyDirection direction = CopyDirection::Unknown;  // that a copy's call asks for
};

struct RocprofDispatch {
    TimedRecord record;
    std::int64_t device = kAbsent;
    std::int64_t queue = kAbsent;
    std::int64_t stream = kAbsent;
    Extents workItems{};
    Extents workgroup{};
    std::int64_t sharedMemory = kAbsent;
    std::int64_t vectorRegisters = kAbsent;
    std::int64_t accumulators = kAbsent;
};

struct RocprofCopy {
    TimedRecord record;
    std::int64_t source = kAbsent;  // a GPU's number, or none for the host; as is the next
    std::int64_t target = kAbsent;
    std::int64_t stream = kAbsent;
    std::int64_t bytes = kAbsent;
};

// From the argument `kind` of a copy's call.
CopyDirection directionOfHipKind(std::string_view kind);

// Takes a process's regions, then its dispatches, then its copies.
class RocprofWriter {
public:
    RocprofWriter();

    StringId name(std::string_view text) { return m_writer.name(text); }
    void leaveOutCalls(std::string_view table, std::string_view column) {
        m_writer.leaveOutCalls(table, column);
    }
    void addGpu(std::int64_t number, std::string_view productName, const nlohmann::json& agent);
    void addRegion(const RocprofRegion& region);
    void addDispatch(ProcessKey process, RocprofDispatch dispatch);
    void addCopy(ProcessKey process, RocprofCopy copy);

    bool empty() { return m_writer.trace().empty(); }
    Trace finish(const Job& job, std::vector<Warning> damage = {});

private:
    std::int64_t launchOf(ProcessKey process, std::int64_t correlation);

    RecordWriter m_writer;
    LabelledRanges m_ranges;
    std::unordered_map<std::int64_t, std::int64_t> m_callerOfHsaCall;
    Memo<4, std::int64_t> m_queueOfStream;
};

}  // namespace roofwalk
