#pragma once

#include "analysis/import/kineto/event_parser.h"

// Reading a stretch of the event list that starts where an event may start.
namespace roofwalk {

enum class RunEnd : std::uint8_t {
    NeedMore,  // the text is used up, or what is left is not a whole event
    ListEnd,   // the closing bracket has been consumed
    Hopeless,  // what comes next is no event
};

struct EventRun {
    std::size_t consumed = 0;
    RunEnd end = RunEnd::NeedMore;
};

// One event at a time, repairing as needed. `atEnd` says that the file has no more.
EventRun readEventsWithRepair(std::string_view text, bool atEnd, EventParser& parser,
                              EventBatch& batch);

// The same result, much faster, when `text` is valid and ends with the comma after an event.
// It borrows the byte before `text`, and needs kParserPadding after it.
EventRun readEvents(std::span<char> text, EventParser& parser, EventBatch& batch);

}  // namespace roofwalk
