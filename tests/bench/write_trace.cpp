// Writes synthetic traces: the sample, and the large ones that the benchmark reads.

#include <fstream>
#include <iostream>
#include <map>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "tests/bench/growth_inputs.h"
#include "tests/support/gzip.h"
#include "tests/support/rank_traces.h"
#include "tests/support/transformer.h"

namespace {

using namespace roofwalk;
using namespace roofwalk::test;

// Writes a trace piece by piece, so that its size is not limited by memory.
class TraceFile {
public:
    TraceFile(const std::string& path, const TraceBuilder& trace)
        : m_file(path, std::ios::binary), m_gzips(path.ends_with(".gz")) {
        m_file.exceptions(std::ios::failbit | std::ios::badbit);
        write(fmt::format("{{\n  \"synthetic\": true,\n  {},\n  \"traceEvents\": [\n",
                          trace.header()));
    }

    void addEventsOf(TraceBuilder& trace) {
        write((m_hasEvents ? ",\n" : "") + trace.takeEvents());
        m_hasEvents = true;
    }
    void finish() { write("\n  ]\n}\n"); }
    std::int64_t bytes() const { return m_bytes; }

private:
    void write(const std::string& text) {
        m_file << (m_gzips ? gzipped(text) : text) << std::flush;
        m_bytes += std::ssize(text);
    }

    std::ofstream m_file;
    bool m_gzips;
    bool m_hasEvents = false;
    std::int64_t m_bytes = 0;
};

void writeSteps(const std::filesystem::path& path, std::int64_t megabytes) {
    TraceBuilder trace;
    TraceFile file(path, trace);
    for (int step = 1; file.bytes() < megabytes * 1'000'000; ++step) {
        addTransformerStep(trace, step, 48);
        file.addEventsOf(trace);
    }
    file.finish();
}

// One distinct shape for every twenty kernels.
void writeShapes(const std::filesystem::path& path, std::int64_t kernels) {
    TraceBuilder trace;
    TraceFile file(path, trace);
    for (std::int64_t kernel = 1; kernel <= kernels; ++kernel) {
        const std::int64_t shape = kernel % std::max<std::int64_t>(kernels / 20, 1);
        const std::int64_t m = 64 + shape % 500 * 8, n = 256 + shape / 500 * 64;
        trace.op("aten::mm", {bf16({m, 1024}), bf16({1024, n})},
                 {{"nvjet_tst_128x128_64x6_2x1_v_bz_TNN", Nanos{4000 + m * n / 200 + kernel % 97},
                   fmt::format(R"("grid": [{}, {}, 1], "block": [384, 1, 1])", (m + 127) / 128,
                               (n + 127) / 128)}});
        if (kernel % 4096 == 0 || kernel == kernels) file.addEventsOf(trace);
    }
    file.finish();
}

// Steps of 48 layers, in which each op allocates a block that the step's end releases, and 19 that
// it releases itself. Without `hasEvents`, the same ops allocate nothing.
void writeAllocatingSteps(const std::filesystem::path& path, std::int64_t events, bool hasEvents) {
    constexpr std::int64_t kOps = 480, kBlocksOfOp = 20;
    TraceBuilder trace;
    TraceFile file(path, trace);
    for (int step = 0; step * kOps * kBlocksOfOp * 2 < events; ++step) {
        std::vector<TraceBuilder::Block> kept;
        const auto runOp = [&](std::int64_t op) {
            for (std::int64_t block = 1; hasEvents && block < kBlocksOfOp; ++block)
                trace.release(trace.allocate(block * 512 * (op % 7 + 1)));
            if (hasEvents) kept.push_back(trace.allocate((op % 10 + 1) << 20));
            trace.launch({"gemm", std::chrono::microseconds(20)});
        };
        trace.step(step, [&] {
            for (std::int64_t op = 0; op < kOps; ++op) {
                trace.module(fmt::format("Part{}_{}", op % 10, op / 10),
                             [&] { trace.opAround("aten::mm", {}, [&] { runOp(op); }); });
            }
            for (const TraceBuilder::Block block : kept) trace.release(block);
        });
        file.addEventsOf(trace);
    }
    file.finish();
}

// Ranks of about 17 MB that run the same steps, each ending in all-reduces that wait for the last
// rank.
void writeRanks(const std::filesystem::path& folder, std::int64_t count) {
    const auto ranks = static_cast<int>(count);
    constexpr std::int64_t kRankBytes = 17'000'000;
    constexpr int kBuckets = 20;
    std::filesystem::create_directories(folder);
    std::optional<int> steps;
    for (int rank = 0; rank < ranks; ++rank) {
        TraceBuilder trace = rankTrace(rank, ranks);
        TraceFile file(folder / fmt::format("rank{}.json", rank), trace);
        const Nanos duration = std::chrono::microseconds(rank == ranks - 1 ? 200 : 900);
        int step = 0;
        while (steps ? step < *steps : file.bytes() < kRankBytes) {
            addTransformerStep(trace, ++step, 12);
            for (int bucket = 0; bucket < kBuckets; ++bucket) addCollective(trace, duration, ranks);
            file.addEventsOf(trace);
        }
        steps = step;
        file.finish();
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(const std::filesystem::path&, std::int64_t)> writers{
        {"steps", writeSteps},
        {"shapes", writeShapes},
        {"ranks", writeRanks},
        {"stacks", writeManyStacks},
        {"graphs", writeManyGraphs},
        {"attention", writeAttentionBundle},
        {"nested", writeNestedModules},
        {"unmarked", writeUnmarkedSteps},
        {"twins", writeVariedTwins},
        {"repeats", writeRepeatingTwins},
        {"memory", [](const std::filesystem::path& path,
                      std::int64_t events) { writeAllocatingSteps(path, events, true); }},
        {"no-memory", [](const std::filesystem::path& path, std::int64_t events) {
             writeAllocatingSteps(path, events, false);
         }}};
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto size = arguments.size() == 3 ? parseInteger(arguments[1]) : std::nullopt;
    if (arguments.size() == 2 && arguments[0] == "sample") {
        std::ofstream(arguments[1], std::ios::binary) << gzipped(sampleTrace().json());
    } else if (size && writers.contains(arguments[0])) {
        writers.at(arguments[0])(arguments[2], *size);
    } else {
        std::cerr << "usage: write_trace sample FILE | steps MEGABYTES FILE | shapes KERNELS FILE\n"
                     "       | stacks|nested|unmarked|memory|no-memory COUNT FILE\n"
                     "       | ranks|graphs|twins|repeats|attention COUNT FOLDER\n";
        return 2;
    }
}
