#include "tests/support/memory_runs.h"

namespace roofwalk::test {
namespace {

void addAllocatingForward(TraceBuilder& trace, Bytes hidden) {
    const auto run = [&](const char* frame, const char* op, Bytes bytes) {
        TraceBuilder::Block block;
        trace.frame(frame, [&] {
            block =
                trace.allocatingOp(op, {}, bytes, {"kernel_of_op", std::chrono::milliseconds(1)});
            trace.synchronize();
        });
        return block;
    };
    TraceBuilder::Block first, second;
    trace.module("Linear_0", [&] { first = run("model.py(10): forward", "aten::mm", hidden); });
    trace.module("ReLU_0",
                 [&] { second = run("model.py(20): forward", "aten::relu", 200 * kMegabyte); });
    trace.release(first);
    const TraceBuilder::Block sum = run("model.py(30): forward", "aten::sum", kMegabyte);
    trace.release(second);
    trace.release(sum);
}

}  // namespace

TraceBuilder allocatingRun(Bytes hidden) {
    TraceBuilder trace;
    trace.setMemory(100 * kMegabyte, 1000 * kMegabyte);
    for (const int step : {1, 2})
        trace.step(step,
                   [&] { trace.module("Net_0", [&] { addAllocatingForward(trace, hidden); }); });
    return trace;
}

}  // namespace roofwalk::test
