#pragma once

#include "analysis/trace/trace.h"

namespace roofwalk {

// A key that the profiler writes at the top level.
bool isTopLevelKey(std::string_view key);

// Takes what the trace needs from one top-level member. Values of the wrong type are ignored.
void readMetadata(std::string_view key, std::string_view json, Trace& trace);

}  // namespace roofwalk
