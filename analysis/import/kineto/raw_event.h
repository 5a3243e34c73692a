#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "analysis/import/stream/defects.h"
#include "analysis/trace/trace_writer.h"

namespace roofwalk {

enum class RawKind : std::uint8_t {
    Ignored,
    Frame,
    Annotation,
    Op,
    Runtime,
    Kernel,
    Memcpy,
    Memset,
    Sync,
    ProfilerWork,
    ModuleLoad,
    Memory,
    ThreadName,
};

// Parser threads hash, so that the one thread that interns has less to do.
struct HashedText {
    std::string_view text;
    std::uint64_t hash = 0;
};

// One event between parsing and storing. Its text points into the parser's or the chunk's memory.
struct RawEvent {
    RawKind kind = RawKind::Ignored;
    bool isBackward = false;
    HashedText name;
    HashedText args;
    std::string_view pid;
    std::string_view tid;
    TimeRange range;
    std::int64_t externalId = kNoNumber;
    std::int64_t correlation = kNoNumber;
    std::int64_t sequence = kNoNumber;
    std::int64_t device = kNoNumber;
    std::int64_t stream = kNoNumber;
    std::int64_t awaitedStream = kNoNumber;
    std::int64_t awaitedRecord = kNoNumber;
    const MemoryEvent* memory = nullptr;  // in its batch, so that other events stay small
};

struct EventBatch {
    std::vector<RawEvent> events;
    std::deque<MemoryEvent> memory;
    Defects defects;  // offsets count from the start of the text that was parsed
    TextArena text;

    void clear() {
        events.clear();
        memory.clear();
        defects = {};
        text.clear();
    }
};

}  // namespace roofwalk
