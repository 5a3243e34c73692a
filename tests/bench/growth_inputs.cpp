#include "tests/bench/growth_inputs.h"

#include <fstream>
#include <functional>
#include <random>

#include <fmt/format.h>

#include "analysis/base/hash.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

using namespace std::chrono_literals;

constexpr const char* kMatmulKernel = "nvjet_tst_128x128_64x6_2x1_v_bz_TNN";

void writeText(const std::filesystem::path& path, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
    std::ofstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << text << std::flush;
}

// Far under its roof, so that a finding covers it and asks for its call sites.
void addSlowMatmul(TraceBuilder& trace) {
    trace.op("aten::mm", {bf16({2048, 1024}), bf16({1024, 1024})}, {{kMatmulKernel, 50us}});
}

// `kernelAt` numbers the kernel at each place; a share of places, `insertions`, get one more.
void writeTwins(const std::filesystem::path& folder, std::int64_t count, double insertions,
                const std::function<std::int64_t(std::int64_t)>& kernelAt) {
    const auto workOf = [](std::int64_t kernel) {
        return Work{fmt::format("kernel_{}", kernel % 3), 5us,
                    fmt::format(R"("grid": [{}, 1, 1], "block": [128, 1, 1])", 1 + kernel / 6)};
    };
    TraceBuilder twin;
    const auto addOp = [&](std::int64_t kernel) {
        twin.op("aten::relu", {bf16({kernel + 1, 256})}, {workOf(kernel)});
    };
    std::vector<Work> graph;
    std::mt19937 random(1);
    std::bernoulli_distribution inserts(insertions);
    for (std::int64_t place = 0; place < count; ++place) {
        const std::int64_t kernel = kernelAt(place);
        addOp(kernel);
        graph.push_back(workOf(kernel));
        if (inserts(random)) addOp(kernelAt(place + 5));
        if (inserts(random)) graph.push_back(workOf(kernelAt(place + 5)));
    }
    TraceBuilder replay;
    replay.graphLaunch(graph);
    writeText(folder / "twin.json", twin.json());
    writeText(folder / "replay.json", replay.json());
}

}  // namespace

void writeManyStacks(const std::filesystem::path& file, std::int64_t count) {
    TraceBuilder trace;
    trace.frame("train.py(1): main", [&] {
        for (std::int64_t line = 1; line <= count; ++line) {
            trace.frame(fmt::format("model.py({}): layer", line), [&] {
                trace.frame("layers.py(7): project", [&] { addSlowMatmul(trace); });
            });
        }
    });
    writeText(file, trace.json());
}

void writeAttentionBundle(const std::filesystem::path& folder, std::int64_t count) {
    std::string csv = "name,Input Dims,Input type,operation_count,Kernel Time (µs)_sum\n";
    const auto addRow = [&](std::string_view op, const std::string& a, const std::string& b) {
        csv += fmt::format("aten::{},\"(({}), ({}))\",\"('c10::BFloat16', '{}')\",1,50.5\n", op, a,
                           b, b.empty() ? "Scalar" : "c10::BFloat16");
    };
    for (std::int64_t length = 128; length < 128 + count; ++length) {
        const std::string scores = fmt::format("8, {0}, {0}", length);
        const std::string values = fmt::format("8, {}, 64", length);
        addRow("bmm", values, fmt::format("8, 64, {}", length));
        addRow("_softmax", scores, "");
        addRow("bmm", scores, values);
    }
    writeText(folder / "category_data/other_ops.csv", csv);
}

void writeManyGraphs(const std::filesystem::path& folder, std::int64_t count) {
    constexpr int kLayers = 4;
    TraceBuilder capture;
    TraceBuilder replay;
    const auto launch = [&] { capture.runtimeCall("cudaLaunchKernel", 2us); };
    for (std::int64_t graph = 0; graph < count; ++graph) {
        std::vector<Work> kernels;
        capture.runtimeCall("cudaStreamBeginCapture", 2us);
        for (int layer = 1; layer <= kLayers; ++layer) {
            const std::string fused =
                fmt::format("triton_poi_fused_relu_{}", layer == kLayers ? graph + 1 : 0);
            capture.module(fmt::format("Mlp_{}", layer), [&] {
                capture.opAround("aten::mm", {bf16({graph + 1, 256}), bf16({256, 256})}, launch);
                capture.opAround(fused, {bf16({graph + 1, 256})}, launch);
            });
            kernels.insert(kernels.end(), {{kMatmulKernel, 10us}, {fused, 3us}});
        }
        capture.runtimeCall("cudaStreamEndCapture", 2us);
        replay.graphLaunch(kernels);
    }
    writeText(folder / "capture.json", capture.json());
    writeText(folder / "replay.json", replay.json());
}

void writeVariedTwins(const std::filesystem::path& folder, std::int64_t count) {
    writeTwins(folder, count, 0, [](std::int64_t place) {
        return static_cast<std::int64_t>(mixHash(static_cast<std::uint64_t>(place), 1) % 600);
    });
}

void writeRepeatingTwins(const std::filesystem::path& folder, std::int64_t count) {
    writeTwins(folder, count, 0.02, [](std::int64_t place) { return place % 11; });
}

void writeNestedModules(const std::filesystem::path& file, std::int64_t count) {
    TraceBuilder trace;
    trace.nestedModules("Block", count, [&] { addSlowMatmul(trace); });
    writeText(file, trace.json());
}

void writeUnmarkedSteps(const std::filesystem::path& file, std::int64_t count) {
    TraceBuilder trace;
    for (int step = 0; step < 3; ++step) {
        for (std::int64_t launch = 1; launch < count; ++launch) trace.launch({kMatmulKernel, 5us});
        trace.launch({"softmax_warp", 5us});
    }
    writeText(file, trace.json());
}

}  // namespace roofwalk::test
