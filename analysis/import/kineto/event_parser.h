#pragma once

#include <memory>

#include "analysis/import/kineto/raw_event.h"

namespace roofwalk {

// Turns the text of events into RawEvents. One per thread. What it has read before changes only
// its speed.
class EventParser {
public:
    EventParser();
    ~EventParser();

    // Adds the events from `at` on, for as long as each has a known layout, is sound and has a
    // comma after it. Returns where it stopped.
    std::size_t readKnown(std::string_view text, std::size_t at, EventBatch& batch);

    // Adds an event that needs no repair, and was at `offset`, and learns its layout. False if it
    // is no JSON after all.
    bool readNew(std::string_view event, std::size_t offset, EventBatch& batch);

private:
    class State;
    std::unique_ptr<State> m_state;
};

}  // namespace roofwalk
