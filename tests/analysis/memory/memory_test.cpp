#include <numeric>
#include <random>

#include <fmt/format.h>

#include "analysis/layout/memory_stack.h"
#include "analysis/memory/memory_text.h"
#include "tests/support/catch.h"
#include "tests/support/memory_runs.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

std::vector<std::string> holderLines(const Profile& profile, const MemoryMoment& moment) {
    std::vector<std::string> lines;
    for (const Holder& holder : moment.holders)
        lines.push_back(fmt::format(
            "{}: {}", originText(profile, mainOrigin(profile, holder)).plain(), holder.bytes));
    return lines;
}

// A trace with one kernel and these events, each of which is its arguments, a microsecond apart.
Breakdown withMemoryEvents(const std::vector<std::string>& events) {
    TraceBuilder trace;
    trace.op("aten::mm", {}, {{"gemm", 1ms}});
    for (std::size_t row = 0; row < events.size(); ++row) {
        trace.raw(fmt::format(
            R"({{"ph": "i", "name": "[memory]", "pid": 4242, "tid": 1, "ts": {}, "args": {{{}}}}})",
            1'000'100 + row, events[row]));
    }
    return breakDown(trace.profile());
}

std::string onGpu(Bytes bytes, int address, Bytes total, int type = 1) {
    return fmt::format(
        R"("Device Type": {}, "Device Id": 0, "Bytes": {}, "Addr": {}, "Total Allocated": {})",
        type, bytes, address, total);
}

std::vector<std::string> memoryWarningKinds(const Breakdown& run) {
    return warningKinds(memoryWarnings(*run.profile, run.memory));
}

// Random allocations and releases on two threads, of which some release blocks from before
// recording. The file has one thread's events first, as a real one has.
struct RandomHeap {
    struct State {
        Bytes earlier = 0;
        Bytes inBlocks = 0;
    };

    explicit RandomHeap(unsigned seed) : random(seed) {
        for (int address = 0; address < 40; ++address) {
            live[address] = {size(), true};
            now.earlier += live[address].first;
        }
        for (int event = 0; event < 700; ++event) addEvent(event);
        trace.op("aten::mm", {}, {{"gemm", 1ms}});
        for (const std::vector<std::string>& ofThread : events) {
            for (const std::string& event : ofThread) trace.raw(event);
        }
    }

    Bytes size() { return static_cast<Bytes>(512 * (1 + random() % 9)) << (random() % 3 * 10); }

    void addEvent(int number) {
        const int address = static_cast<int>(random() % 60);
        Bytes change = 0;
        if (const auto node = live.extract(address)) {
            change = -node.mapped().first;
            (node.mapped().second ? now.earlier : now.inBlocks) += change;
        } else {
            live[address] = {change = size(), false};
            now.inBlocks += change;
        }
        states.push_back(now);
        const std::size_t thread = random() % 2;
        events[thread].push_back(fmt::format(
            R"({{"ph": "i", "name": "[memory]", "pid": 4242, "tid": {}, "ts": {}, "args": {{{}}}}})",
            thread + 1, 1'000'000 + number, onGpu(change, address, now.earlier + now.inBlocks)));
    }

    std::mt19937 random;
    std::map<int, std::pair<Bytes, bool>> live;  // by address: the size, and whether it came before
    State now;
    std::vector<State> states;  // after each event
    std::array<std::vector<std::string>, 2> events;
    TraceBuilder trace;
};

}  // namespace

TEST_CASE("the peak is the first highest total, and its blocks go to the ops that asked",
          "[memory]") {
    const Breakdown run = breakDown(allocatingRun().profile());
    const PoolUse& use = *run.memory.main();
    CHECK(use.peak.allocated == 600 * kMegabyte);  // 100 + 300 + 200
    CHECK(use.peak.earlier == 100 * kMegabyte);
    CHECK(use.peakReserved == 1000 * kMegabyte);
    CHECK(use.capacity > 80'000 * kMegabyte);
    CHECK_CONTAINS(whenText(*run.profile, use.peak.point), "in step 1");
    CHECK(holderLines(*run.profile, use.peak) ==
          std::vector<std::string>{"aten::mm in Linear, model.py:10: 300000000",
                                   "aten::relu in ReLU, model.py:20: 200000000"});
    CHECK(memoryWarningKinds(run).empty());
    CHECK(run.profile->trace.ignored.empty());
}

TEST_CASE("an op group has the bytes that were allocated for its kernels", "[memory]") {
    const Breakdown run = breakDown(allocatingRun().profile());
    const auto memoryOf = [&](const char* op) {
        return *run.memory.sumOf(groupNamed(run, op).paths);
    };
    CHECK(memoryOf("aten::mm").allocated == 600 * kMegabyte);  // in two steps
    CHECK(memoryOf("aten::mm").atPeak == 300 * kMegabyte);
    CHECK(memoryOf("aten::sum").allocated == 2 * kMegabyte);
    CHECK(memoryOf("aten::sum").atPeak == 0);
}

TEST_CASE("a window has its own peak, and filters choose only who is listed", "[memory]") {
    TraceBuilder trace = allocatingRun();
    trace.step(3, [&] { trace.allocatingOp("aten::cat", {}, 50 * kMegabyte, {"cat", 1ms}); });
    const auto profile = trace.profile();
    CHECK(breakDown(profile, {{.steps = StepRange{3, 3}}}).memory.main()->peak.allocated ==
          150 * kMegabyte);

    const Breakdown inside = breakDown(profile, {.filters = {{FilterKind::Inside, "ReLU"}}});
    const MemoryMoment& peak = inside.memory.main()->peak;
    CHECK(peak.allocated == 600 * kMegabyte);
    CHECK(peak.earlier == 100 * kMegabyte);
    CHECK(holderLines(*profile, peak) ==
          std::vector<std::string>{"aten::relu in ReLU, model.py:20: 200000000"});
}

TEST_CASE("a block of the backward pass has the call site of its forward op", "[memory]") {
    TraceBuilder trace;
    trace.module("Head_0", [&] {
        trace.frame("model.py(7): forward", [&] { trace.forwardOp("aten::linear", 5, [] {}); });
    });
    trace.useThread(2);
    trace.backwardNode("AddmmBackward0", 5, [&] {
        trace.allocatingOp("aten::mm", {}, 4096, {"gemm", 1ms});
    });
    const Breakdown run = breakDown(trace.profile());
    const MemoryMoment& peak = run.memory.main()->peak;
    CHECK(holderLines(*run.profile, peak) ==
          std::vector<std::string>{"aten::mm in Head, model.py:7: 4096"});
    CHECK(mainOrigin(*run.profile, peak.holders.front()).phase == Phase::Backward);
}

TEST_CASE("an allocator that no other op encloses stands for itself", "[memory]") {
    TraceBuilder trace;
    trace.opAround("aten::empty_like", {}, [&] {
        trace.opAround("aten::empty_strided", {}, [&] { trace.allocate(2048); });
    });
    trace.wait(1us);
    trace.allocate(512);
    trace.op("aten::mm", {}, {{"gemm", 1ms}});
    const Breakdown run = breakDown(trace.profile());
    CHECK(holderLines(*run.profile, run.memory.main()->peak) ==
          std::vector<std::string>{"aten::empty_like: 2048", "code outside any op: 512"});
    CHECK(run.memory.sumOf(groupNamed(run, "aten::mm").paths)->allocated == 0);
}

TEST_CASE("each GPU has its own curve, whatever its device type, and the host is apart",
          "[memory]") {
    const Breakdown run = withMemoryEvents({
        R"("Device Type": 0, "Device Id": -1, "Bytes": 900000, "Addr": 1, "Total Allocated": 900000)",
        R"("Device Type": 6, "Device Id": 3, "Bytes": 512, "Addr": 1, "Total Allocated": 4096)",
        onGpu(512, 1, 1024, 6),
    });
    std::vector<std::string> peaks;
    for (const PoolUse& use : run.memory.pools)
        peaks.push_back(fmt::format("{} {}", poolName(*run.profile, use.pool), use.peak.allocated));
    CHECK(peaks == std::vector<std::string>{"GPU 0 1024", "GPU 3 4096", "Host 900000"});
    CHECK(run.memory.main()->peak.allocated == 4096);
}

TEST_CASE("releasing a block from before recording lowers that band, with a warning", "[memory]") {
    const Breakdown run = withMemoryEvents({onGpu(-1000, 1, 4000), onGpu(3000, 2, 7000)});
    CHECK(run.memory.main()->peak.earlier == 4000);
    CHECK(memoryWarningKinds(run) == std::vector<std::string>{"earlier-blocks-released"});
}

TEST_CASE("lost events leave the recorded totals, and no block that cannot have been alive",
          "[memory]") {
    // The release of the first block is lost, and its address is used again.
    const Breakdown run =
        withMemoryEvents({onGpu(3000, 1, 4000), onGpu(500, 2, 1500), onGpu(5000, 1, 6500)});
    const MemoryMoment& peak = run.memory.main()->peak;
    CHECK(peak.allocated == 6500);
    CHECK(peak.earlier == 1000);
    CHECK(peak.holders.front().bytes == 5500);
    CHECK(warningKinds(run.warnings).back() == "lost-memory-events");
}

TEST_CASE("without totals, the peak is only a least figure", "[memory]") {
    const auto old = [](Bytes bytes) {
        return fmt::format(R"("Device Type": 1, "Device Id": 0, "Bytes": {})", bytes);
    };
    const Breakdown run =
        withMemoryEvents({old(1000), old(4000), old(-4000), old(-3000), old(500)});
    const PoolUse& use = *run.memory.main();
    CHECK(use.isLeast);
    CHECK(use.peak.allocated == 7000);  // the sum falls to -2,000, and rises to 5,000
    CHECK(peakText(use) == "at least 7.00 kB");
    CHECK(memoryWarningKinds(run).front() == "no-memory-totals");
}

TEST_CASE("a size that no machine has counts as a lost event", "[memory]") {
    const Breakdown run = withMemoryEvents({onGpu(500, 1, 500), onGpu(INT64_MAX, 2, 800),
                                            onGpu(100, 3, 900), onGpu(100, 4, INT64_MAX)});
    CHECK(run.memory.main()->peak.allocated == 1000);
    CHECK(std::ranges::count(run.warnings, "lost-memory-events", &Warning::kind) == 1);
}

TEST_CASE("the earlier band and the live blocks make the recorded total at every event",
          "[memory]") {
    const unsigned seed = GENERATE(1U, 2U, 3U);
    CAPTURE(seed);
    const RandomHeap heap(seed);
    const auto profile = heap.trace.profile();
    const MemoryStack stack(profile, PoolId{}, StackBy::Op);
    REQUIRE(profile->trace.pools.front().size() == heap.states.size());
    for (std::uint32_t row = 0; row < heap.states.size(); ++row) {
        const auto [earlier, inBlocks] = heap.states[row];
        const MemoryMoment moment = momentAt(*profile, {PoolId{}, row});
        Bytes held = 0;
        for (const Holder& holder : moment.holders) held += holder.bytes;
        const MemoryStack::Heights heights = stack.heightsAt(moment.point);
        REQUIRE(std::array{moment.earlier, held, moment.allocated, heights.front(),
                           std::reduce(heights.begin() + 1, heights.end())} ==
                std::array{earlier, inBlocks, earlier + inBlocks, earlier, inBlocks});
    }
}

TEST_CASE("the highest point of any range is the one that a scan finds", "[memory]") {
    RandomHeap heap(7);
    const auto profile = heap.trace.profile();
    const auto totalOf = [](const RandomHeap::State& state) {
        return state.earlier + state.inBlocks;
    };
    for (int turn = 0; turn < 200; ++turn) {
        const auto first = static_cast<std::ptrdiff_t>(heap.random() % heap.states.size());
        const auto end =
            first + 1 + static_cast<std::ptrdiff_t>(heap.random() % (heap.states.size() - first));
        // Event N is at N µs, and this range starts just after the first.
        const TimeRange range{1s + 1us * first + 1ns, 1s + 1us * end};
        const auto highest = std::ranges::max_element(heap.states.begin() + first,
                                                      heap.states.begin() + end, {}, totalOf);
        REQUIRE(highestIn(*profile, PoolId{}, range)->row == highest - heap.states.begin());
    }
}

TEST_CASE("the largest modules get a band each, and the rest share one", "[memory]") {
    TraceBuilder trace;
    for (int number = 1; number <= 10; ++number)
        trace.module(fmt::format("Part{}_0", number), [&] {
            trace.allocatingOp("aten::mm", {}, number * 1000, {"gemm", 1ms});
        });
    const MemoryStack stack(trace.profile(), PoolId{}, StackBy::Module);
    CHECK(stack.bands()[1].name == "Part10");
    CHECK(stack.bands().back().name == "All others");
    CHECK(stack.heightsAt({PoolId{}, 9}) ==
          MemoryStack::Heights{0, 10000, 9000, 8000, 7000, 6000, 5000, 4000, 6000});
}

}  // namespace roofwalk::test
