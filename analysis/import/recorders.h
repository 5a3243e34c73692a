#pragma once

#include "analysis/trace/recorder.h"

// Each profiler's own options.
namespace roofwalk {

inline Recorder torchProfiler() {
    return {.key = "torch",
            .gpuWork = code("ProfilerActivity.CUDA"),
            .launches = code("ProfilerActivity.CPU"),
            .ops = code("ProfilerActivity.CPU"),
            .shapes = code("record_shapes=True"),
            .stacks = code("with_stack=True"),
            .memory = code("profile_memory=True"),
            .steps = prose("a `schedule` and `prof.step()`"),
            .lateStart = prose(
                "`roofwalk.record()`, or `schedule(wait=0, warmup=3, active=5)` and `prof.step()`"),
            .ranges = code("torch.profiler.record_function(\"name\")"),
            .synchronize = code("torch.cuda.synchronize()")};
}

inline Recorder nsightSystems() {
    return {.key = "nsight-systems",
            .gpuWork = code("--trace=cuda"),
            .launches = code("--trace=cuda"),
            .ops = code("--pytorch=autograd-nvtx"),
            .shapes = code("--pytorch=autograd-shapes-nvtx"),
            .steps = prose("an NVTX range named `ProfilerStep#N` around each step"),
            .graphKernels = code("--cuda-graph-trace=node"),
            .lateStart = prose("`--capture-range=cudaProfilerApi` and `cudaProfilerStart()`"),
            .ranges = prose("`--trace=cuda,nvtx` and NVTX ranges"),
            .synchronize = code("cudaDeviceSynchronize()"),
            .recordsAnyProgram = true};
}

inline Recorder rocprofv3() {
    return {.key = "rocprofv3",
            .gpuWork = code("--kernel-trace"),
            .launches = code("--runtime-trace"),
            .ops = prose("`--runtime-trace` under `emit_nvtx()`"),
            .shapes = prose("`--runtime-trace` under `emit_nvtx(record_shapes=True)`"),
            .steps = prose(
                "`--runtime-trace` and a ROCTx range named `ProfilerStep#N` around each step"),
            .lateStart = prose("a delay in `--collection-period`"),
            .ranges = prose("`--runtime-trace` and ROCTx ranges"),
            .synchronize = code("hipDeviceSynchronize()"),
            .recordsAnyProgram = true};
}

// Bundles that name no profiler, or one that we do not know, are taken to be PyTorch's.
inline Recorder recorderWithKey(std::string_view key) {
    for (const Recorder& recorder : {nsightSystems(), rocprofv3()}) {
        if (recorder.key == key) return recorder;
    }
    return torchProfiler();
}

}  // namespace roofwalk
