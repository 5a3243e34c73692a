#include "analysis/breakdown/tree.h"

#include <random>

#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

// Two layers call one matmul, through PyTorch's own frame; a softmax is called outside both.
Breakdown twoLayerBreakdown() {
    TraceBuilder trace;
    trace.frame("train.py(1): main", [&] {
        for (const char* layer : {"Layer_0", "Layer_1"}) {
            trace.module(layer, [&] {
                trace.frame("torch/nn/functional.py(5): linear", [&] {
                    trace.op("aten::mm", {bf16({8, 4}), bf16({4, 2})}, {{"gemm_a", 30us}});
                });
            });
        }
        trace.op("aten::_softmax", {bf16({8, 2})}, {{"softmax_b", 10us}});
    });
    return breakDown(trace.profile());
}

// The labels from the root down the longest branch.
std::vector<std::string> longestBranch(const Tree& tree) {
    std::vector<std::string> labels;
    for (NodeId node = kRootNode; !tree.nodes[node].children.empty();) {
        node = tree.nodes[node].children.front();
        labels.emplace_back(tree.label(node));
    }
    return labels;
}

void addRandomCall(TraceBuilder& trace, std::mt19937& random, int depth) {
    const auto body = [&] { addRandomCall(trace, random, depth - 1); };
    const std::string variant = std::to_string(random() % 3);
    if (depth > 0 && random() % 2 == 0) return trace.module("Block" + variant + "_0", body);
    if (depth > 0) return trace.frame("m.py(" + variant + "): f", body);
    const Work work{"kernel_" + variant, Nanos{1 + random() % 9999}};
    if (random() % 5 == 0) return trace.unlaunched(work);
    const std::array ops{"aten::mm", "aten::add", "aten::sum", "custom::op"};
    trace.op(ops[random() % ops.size()], {bf16({4, static_cast<int>(1 + random() % 3)})},
             {work, {"tail", 1us}});
}

void checkNodesAddUp(const Breakdown& breakdown, const Tree& tree) {
    for (const NodeId id : tree.nodes.ids()) {
        Nanos ofPaths{};
        Nanos ofParts{};
        for (const PathId path : tree.pathsOf(id)) {
            ofPaths += breakdown.paths[path].time;
            if (tree.leafOf[path] == id) ofParts += breakdown.paths[path].time;
        }
        for (const NodeId child : tree.nodes[id].children) ofParts += tree.nodes[child].time;
        REQUIRE(tree.nodes[id].time == ofPaths);
        REQUIRE(tree.nodes[id].time == ofParts);
    }
}

}  // namespace

TEST_CASE("each grouping has its own levels, longest first", "[tree]") {
    using Labels = std::vector<std::string>;
    const Breakdown breakdown = twoLayerBreakdown();
    const std::string shape = "bf16[8,4] × [4,2]";
    const std::string site = "Layer, train.py:1";
    const auto branch = [&](const TreeOptions& options) {
        return longestBranch(treeOf(breakdown, options));
    };
    CHECK(branch({Grouping::Category}) == Labels{"GEMM", "aten::mm", shape, site, "gemm_a"});
    CHECK(branch({Grouping::Module}) == Labels{"Layer", "aten::mm", shape, "gemm_a"});
    CHECK(branch({Grouping::Kernel}) == Labels{"gemm_a", "aten::mm", shape, site});
    CHECK(branch({Grouping::CallStack}) ==
          Labels{"train.py:1 main", "Layer", "aten::mm", "gemm_a"});
    CHECK(branch({.grouping = Grouping::CallStack, .foldFramework = false, .bottomUp = true}) ==
          Labels{"aten::mm", "functional.py:5 linear", "Layer", "train.py:1 main"});
}

TEST_CASE("the common node of paths is the deepest that holds them all", "[tree]") {
    const Breakdown breakdown = twoLayerBreakdown();
    const Tree tree = treeOf(breakdown, {Grouping::CallStack});
    CHECK(tree.label(commonNode(tree, breakdown.groups[0].paths)) == "gemm_a");
    CHECK(tree.label(commonNode(tree, tree.paths)) == "train.py:1 main");
    CHECK(commonNode(tree, {}) == kNone<NodeId>);
}

TEST_CASE("every tree conserves time at every node", "[tree]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    TraceBuilder trace;
    for (int call = 0; call < 60; ++call)
        addRandomCall(trace, random, static_cast<int>(random() % 5));
    const auto profile = trace.profile();
    for (const char* search : {"", "block1"}) {
        const Breakdown breakdown = breakDown(profile, Query().withSearch(search));
        std::vector<TreeOptions> choices{{.grouping = Grouping::CallStack, .bottomUp = true}};
        for (const Grouping grouping : kGroupings) choices.push_back({grouping});
        for (const TreeOptions& options : choices) {
            const Tree tree = treeOf(breakdown, options);
            CHECK(tree.nodes[kRootNode].time == breakdown.total.time);
            CHECK(tree.nodes[kRootNode].events == breakdown.total.events);
            checkNodesAddUp(breakdown, tree);
        }
    }
}

TEST_CASE("a stack ten thousand frames deep makes a tree", "[tree]") {
    constexpr int kDepth = 10'000;
    TraceBuilder trace;
    for (int frame = 0; frame < kDepth; ++frame) {
        trace.raw(
            R"({"ph": "X", "cat": "python_function", "name": "m.py(1): f", "pid": 4242, "tid": 1, "ts": )" +
            std::to_string(frame) + R"(, "dur": )" + std::to_string(9'000'000 - 2 * frame) + "}");
    }
    trace.op("aten::mm", {}, {{"gemm", 1us}});
    CHECK(longestBranch(treeOf(breakDown(trace.profile()), {Grouping::CallStack})).size() ==
          kDepth + 2);
}

TEST_CASE("a bottom-up tree stops at its limit of callers, and loses no time", "[tree]") {
    TraceBuilder trace;
    trace.nestedModules("Block", 5, [&] { trace.op("aten::mm", {}, {{"gemm", 1us}}); });
    const Breakdown breakdown = breakDown(trace.profile());
    const Tree tree =
        treeOf(breakdown, {.grouping = Grouping::CallStack, .bottomUp = true, .mostCallers = 2});
    CHECK(longestBranch(tree) == std::vector<std::string>{"aten::mm", "Block", "Block"});
    CHECK(tree.nodes[kRootNode].time == 5us);
    checkNodesAddUp(breakdown, tree);
}

TEST_CASE("a checkpoint's recompute lies with the forward run of its module", "[tree]") {
    TraceBuilder trace;
    const auto block = [&] {
        trace.module("Block_0", [&] { trace.op("aten::relu", {}, {{"relu", 10us}}); });
    };
    trace.frame("train.py(1): main", [&] { trace.module("Net_0", block); });
    trace.useThread(2);
    trace.backwardNode("ReluBackward0", 1, block);
    const Tree tree = treeOf(breakDown(trace.profile()), {.grouping = Grouping::CallStack});
    // An op with no shapes has no row for them either.
    CHECK(longestBranch(treeOf(breakDown(trace.profile()), {.grouping = Grouping::Layer})) ==
          std::vector<std::string>{"Net_0", "Block_0", "aten::relu", "relu"});
    CHECK(tree.nodes[kRootNode].children.size() == 1);
}

}  // namespace roofwalk::test
