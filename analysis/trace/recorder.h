#pragma once

#include "analysis/base/prose.h"

namespace roofwalk {

// The options that make a trace's own profiler record more. Each completes "Record with …", and
// is empty if that profiler has none. Advice takes them from here, and so names no profiler.
struct Recorder {
    std::string_view key;  // under which a bundle stores it
    Prose gpuWork;
    Prose launches;
    Prose ops;
    Prose shapes;
    Prose stacks;                    // of Python frames
    Prose memory;                    // allocations and releases
    Prose steps;                     // marked, so that they need not be inferred
    Prose graphKernels;              // one by one, where a replay is otherwise recorded as a whole
    Prose lateStart;                 // so that warm-up stays out
    Prose ranges;                    // that name parts of the step
    Prose synchronize;               // not an option, but the call that waits for the GPU
    bool recordsAnyProgram = false;  // and not only PyTorch
};

}  // namespace roofwalk
