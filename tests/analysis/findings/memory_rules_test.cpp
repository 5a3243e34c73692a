#include <utility>

#include "analysis/findings/memory_cover.h"
#include "tests/support/catch.h"
#include "tests/support/memory_runs.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

using MemoryBlock = TraceBuilder::Block;

constexpr Bytes kGigabyte = 1000 * kMegabyte;

MemoryBlock allocateIn(TraceBuilder& trace, const char* op, Bytes bytes,
                       const std::vector<Arg>& inputs = {}) {
    return trace.allocatingOp(op, inputs, bytes, {"kernel_of_op", 1ms});
}

// Each step allocates this much in `op`, and keeps it.
TraceBuilder keepingRun(const std::vector<Bytes>& kept, const char* op = "aten::mul") {
    TraceBuilder trace;
    int number = 0;
    for (const Bytes bytes : kept) {
        trace.step(++number, [&] {
            trace.release(allocateIn(trace, "aten::mm", 500 * kMegabyte));
            trace.frame("train.py(9): step", [&] { allocateIn(trace, op, bytes); });
            trace.synchronize();
        });
    }
    return trace;
}

// The forward pass allocates `activations`, which go in the backward pass or else after it.
TraceBuilder trainingRun(Bytes weights, Bytes activations, bool areSaved = true) {
    TraceBuilder trace;
    trace.setMemory(weights, weights);
    MemoryBlock block;
    trace.forwardOp("aten::linear", 1, [&] { block = allocateIn(trace, "aten::mm", activations); });
    trace.backwardNode("MmBackward0", 1, [&] {
        trace.op("aten::mm", {}, {{"gemm", 1ms}});
        if (areSaved) trace.release(block);
    });
    if (!areSaved) trace.release(block);
    return trace;
}

TraceBuilder lossRun(std::int64_t classes, Bytes weights) {
    TraceBuilder trace;
    trace.setMemory(weights, weights);
    const std::int64_t rows = 100'000'000 / classes;
    const MemoryBlock logits =
        allocateIn(trace, "aten::mm", 200 * kMegabyte, {bf16({rows, 64}), bf16({64, classes})});
    const MemoryBlock upcast = allocateIn(trace, "aten::copy_", 400 * kMegabyte,
                                          {fp32({rows, classes}), bf16({rows, classes})});
    const MemoryBlock logs = allocateIn(trace, "aten::_log_softmax", 400 * kMegabyte,
                                        {fp32({rows, classes}), scalar("1")});
    allocateIn(trace, "aten::nll_loss_forward", kMegabyte, {fp32({rows, classes}), int64({rows})});
    for (const MemoryBlock block : {logits, upcast, logs}) trace.release(block);
    return trace;
}

TraceBuilder failingRun(Bytes allocated, Bytes reserved, Bytes asked) {
    TraceBuilder trace;
    trace.setMemory(allocated - kGigabyte, reserved);
    allocateIn(trace, "aten::mm", kGigabyte);
    trace.frame("model.py(3): forward",
                [&] { trace.opAround("aten::cat", {}, [&] { trace.failToAllocate(asked); }); });
    return trace;
}

}  // namespace

TEST_CASE("memory that every warm step adds to is found, with who keeps it", "[findings][memory]") {
    const TraceBuilder trace = keepingRun(std::vector<Bytes>(5, 40 * kMegabyte));
    const Finding finding = findingOf(trace, "memory-growth").value();
    CHECK(finding.title.plain() == "Memory on GPU 0 grows by 40.0 MB a step");
    CHECK_CONTAINS(wordsOf(finding), "train.py:9");
    CHECK_FALSE(finding.onlyInforms);
    CHECK_CONTAINS(findingsOf(breakDown(trace.profile())).headline.text(),
                   "grows by 40.0 MB a step");
}

TEST_CASE("memory that settles, grows by crumbs or has too few steps is no leak",
          "[findings][memory]") {
    CHECK_FALSE(
        findingOf(keepingRun({kGigabyte, kGigabyte, kGigabyte, 512, 512}), "memory-growth"));
    CHECK_FALSE(findingOf(keepingRun(std::vector<Bytes>(6, 512)), "memory-growth"));
    CHECK_FALSE(findingOf(keepingRun(std::vector<Bytes>(3, kGigabyte)), "memory-growth"));
}

TEST_CASE("a leak on every second step is found too", "[findings][memory]") {
    constexpr Bytes kKept = 40 * kMegabyte;
    CHECK(findingOf(keepingRun({0, kKept, 0, kKept, 0, kKept, 0}), "memory-growth")
              .value()
              .memory->bytes == kKept / 2);
    CHECK_FALSE(findingOf(keepingRun({0, kKept, kKept, kKept, 0, 0, 0}), "memory-growth"));
}

TEST_CASE("a cache that is joined onto is meant to grow, but kept joins are a leak",
          "[findings][memory]") {
    TraceBuilder trace;
    std::optional<MemoryBlock> cache;
    for (int step = 1; step <= 5; ++step) {
        trace.step(step, [&] {
            const MemoryBlock longer =
                allocateIn(trace, "aten::cat", 4 * kMegabyte * step, {bf16({step, 64})});
            if (const auto old = std::exchange(cache, longer)) trace.release(*old);
            trace.synchronize();
        });
    }
    CHECK(findingOf(trace, "memory-growth").value().onlyInforms);
    CHECK_FALSE(
        findingOf(keepingRun(std::vector<Bytes>(5, 4 * kMegabyte), "aten::cat"), "memory-growth")
            .value()
            .onlyInforms);
}

TEST_CASE("room and reserve are judged by the whole run, whatever the window",
          "[findings][memory]") {
    TraceBuilder trace;
    trace.step(1, [&] { trace.release(allocateIn(trace, "aten::mm", 70 * kGigabyte)); });
    trace.wait(1us);
    trace.step(2, [&] { allocateIn(trace, "aten::mm", kGigabyte); });
    const Breakdown second = breakDown(trace.profile(), {{.steps = StepRange{2, 2}}});
    CHECK(second.memory.main()->peak.allocated == kGigabyte);
    CHECK_CONTAINS(roomForBatch(second).plain(), "peaks at 70.0 GB");
    CHECK(std::ranges::count(findingsOf(second).ranked, ruleNamed("unused-reserve"),
                             &Finding::rule) == 0);
}

TEST_CASE("a convolution survives a failure only if it runs afterwards", "[findings][memory]") {
    const bool goesOn = GENERATE(true, false);
    TraceBuilder trace;
    trace.opAround("aten::cudnn_convolution", {}, [&] {
        trace.launch({"conv", 1ms});
        trace.failToAllocate(kGigabyte);
        if (goesOn) trace.launch({"conv", 1ms});
    });
    CHECK(findingOf(trace, "out-of-memory").value().onlyInforms == goesOn);
}

TEST_CASE("saved activations are found when they dominate the peak", "[findings][memory]") {
    const Finding tight =
        findingOf(trainingRun(20 * kGigabyte, 50 * kGigabyte), "saved-activations").value();
    CHECK_CONTAINS(tight.title.plain(), "50.0 GB, 71% of the 70.0 GB peak");
    CHECK_FALSE(tight.onlyInforms);
    const Finding roomy =
        findingOf(trainingRun(2 * kGigabyte, 5 * kGigabyte), "saved-activations").value();
    CHECK(roomy.onlyInforms);
    CHECK_CONTAINS(roomy.pathA.plain(), "has room");

    CHECK_FALSE(findingOf(trainingRun(2 * kMegabyte, 5 * kMegabyte), "saved-activations"));
    CHECK_FALSE(findingOf(trainingRun(6 * kGigabyte, 5 * kGigabyte), "saved-activations"));
    CHECK_FALSE(findingOf(trainingRun(2 * kGigabyte, 5 * kGigabyte, false), "saved-activations"));
}

TEST_CASE("reserved memory far above the peak is found, unless a graph may use it",
          "[findings][memory]") {
    const auto reserving = [](Bytes reserved, bool replays = false) {
        TraceBuilder trace;
        trace.setMemory(kGigabyte, reserved);
        allocateIn(trace, "aten::mm", kGigabyte);
        if (replays) trace.graphLaunch({{"gemm", 1ms}});
        return findingOf(trace, "unused-reserve");
    };
    CHECK(reserving(9 * kGigabyte).value().memory->bytes == 7 * kGigabyte);
    CHECK_CONTAINS(reserving(9 * kGigabyte).value().pathA.plain(), "before recording");
    CHECK_FALSE(reserving(3900 * kMegabyte));
    CHECK_FALSE(reserving(9 * kGigabyte, true));
}

TEST_CASE("a failed allocation says who asked, what was alive, and what would help",
          "[findings][memory]") {
    const auto failure = [](Bytes allocated, Bytes reserved, Bytes asked) {
        return findingOf(failingRun(allocated * kGigabyte, reserved * kGigabyte, asked * kGigabyte),
                         "out-of-memory")
            .value();
    };
    const Finding full = failure(80, 81, 6);
    CHECK(full.title.plain() == "An allocation of 6.00 GB failed on GPU 0");
    CHECK_CONTAINS(wordsOf(full), "aten::cat in model.py:3");
    CHECK_CONTAINS(wordsOf(full), "Allocated by aten::mm; Bytes 1.00 GB");
    CHECK_CONTAINS(full.pathA.plain(), "smaller batch");
    CHECK_CONTAINS(failure(60, 81, 6).pathA.plain(), "expandable_segments");
    CHECK_CONTAINS(failure(83, 84, 1).pathA.plain(), "smaller batch");
    CHECK_CONTAINS(failure(10, 11, 6).pathA.plain(), "another process");
    CHECK_CONTAINS(failure(10, 11, 200).pathA.plain(), "larger than the GPU");

    CHECK_FALSE(findingOf(trainingRun(20 * kGigabyte, 60 * kGigabyte), "out-of-memory"));
    CHECK(breakDown(failingRun(2 * kGigabyte, 2 * kGigabyte, kGigabyte).profile())
              .memory.main()
              ->peak.allocated == 2 * kGigabyte);
}

TEST_CASE("a loss over a large vocabulary says how much of the peak its logits are",
          "[findings][memory]") {
    const Finding finding = findingOf(lossRun(50'000, kGigabyte), "unfused-loss").value();
    CHECK(finding.memory->bytes == kGigabyte);  // 10^8 logits, of 2, 4 and 4 bytes
    CHECK(finding.memory->peakAfter == kGigabyte + kMegabyte);
    CHECK_FALSE(findingOf(lossRun(50'000, 9 * kGigabyte), "unfused-loss"));
    CHECK_FALSE(findingOf(lossRun(1000, kGigabyte), "unfused-loss"));
}

TEST_CASE("cross-entropy has its classes in the second axis", "[findings][memory]") {
    TraceBuilder trace;
    trace.opAround("aten::cross_entropy_loss", {}, [&] {
        allocateIn(trace, "aten::_log_softmax", 400 * kMegabyte,
                   {fp32({4, 50'000, 500}), scalar("1")});
        allocateIn(trace, "aten::nll_loss2d_forward", 512);
    });
    CHECK(findingOf(trace, "unfused-loss").value().memory->bytes == 400 * kMegabyte);
}

TEST_CASE("unfused attention says what the peak would be without its scores",
          "[findings][memory]") {
    const auto attention = [](Bytes later) {
        TraceBuilder trace;
        trace.setMemory(100 * kMegabyte, kGigabyte);
        const Dims heads{100, 1000, 64}, scores{100, 1000, 1000};
        const MemoryBlock raw =
            allocateIn(trace, "aten::bmm", 200 * kMegabyte, {bf16(heads), bf16({100, 64, 1000})});
        const MemoryBlock weights = allocateIn(trace, "aten::_softmax", 200 * kMegabyte,
                                               {bf16(scores), scalar("-1"), scalar("False")});
        allocateIn(trace, "aten::bmm", 12'800'000, {bf16(scores), bf16(heads)});
        trace.release(raw);
        trace.release(weights);
        allocateIn(trace, "aten::gelu", later);
        return findingOf(trace, "unfused-attention").value();
    };
    const Finding finding = attention(512);
    CHECK(finding.memory->bytes == 400 * kMegabyte);
    CHECK(finding.memory->peakAfter == 112'800'512);  // the result stays
    CHECK_CONTAINS(wordsOf(finding), "Attention scores hold 400 MB, 78% of the 513 MB peak");
    CHECK(attention(300 * kMegabyte).memory->peakAfter == 412'800'000);
    CHECK_FALSE(attention(600 * kMegabyte).memory);  // the peak is not in attention
}

TEST_CASE("advice to raise the batch says whether there is room", "[findings][memory]") {
    const auto room = [](Bytes weights, Bytes activations) {
        return roomForBatch(
                   breakDown(trainingRun(weights * kGigabyte, activations * kGigabyte).profile()))
            .plain();
    };
    CHECK_CONTAINS(room(10, 20), "There is room for twice the batch");
    CHECK_CONTAINS(room(50, 10), "may fit");
    CHECK_CONTAINS(room(50, 10), "up to 70.0 GB");
    CHECK_CONTAINS(room(20, 40), "unlikely to fit");

    TraceBuilder unrecorded;
    unrecorded.op("aten::mm", {}, {{"gemm", 1ms}});
    CHECK_CONTAINS(roomForBatch(breakDown(unrecorded.profile())).plain(), "profile_memory=True");
}

}  // namespace roofwalk::test
