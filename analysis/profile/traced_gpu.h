#pragma once

#include "analysis/trace/trace.h"

namespace roofwalk {

// The GPU that this trace's work ran on.
DetectedGpu gpuOf(const Trace& trace);

}  // namespace roofwalk
