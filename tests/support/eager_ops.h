#pragma once

#include "tests/support/trace_builder.h"

namespace roofwalk::test {

// Writes ATen ops that each have one kernel of 100 µs. With `shapes` off, no inputs are recorded.
struct EagerOps {
    TraceBuilder trace;
    bool shapes = true;

    void add(const std::string& op, const std::vector<Arg>& inputs) {
        trace.op("aten::" + op, shapes ? inputs : std::vector<Arg>{},
                 {{"kernel_of_op", std::chrono::microseconds(100)}});
    }
};

}  // namespace roofwalk::test
