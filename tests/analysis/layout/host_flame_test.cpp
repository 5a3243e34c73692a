#include "analysis/layout/host_flame.h"

#include <random>

#include "tests/support/catch.h"
#include "tests/support/exact_trace.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

// The GPU works from 530 to 630 µs and from 910 to 950 µs.
ExactTrace thinkingHost() {
    ExactTrace trace;
    const auto frame = [&](const char* name, double start, double end) {
        trace.span("python_function", name, start, end - start);
    };
    frame("a.py(1): main", 0, 1000);
    frame("a.py(2): load", 0.5, 400.5);
    frame("a.py(2): load", 100, 300);
    frame("<built-in method read of File object at 0x10>", 401, 450);
    frame("<built-in method read of File object at 0x20>", 450, 500);
    trace.span("cpu_op", "aten::mm", 500, 100);
    trace.kernel("gemm", 520, 530, 100);
    trace.call("cudaStreamSynchronize", 600, 40);
    frame("a.py(3): think", 640, 900);
    trace.kernel("relu", 900, 910, 40);
    return trace;
}

// "name self/total µs ×calls", longest self time first.
std::vector<std::string> selfTimeTable(const HostFlame& flame) {
    std::vector<std::string> rows;
    for (const FunctionId id : flame.bySelfTime) {
        const HostFunction& function = flame.functions[id];
        rows.push_back(fmt::format("{} {:g}/{:g} ×{}", function.name, toMicros(function.self),
                                   toMicros(function.total), function.calls));
    }
    return rows;
}

// Each frame calls the next, and lasts this many µs.
using NestedFrames = std::vector<std::pair<std::string, double>>;

// What is drawn of them, "name+hidden", as a thread's frames and as a flame graph, which must
// agree.
std::string foldedNames(const NestedFrames& frames) {
    ExactTrace trace;
    for (const auto& [name, length] : frames)
        trace.span("python_function", name, (1000 - length) / 2, length);
    const auto describe = [](std::string_view name, std::size_t hidden) {
        const std::string_view last = name.substr(name.rfind(' ') + 1);
        return hidden == 0 ? std::string(last) : fmt::format("{}+{}", last, hidden);
    };
    const Breakdown run = trace.run();
    const Profile& profile = *run.profile;
    const Spans& spans = profile.trace.threads.front().frames;
    Table<StringId, FrameSort> sorts(profile.trace.strings.size());
    for (const StringId name : sorts.ids()) sorts[name] = sortOfFrame(profile.text(name));
    const FoldedFrames folded = foldWrappers(spans, sorts);
    std::vector<std::string> inTime;
    for (std::size_t row = 0; row < spans.size(); ++row) {
        if (!folded.isHidden[row])
            inTime.push_back(describe(profile.text(spans.name[row]), folded.standsFor[row]));
    }
    const HostFlame flame = hostFlameOf(run, HostScope::WholeRun);
    std::vector<std::string> merged;
    for (const Lane& lane : std::span(flame.layout.folded.lanes).subspan(1)) {
        const auto node = static_cast<NodeId>(lane.rows().front());
        merged.push_back(
            describe(flame.functionAt(node).name, flame.layout.folded.standsFor[node]));
    }
    CHECK(inTime == merged);
    return join(inTime, " > ");
}

}  // namespace

TEST_CASE("a chain of wrappers is drawn as the user's innermost frame", "[flame][timeline]") {
    CHECK(foldedNames({{"a.py(1): main", 1000},
                       {"a.py(2): run", 990},
                       {"torch/utils/_contextlib.py(3): decorate", 980},
                       {"a.py(4): part", 500},
                       {"a.py(5): leaf", 499}}) == "run+2 > part > leaf");
    // Each fills over 90% of the one before, but the third is under 90% of the first.
    CHECK(foldedNames({{"a.py(1): first", 1000},
                       {"a.py(2): second", 920},
                       {"a.py(3): third", 880},
                       {"a.py(4): leaf", 10}}) == "second+1 > third > leaf");
}

TEST_CASE("a module stands for its forward, but not for what that calls", "[flame][timeline]") {
    CHECK(foldedNames({{"a.py(1): main", 1000},
                       {"nn.Module: Net", 998},
                       {"torch/nn/modules/module.py(2): _call_impl", 996},
                       {"a.py(3): forward", 994},
                       {"a.py(4): slow", 992},
                       {"a.py(5): leaf", 10}}) == "main > Net+2 > slow > leaf");
}

TEST_CASE("bottom up, a chain is drawn as the frame nearest to the op", "[flame]") {
    const Table<NodeId, FlameNode> nodes{{kNone<NodeId>, 10us},
                                         {NodeId{0}, 10us, FrameSort::Own},
                                         {NodeId{1}, 10us, FrameSort::Own},
                                         {NodeId{2}, 10us, FrameSort::Own}};
    CHECK(layOutFlame(nodes, true).folded.barOf[NodeId{2}] == NodeId{1});
    CHECK(layOutFlame(nodes, false).folded.barOf[NodeId{1}] == NodeId{2});
}

TEST_CASE("in any flame, folded or not, a bar lies under one bar and beside the rest", "[flame]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    Table<NodeId, FlameNode> nodes(300);
    for (std::size_t row = nodes.size() - 1; row > 0; --row) {
        FlameNode& node = nodes[static_cast<NodeId>(row)];
        node.parent = static_cast<NodeId>(row - 1 - random() % std::min<std::size_t>(row, 3));
        node.time += Nanos{1 + random() % 50};
        node.sort = static_cast<FrameSort>(random() % 4);
        nodes[node.parent].time += node.time;
    }
    const FlameLayout layout = layOutFlame(nodes);
    CHECK(layout.folded.lanes.size() < layout.unfolded.lanes.size());
    for (const FlameRows* rows : {&layout.folded, &layout.unfolded}) {
        for (std::size_t depth = 1; depth < rows->lanes.size(); ++depth) {
            Nanos reached{};
            for (const std::uint32_t row : rows->lanes[depth].rows()) {
                const TimeRange range = layout.range(static_cast<NodeId>(row));
                const auto above =
                    static_cast<NodeId>(rows->lanes[depth - 1].rowAt(range.start).value());
                REQUIRE(range.duration() == nodes[static_cast<NodeId>(row)].time);
                REQUIRE(range.start >= std::exchange(reached, range.end));
                REQUIRE(range.end <= layout.end[above]);
            }
        }
    }
}

TEST_CASE("each moment of the host's time is one function's own", "[host]") {
    const HostFlame flame = hostFlameOf(thinkingHost().run(), HostScope::WholeRun);
    CHECK(flame.total() == 1000us);
    // main is left with 1000 - 400 - 99 - 100 - 40 - 260 - 5. load calls itself, and counts once.
    CHECK(selfTimeTable(flame) ==
          std::vector<std::string>{"a.py(2): load 400/400 ×2", "a.py(3): think 260/260 ×1",
                                   "<built-in method read of File object> 99/99 ×2",
                                   "a.py(1): main 96/1000 ×1", "aten::mm 95/100 ×1",
                                   "cudaStreamSynchronize 40/40 ×1", "cudaLaunchKernel 10/10 ×2"});
    CHECK(flame.functions[flame.bySelfTime.at(2)].longest.value().row == 4);  // 50 µs, not 49
    REQUIRE(flame.launches.size() == 2);
    CHECK(flame.functionAt(flame.layout.parent[flame.launches.front().first]).name == "aten::mm");
}

TEST_CASE("idle time goes to what the launching thread did meanwhile", "[host]") {
    ExactTrace trace = thinkingHost();
    trace.call("cudaEventQuery", 600, 400, 2);  // another thread, which is not to blame
    trace.kernel("queued", 930, 960, 10);       // launched before the gap from 950 to 960
    const HostFlame flame = hostFlameOf(trace.run(), HostScope::GpuIdle);
    CHECK(flame.total() == 280us);
    CHECK(flame.notWaitingForHost == 10us);
    std::vector<std::string> rows = selfTimeTable(flame);
    std::ranges::sort(rows);
    CHECK(rows == std::vector<std::string>{"a.py(1): main 5/280 ×1", "a.py(3): think 260/260 ×1",
                                           "cudaLaunchKernel 5/5 ×1",
                                           "cudaStreamSynchronize 10/10 ×1"});
}

TEST_CASE("time in no span counts only while the GPU waits for it", "[host]") {
    ExactTrace trace;
    trace.kernel("gemm", 0, 10, 10);
    trace.kernel("gemm", 115, 120, 10);
    CHECK(hostFlameOf(trace.run(), HostScope::WholeRun).total() == 10us);
    CHECK(selfTimeTable(hostFlameOf(trace.run(), HostScope::GpuIdle)) ==
          std::vector<std::string>{"Between recorded calls 95/95 ×0", "cudaLaunchKernel 5/5 ×1"});
}

TEST_CASE("an asynchronous copy that holds the host is waiting for the GPU", "[host]") {
    ExactTrace trace;
    trace.call("cudaMemcpyAsync", 0, 80);
    trace.work("Memcpy HtoD (Pinned -> Device)", 100, 500);
    trace.call("cudaMemcpyAsync", 200, 420);
    trace.work("Memcpy DtoH (Device -> Pageable)", 600, 10);
    const HostFlame flame = hostFlameOf(trace.run(), HostScope::WholeRun);
    CHECK(selfTimeTable(flame) ==
          std::vector<std::string>{"cudaMemcpyAsync 420/420 ×1", "cudaMemcpyAsync 80/80 ×1"});
    CHECK(flame.functions[flame.bySelfTime.front()].role == HostRole::Sync);
    CHECK(flame.functions[flame.bySelfTime.back()].role == HostRole::Runtime);
}

TEST_CASE("the host's time keeps to the window, and to threads that work", "[host]") {
    TraceBuilder trace;
    for (const int number : {1, 2}) {
        trace.step(number, [&] {
            trace.runtimeCall("cudaMalloc", number * 1ms);
            trace.launch({"gemm", 1us});
        });
    }
    trace.useThread(2);
    trace.frame("watch.py(1): sleep", [&] { trace.wait(50ms); });
    const auto totalIn = [&](const Window& window) {
        return hostFlameOf(breakDown(trace.profile(), {window}), HostScope::WholeRun).total();
    };
    CHECK(totalIn({}) == 3004us);  // a launch takes 2 µs
    CHECK(totalIn({.steps = StepRange{2, 2}}) == 2002us);
    CHECK(totalIn({.range = TimeRange{1s + 200us, 1s + 700us}}) == 500us);
}

}  // namespace roofwalk::test
