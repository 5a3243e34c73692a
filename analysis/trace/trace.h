#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/base/ids.h"
#include "analysis/base/string_pool.h"
#include "analysis/base/units.h"
#include "analysis/base/warning.h"
#include "analysis/hardware/detect_gpu.h"
#include "analysis/trace/facts.h"
#include "analysis/trace/recorder.h"

namespace roofwalk {

// A correlation, external id or sequence number that the event does not have.
constexpr std::int64_t kNoNumber = -1;

// What all CPU spans have, in columns, sorted by start and then longer first. Spans of one kind
// nearly always nest, but nothing may rely on it.
struct Spans {
    std::vector<Nanos> start;
    std::vector<Nanos> end;
    std::vector<StringId> name;

    std::size_t size() const { return start.size(); }
    TimeRange range(std::size_t row) const { return {start[row], end[row]}; }
};

struct Annotations : Spans {
    std::vector<OpFactsId> facts;
};

struct Ops : Spans {
    std::vector<OpFactsId> facts;
    std::vector<std::int64_t> sequence;  // autograd's link between forward and backward
    std::vector<bool> isBackward;        // an autograd node
    std::vector<std::int64_t> externalId;
};

// Calls into a GPU's runtime or driver: launches, copies, synchronisation.
struct RuntimeCalls : Spans {
    std::vector<LaunchFactsId> facts;
    std::vector<std::int64_t> externalId;
    std::vector<std::int64_t> correlation;
};

struct Thread {
    StringId process{};  // the file's pid and tid, as text
    StringId tid{};
    StringId name{};
    Spans frames;  // Python functions and modules
    Annotations annotations;
    Ops ops;
    RuntimeCalls runtime;
};

// A GPU that ran something. In a file of merged ranks, two can share a number.
struct Device {
    StringId process{};
    std::int64_t number = 0;
};

struct Stream {
    DeviceId device{};
    std::int64_t number = 0;
};

enum class GpuEventKind : std::uint8_t { Kernel, Memcpy, Memset };

// All GPU work, in columns, sorted by start.
struct GpuEvents {
    Table<EventId, Nanos> start;
    Table<EventId, Nanos> end;
    Table<EventId, StringId> name;
    Table<EventId, LaunchFactsId> facts;
    Table<EventId, GpuEventKind> kind;
    Table<EventId, StreamId> stream;
    Table<EventId, std::int64_t> externalId;
    Table<EventId, std::int64_t> correlation;

    std::size_t size() const { return start.size(); }
    auto ids() const { return start.ids(); }
    TimeRange range(EventId id) const { return {start[id], end[id]}; }
    Nanos duration(EventId id) const { return end[id] - start[id]; }
};

// What a call that waits, or makes a stream wait, was waiting for. Few traces record it. Streams
// are given by number, as they need not have run anything; a number that does not apply is
// kNoNumber.
struct SyncRecord {
    std::int64_t correlation = kNoNumber;    // of that call
    StringId process{};                      // as in Device
    std::int64_t stream = kNoNumber;         // that is synchronised, or made to wait
    std::int64_t awaitedStream = kNoNumber;  // on which the awaited event was recorded
    std::int64_t awaitedRecord = kNoNumber;  // the correlation id of the call that recorded it

    bool operator==(const SyncRecord&) const = default;
};

// What many memory events have in common, kept once.
struct MemoryFacts {
    Bytes bytes = 0;             // below 0 for a release
    Bytes reserved = kNoNumber;  // that the allocator holds from the driver, afterwards
    StringId tid{};              // of the host thread that asked
    bool hasFailed = false;

    Bytes change() const { return hasFailed ? 0 : bytes; }
};

// One process's allocations and releases on one device, in columns, sorted by time.
struct MemoryPool {
    StringId process{};
    std::optional<std::int64_t> device;  // none for the host's memory
    std::vector<Nanos> time;
    std::vector<MemoryFactsId> facts;
    // Building a Profile fills the gaps in the first of these, and empties the second.
    std::vector<Bytes> allocated;       // afterwards, or kNoNumber
    std::vector<std::int64_t> address;  // or kNoNumber

    std::size_t size() const { return time.size(); }
};

// A process group of several of the job's ranks, but not all.
struct Subgroup {
    std::int64_t size = 0;
    std::string ranks;  // "[0,2]"
};

// A profiler trace as recorded, with nothing yet linked. Times are as the file states them.
struct Trace {
    StringPool strings;
    Table<OpFactsId, OpFacts> opFacts{OpFacts{}};
    Table<LaunchFactsId, LaunchFacts> launchFacts{LaunchFacts{}};
    Table<ThreadId, Thread> threads;
    Table<DeviceId, Device> devices;
    Table<StreamId, Stream> streams;
    GpuEvents gpu;
    std::vector<SyncRecord> syncs;  // by correlation id
    Table<MemoryFactsId, MemoryFacts> memoryFacts;
    Table<PoolId, MemoryPool> pools;  // the GPUs' by number, and then the host's
    // These belong to no thread, and are in no order.
    std::vector<TimeRange> profilerWork;  // which holds up the program
    std::vector<TimeRange> moduleLoads;   // of kernels, on their first use
    TimeRange extent;                     // of all spans and GPU events

    Recorder recorder;
    std::vector<DeviceProperties> deviceProperties;
    std::optional<std::int64_t> rank;
    std::optional<std::int64_t> worldSize;
    std::vector<Subgroup> subgroups;  // that this rank is in, each once
    bool synthetic = false;           // made up, not recorded, and says so: `"synthetic": true`
    std::vector<Warning> warnings;    // damage found while reading
    std::map<std::string, std::int64_t> ignored;  // how many events of each kind were not kept

    DeviceId deviceOf(EventId event) const { return streams[gpu.stream[event]].device; }
    const MemoryFacts& factsOf(const MemoryPool& pool, std::size_t row) const {
        return memoryFacts[pool.facts[row]];
    }
    bool isWholeGraph(EventId event) const { return launchFacts[gpu.facts[event]].isWholeGraph; }
};

}  // namespace roofwalk
