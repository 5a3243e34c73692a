#include "tests/widgets/support/runs.h"

namespace roofwalk::test {
namespace {

using namespace std::chrono_literals;

void addMatmul(TraceBuilder& trace, Nanos time = 1ms) {
    trace.op("aten::mm", {bf16({8192, 4096}), bf16({4096, 8192})},
             {{"sm90_xmma_gemm_bf16bf16", time}});
}

void addAttentionBlock(TraceBuilder& trace) {
    trace.op("aten::bmm", {bf16({48, 4096, 64}), bf16({48, 64, 4096})},
             {{"sm90_xmma_gemm_bf16bf16", 1ms}});
    trace.op("aten::_softmax", {bf16({48, 4096, 4096}), scalar("-1"), scalar("False")},
             {{"void at::native::cunn_SoftMaxForward<8, float>(float*, int)", 5ms,
               R"("grid": [196608, 1, 1], "block": [1024, 1, 1])"}});
    trace.op("aten::bmm", {bf16({48, 4096, 4096}), bf16({48, 4096, 64})},
             {{"sm90_xmma_gemm_bf16bf16", 1ms}});
}

void addLayer(TraceBuilder& trace) {
    trace.module("SelfAttention_0", [&] {
        trace.frame("model.py(20): attend", [&] {
            addMatmul(trace);
            trace.frame("torch/nn/functional.py(9): helper", [&] { addAttentionBlock(trace); });
        });
    });
    trace.module("Mlp_0", [&] {
        trace.frame("model.py(40): mix", [&] {
            addMatmul(trace);
            trace.op("aten::copy_", {bf16({32768, 16384}), bf16({32768, 16384}), scalar("False")},
                     {{"elementwise_kernel", 1ms}});
        });
    });
}

}  // namespace

TraceBuilder transformerRun() {
    TraceBuilder trace;
    for (const int step : {1, 2}) {
        trace.step(step, [&] {
            trace.frame("train.py(5): main",
                        [&] { trace.module("Net_0", [&] { addLayer(trace); }); });
        });
    }
    return trace;
}

TraceBuilder coldStartRun() {
    TraceBuilder trace;
    const auto addStep = [&](int number) {
        trace.step(number, [&] {
            if (number == 1)
                trace.frame("torch/_dynamo/convert_frame.py(1): _compile",
                            [&] { trace.wait(200ms); });
            trace.frame("load.py(7): resize", [&] { trace.wait(number == 5 ? 90ms : 30ms); });
            addMatmul(trace, 10ms);
            trace.synchronize();
        });
    };
    for (const int first : {1, 3, 5}) {
        trace.annotation("<b>pair</b> & co", [&] {
            addStep(first);
            addStep(first + 1);
        });
    }
    return trace;
}

TraceBuilder steadyRun(Nanos loading) {
    TraceBuilder trace;
    for (int number = 1; number <= 6; ++number) {
        trace.step(number, [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(loading); });
            trace.op("aten::mm", {}, {{"sm90_xmma_gemm_bf16bf16", 10ms}});
            trace.op("aten::add", {},
                     {{.name = "elementwise_kernel", .duration = 2ms, .stream = 8}});
            trace.synchronize("cudaDeviceSynchronize");
        });
    }
    return trace;
}

TraceBuilder layeredRun() {
    TraceBuilder trace;
    const auto block = [&](const char* name, Nanos gemm) {
        trace.module(name, [&] {
            trace.op("aten::mm", {bf16({64, 64}), bf16({64, 64})}, {{"gemm", gemm}});
            trace.op("aten::add", {bf16({64}), bf16({64})}, {{"add_kernel", 100us}});
        });
    };
    for (const int step : {1, 2, 3, 4}) {
        trace.step(step, [&] {
            trace.frame("load.py(7): read", [&] { trace.wait(2ms); });
            trace.annotation("forward", [&] {
                block("Block_0", 1ms);
                block("Block_1", step == 3 ? 5ms : 2ms);
                block("Block_2", 1ms);
            });
            trace.annotation("loss", [&] {
                trace.op("aten::sum", {bf16({64})}, {{"sum", 300us}});
            });
            trace.synchronize();
        });
    }
    return trace;
}

TraceBuilder cpuOnlyRun() {
    TraceBuilder trace;
    trace.opAround("aten::mm", {fp32({64, 64}), fp32({64, 64})}, [&] { trace.wait(3ms); });
    trace.opAround("aten::relu", {fp32({64, 64})}, [&] { trace.wait(1ms); });
    return trace;
}

TraceBuilder gpuOnlyRun() {
    TraceBuilder trace;
    trace.unlaunched({"sm90_xmma_gemm_bf16bf16", 1ms});
    return trace;
}

TraceBuilder shapelessRun() {
    TraceBuilder trace;
    trace.op("aten::mm", {}, {{"sm90_xmma_gemm_bf16bf16", 1ms}});
    return trace;
}

TraceBuilder unknownGpuRun() {
    TraceBuilder trace;
    trace.setHeader(R"("deviceProperties": [{"id": 0, "name": "Acme 9000"}])");
    addMatmul(trace);
    return trace;
}

TraceBuilder twoDeviceRun() {
    TraceBuilder trace;
    addMatmul(trace, 3ms);
    trace.useDevice(1);
    addMatmul(trace);
    return trace;
}

TraceBuilder starvedRun() {
    TraceBuilder trace;
    for (int step = 0; step < 3; ++step) {
        trace.frame("train.py(5): main", [&] {
            trace.frame("load.py(7): resize", [&] { trace.wait(50ms); });
            addMatmul(trace);
        });
    }
    return trace;
}

TraceBuilder wrappedRun() {
    TraceBuilder trace;
    trace.frame("job.py(1): main", [&] {
        trace.frame("job.py(2): retry", [&] {
            trace.frame("job.py(3): work", [&] {
                trace.frame("<built-in function sleep>", [&] { trace.wait(1ms); });
                addMatmul(trace);
                trace.op("aten::relu", {}, {{"elementwise_kernel", 1ms}});
            });
        });
    });
    return trace;
}

TraceBuilder markupNamedRun() {
    TraceBuilder trace;
    trace.frame("a.py(1): <module>", [&] {
        trace.op("=<b>op</b> & co", {bf16({8})}, {{"<img src=x>kernel", 1ms}});
    });
    return trace;
}

}  // namespace roofwalk::test
