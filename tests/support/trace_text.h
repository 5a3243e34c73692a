#pragma once

#include "analysis/import/kineto/event_parser.h"
#include "analysis/trace/trace.h"

namespace roofwalk::test {

// Everything in a trace as lines of text, for comparing two readings of one file.
std::string traceText(const Trace& trace);

// The same for what a parser makes of a stretch of the event list.
std::string parsedText(std::string_view events, EventParser& parser);

}  // namespace roofwalk::test
