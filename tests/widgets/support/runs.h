#pragma once

#include "tests/support/trace_builder.h"

// Synthetic traces for the window's tests.
namespace roofwalk::test {

// Two steps of a small transformer on an H100. Each step takes 10 ms of GPU time:
//   aten::mm        2 × 1 ms    GEMM, called from two modules
//   aten::bmm       2 × 1 ms    GEMM, before and after the softmax
//   aten::_softmax  1 × 5 ms    Reduce
//   aten::copy_     1 × 1 ms    Elementwise, with no FLOPs
TraceBuilder transformerRun();

// Six steps, in each of which the GPU waits 30 ms for load.py:7 and then runs a 10 ms GEMM.
// Step 1 first compiles for 200 ms, and step 5 loads for 90 ms. The annotation "<b>pair</b> & co"
// holds steps 1 and 2, 3 and 4, and 5 and 6.
TraceBuilder coldStartRun();

// Six like steps. The host spends `loading` in load.py:7, launches a 10 ms GEMM and a 2 ms add on
// another stream, and waits for both. Neither has shapes.
TraceBuilder steadyRun(Nanos loading = std::chrono::milliseconds(30));

// Four steps. Each spends 2 ms in load.py:7, and then runs Block_0, Block_1 and Block_2 in the
// annotation "forward". A block is a 1 ms GEMM and a 100 µs add, but Block_1's GEMM takes 2 ms, and
// 5 ms in step 3. Then the annotation "loss" launches a 300 µs sum.
TraceBuilder layeredRun();

TraceBuilder cpuOnlyRun();
TraceBuilder gpuOnlyRun();
TraceBuilder shapelessRun();
TraceBuilder unknownGpuRun();
TraceBuilder twoDeviceRun();    // 3 ms on device 0 and 1 ms on device 1
TraceBuilder starvedRun();      // the GPU waits 50 ms a step for load.py:7
TraceBuilder wrappedRun();      // main calls retry, which calls work, which runs two ops
TraceBuilder markupNamedRun();  // names that would be tags, if taken for HTML

}  // namespace roofwalk::test
