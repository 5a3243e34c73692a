#include "analysis/query/filters.h"

#include <map>

#include "analysis/breakdown/layers.h"
#include "analysis/breakdown/node_filters.h"
#include "analysis/breakdown/tree.h"
#include "analysis/query/host_matches.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

// Two passes. Forward, Block_0, Block_1 and Block_10 take 100, 200 and 400 µs on a GPU that lags
// far behind the host. Block_1's backward takes 1,000 µs and an all-reduce 30, on the autograd
// thread. A loader's thread copies for 7 µs meanwhile, and has an annotation open throughout.
TraceBuilder annotatedTraining() {
    TraceBuilder trace;
    const auto block = [&](const char* name, int sequence, Nanos time) {
        trace.module(name, [&] {
            trace.forwardOp("aten::mm", sequence, [&] { trace.launch({"gemm", time}); });
        });
    };
    const auto backward = [&](int sequence) {
        trace.useThread(3);
        trace.annotation("prefetch", [&] {
            trace.op("aten::copy_", {}, {{"Memcpy HtoD (Pinned -> Device)", 7us, "", 9}});
            trace.useThread(2);
            trace.backwardNode("MmBackward0", sequence, [&] {
                trace.op("aten::mm", {}, {{"gemm_grad", 1000us}});
                trace.annotation("sync", [&] { trace.launch({"ncclKernel", 30us, "", 8}); });
            });
            trace.useThread(3);
        });
        trace.useThread(1);
    };
    for (const int step : {1, 2}) {
        trace.step(step, [&] {
            trace.frame("load.py(7): read", [&] { trace.wait(step * 10us); });
            trace.annotation("forward", [&] {
                block("Block_0", 10 * step, 100us);
                block("Block_1", 10 * step + 1, 200us);
                block("Block_10", 10 * step + 2, 400us);
            });
            trace.annotation("backward", [&] { backward(10 * step + 1); });
        });
    }
    return trace;
}

struct AnnotatedRun {
    std::shared_ptr<const Profile> profile = annotatedTraining().profile();

    Nanos timeOf(std::vector<Filter> filters) const {
        return breakDown(profile, {.filters = std::move(filters)}).total.time;
    }
    Nanos timeIn(const char* pattern) const { return timeOf({{FilterKind::Inside, pattern}}); }
};

// Each row above the ops, as "outer > inner", with its time.
std::map<std::string, Nanos> timesAboveOps(const Tree& tree) {
    std::map<std::string, Nanos> places;
    Table<NodeId, std::string> names;
    for (const NodeId id : tree.nodes.ids()) {
        const TreeNode& node = tree.nodes[id];
        const bool isTop = id == kRootNode || node.parent == kRootNode;
        names.add((isTop ? "" : names[node.parent] + " > ") + std::string(tree.label(id)));
        if (id != kRootNode && node.level < Level::Op) places[names[id]] = node.time;
    }
    return places;
}

}  // namespace

TEST_CASE_METHOD(AnnotatedRun, "work belongs to the annotation that launched it", "[filters]") {
    CHECK(timeIn("forward") == 2 * 700us);
    CHECK(timeIn("backward") == 2 * 1030us);  // the autograd thread's, but not the loader's
    CHECK(timeIn("prefetch") == 2 * 7us);
    CHECK(timeIn("*ward") == 2 * 1730us);
    CHECK(timeIn("ward") == 0us);
    CHECK(timeIn("ProfilerStep#2") == 1737us);
    CHECK(timesAboveOps(treeOf(breakDown(profile), {Grouping::Annotation})) ==
          std::map<std::string, Nanos>{{"forward", 1400us},
                                       {"backward", 2060us},
                                       {"backward > sync", 60us},
                                       {"prefetch", 14us}});
}

TEST_CASE_METHOD(AnnotatedRun, "a layer is one instance, with its backward work", "[filters]") {
    CHECK(timeIn("Block_1") == 2 * 1230us);
    CHECK(timeIn("Block") == 2 * 1730us);
    CHECK(timeOf({{FilterKind::Inside, "Block_1"}, {FilterKind::Inside, "forward"}}) == 400us);
    CHECK(timeOf({{FilterKind::Inside, "Block_1"}, {FilterKind::Inside, "forward", true}}) ==
          2060us);

    const Breakdown whole = breakDown(profile);
    CHECK(timesAboveOps(treeOf(whole, {Grouping::Layer})) ==
          std::map<std::string, Nanos>{{"Block", 3460us},
                                       {"Block > Block_0", 200us},
                                       {"Block > Block_1", 2460us},
                                       {"Block > Block_10", 800us},
                                       {"Outside any module", 14us}});
    const RepeatedModule blocks = repeatedModules(whole).at(0);
    CHECK(blocks.layers.at(2).name == "Block_10");
    // 2,460 over 800, less 1, is 2.075.
    CHECK_CONTAINS(layerText(blocks, blocks.slowest),
                   "Block_1 takes 2.46 ms, 208% over the median");
    CHECK_CONTAINS(layerText(blocks, blocks.slowest), "in 6 calls against 2");
}

TEST_CASE("the model's layers are the longest repeated module that is no container", "[filters]") {
    TraceBuilder trace;
    const auto work = [&] { trace.op("aten::mm", {}, {{"gemm", 10us}}); };
    for (const std::string number : {"0", "1"}) {
        trace.module("Sequential_" + number, [&] {
            work();
            trace.module("Cell_" + number, [&] { trace.module("Cell_1" + number, work); });
        });
    }
    const std::vector<RepeatedModule> modules = repeatedModules(breakDown(trace.profile()));
    REQUIRE(modules.size() == 2);
    CHECK(modules[0].name == "Cell");
    CHECK(modules[0].weight == 20us);  // not twice, for the cells inside cells
    CHECK(modules[1].weight == 40us);
}

TEST_CASE_METHOD(AnnotatedRun, "one run of an annotation is that run alone", "[filters]") {
    CHECK(timeOf({{.kind = FilterKind::Run, .text = "backward", .run = 1}}) == 1030us);
    CHECK(timeOf({{.kind = FilterKind::Run, .text = "backward", .run = 2}}) == 0us);
    CHECK(timeOf({{FilterKind::Step, "1", true}}) == 1737us);

    const HostSpan second = runsNamed(profile->trace, "backward").at(1);
    const HostRun run = runOfSpan(*profile, second);
    CHECK(narrowedTo(breakDown(profile), run).total.time == 1030us);
    CHECK(narrowedTo(breakDown(profile, Query().withSearch("nccl")), run).total.time == 30us);

    std::vector<Nanos> byStream;
    for (const AnnotationWork& work : annotationWork(*profile)) {
        if (work.annotation != second) continue;
        byStream.push_back(work.time);
        CHECK(work.onGpu.duration() == work.time);
    }
    CHECK(byStream == std::vector<Nanos>{1000us, 30us});
}

TEST_CASE("on a trace with no GPU work, an annotation holds the ops inside it", "[filters]") {
    TraceBuilder trace;
    const auto work = [&] { trace.opAround("aten::mm", {}, [&] { trace.wait(5us); }); };
    work();
    trace.annotation("part", work);
    trace.annotation("part", [&] { work(), work(); });
    const auto calls = [profile = trace.profile()](const Filter& filter) {
        return breakDown(profile, {.filters = {filter}}).total.calls;
    };
    CHECK(calls({FilterKind::Inside, "part"}) == 3);
    CHECK(calls({.kind = FilterKind::Run, .text = "part", .run = 1}) == 2);
}

TEST_CASE_METHOD(AnnotatedRun, "a row's filter keeps it, and with its opposite makes the whole",
                 "[filters]") {
    const Breakdown whole = breakDown(profile);
    for (const Grouping grouping : kGroupings) {
        const Tree tree = treeOf(whole, {grouping});
        for (const NodeId node : tree.nodes.ids()) {
            std::optional<Filter> filter = filterOfNode(*profile, tree, node);
            // By call stack, an annotation has the backward work of its ops beneath it.
            if (!filter || (grouping == Grouping::CallStack && filter->text == "forward")) continue;
            INFO(groupingKey(grouping) << ": " << filterText(*filter));
            const Nanos kept = timeOf({*filter});
            CHECK(kept >= tree.nodes[node].time);
            filter->excludes = true;
            CHECK(kept + timeOf({*filter}) == whole.total.time);
        }
    }
}

TEST_CASE_METHOD(AnnotatedRun, "a search takes a regular expression by choice", "[filters]") {
    CHECK(timeOf({{FilterKind::Regex, "^BLOCK_(0|10)$"}}) == 1000us);
    CHECK(timeOf({{FilterKind::Search, "^BLOCK_(0|10)$"}}) == 0us);
    CHECK_CONTAINS(errorFrom([&] { timeOf({{FilterKind::Regex, "(mm"}}); }), "missing )");
}

TEST_CASE("no regular expression can hang a search or overflow the stack", "[filters]") {
    TraceBuilder trace;
    trace.op("custom::op", {}, {{std::string(50'000, 'a') + "!", 1us}});
    const auto profile = trace.profile();
    const auto matches = [&](const std::string& pattern) {
        return breakDown(profile, Query().withSearch(pattern, true)).groups.size();
    };
    CHECK(matches("^(a+)+$") == 0);
    CHECK(matches("(a|aa)*!") == 1);
    CHECK_THROWS_AS(matches(std::string(100'000, '(')), UsageError);
    CHECK_THROWS_AS(matches("((a{1000}){1000}){1000}"), UsageError);
}

TEST_CASE_METHOD(AnnotatedRun, "a search finds frames that launched nothing", "[filters]") {
    const Query query = Query().withSearch("load.py:7");
    CHECK(breakDown(profile, query).groups.empty());
    const std::vector<HostMatch> matches = hostMatches(profile->trace, query);
    REQUIRE(matches.size() == 1);
    CHECK(matches[0].runs == 2);
    CHECK(toMicros(matches[0].time) == Approx(30).margin(0.5));
    CHECK(matches[0].longest == runsNamed(profile->trace, "load.py(7): read").at(1));
}

}  // namespace roofwalk::test
