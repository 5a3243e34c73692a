#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "analysis/import/kineto/raw_event.h"
#include "analysis/import/stream/defects.h"

namespace roofwalk {

// Bytes that must be readable after any text given to the parser.
constexpr std::size_t kParserPadding = 64;

struct EventBatch {
    std::vector<RawEvent> events;
    std::deque<MemoryEvent> memory;
    Defects defects;  // offsets count from the start of the text that was parsed
    TextArena text;

    void clear();
};

// Turns valid JSON into events with simdjson. One per thread.
class EventParser {
public:
    EventParser();
    ~EventParser();

    // Adds the events of `array`, a JSON array. Its first element is at offset 0. Returns false,
    // having perhaps added some, if any of it is not valid JSON.
    bool parseArray(std::string_view array, EventBatch& batch);

    // The same for one event, which was at `offset`.
    bool parseEvent(std::string_view object, std::size_t offset, EventBatch& batch);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

}  // namespace roofwalk
