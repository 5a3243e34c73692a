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

// Repairs what needs it. `atEnd` says that the file has no more.
EventRun readEvents(std::string_view text, bool atEnd, EventParser& parser, EventBatch& batch);

}  // namespace roofwalk
