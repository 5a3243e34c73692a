#include <random>

#include <fmt/format.h>

#include "analysis/base/context_match.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/breakdown/tree.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/borrowed_ops.h"
#include "analysis/profile/build_profile.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

enum class TwinRecording : std::uint8_t { Whole, NoShapes, Graph, NoOps, KernelsOnly };

// Three like layers. Both matmuls run one persistent kernel, whose grid is the same for any shape.
struct TwinProgram {
    TwinRecording recording = TwinRecording::Whole;
    std::int64_t rows = 64;
    int steps = 2;
    bool hasGrids = true;
    bool isMarked = false;
    std::int64_t reluBlock = 128;
    Nanos matmulTime = 20us;
    std::string matmul = "void gemm_kernel<4, float>(Params)";
    bool splitsK = true;
};

std::string gridArgs(std::int64_t grid, std::int64_t block = 128) {
    return fmt::format(R"("grid": [{}, 1, 1], "block": [{}, 1, 1])", grid, block);
}

void addTwinStep(TraceBuilder& trace, const TwinProgram& program) {
    std::vector<Work> graph;
    const auto op = [&](const char* name, const std::vector<Arg>& inputs, std::vector<Work> work) {
        for (Work& piece : work) {
            if (!program.hasGrids) piece.args.clear();
            if (program.recording == TwinRecording::Graph) graph.push_back(piece);
            if (program.recording == TwinRecording::NoOps) trace.launch(piece);
            if (program.recording == TwinRecording::KernelsOnly) trace.unlaunched(piece);
        }
        if (program.recording == TwinRecording::Whole) trace.op(name, inputs, work);
        if (program.recording == TwinRecording::NoShapes) trace.op(name, {}, work);
    };
    const std::int64_t rows = program.rows;
    const Work matmul{program.matmul, program.matmulTime, gridArgs(132)};
    const auto layer = [&] {
        op("aten::native_layer_norm", {bf16({rows, 32})},
           {{"layer_norm_kernel", 2us, gridArgs(rows)}});
        op("aten::mm", {bf16({rows, 32}), bf16({32, 128})}, {matmul});
        op("triton_poi_fused_relu_0", {bf16({rows, 128})},
           {{"triton_poi_fused_relu_0", 2us,
             gridArgs(rows * 128 / program.reluBlock, program.reluBlock)}});
        std::vector<Work> down{matmul, {"splitKreduce_kernel", 1us, gridArgs(8)}};
        if (!program.splitsK) down.erase(down.begin());
        op("aten::addmm", {bf16({32}), bf16({rows, 128}), bf16({128, 32})}, down);
        op("aten::add", {bf16({rows, 32}), bf16({rows, 32})},
           {{"add_kernel", 1us, gridArgs(rows)}});
    };
    op("aten::embedding", {bf16({100, 32}), int64({rows})},
       {{"gather_kernel", 1us, gridArgs(rows)}});
    for (int number = 0; number < 3; ++number) {
        program.recording == TwinRecording::Whole
            ? trace.module(fmt::format("Block_{}", number), layer)
            : layer();
    }
    if (!graph.empty()) trace.graphLaunch(graph);
}

TraceBuilder twinTrace(const std::vector<TwinProgram>& programs) {
    TraceBuilder trace;
    for (const TwinProgram& program : programs) {
        const std::string name =
            program.isMarked ? fmt::format("step[DECODE bs={}]", program.rows) : "work";
        for (int step = 0; step < program.steps; ++step)
            trace.annotation(name, [&] { addTwinStep(trace, program); });
    }
    return trace;
}

Breakdown withTwin(const TraceBuilder& trace, const TraceBuilder& twin) {
    const Capture capture{"twin.json", {[&] { return readTraceBytes(twin.json()); }}};
    return breakDown(std::make_shared<const Profile>(
        buildProfile(readTraceBytes(trace.json()), {}, {}, &capture)));
}

Breakdown withTwin(const TwinProgram& program, const TwinProgram& twin) {
    return withTwin(twinTrace({program}), twinTrace({twin}));
}

std::string borrowingWarning(const Breakdown& breakdown) {
    const auto found = std::ranges::find(breakdown.warnings, "borrowed-ops", &Warning::kind);
    return found == breakdown.warnings.end() ? "" : found->message;
}

// What matchContexts must say of the symbol at `end`, by trying every position.
ContextMatch contextByHand(const std::vector<LabelledSymbol>& known,
                           const std::vector<std::uint32_t>& symbols, std::uint32_t end) {
    std::vector<std::uint32_t> lengths(known.size());
    for (std::uint32_t at = 0; at < known.size(); ++at) {
        std::uint32_t& length = lengths[at];
        while (length <= std::min(at, end) && known[at - length].symbol == symbols[end - length])
            ++length;
    }
    const auto longest = std::ranges::max_element(lengths);
    if (*longest == 0) return {};
    ContextMatch match{*longest, static_cast<std::uint32_t>(longest - lengths.begin()), true};
    for (std::uint32_t at = 0; at < known.size(); ++at) {
        if (lengths[at] == match.length || lengths[at] == at + 1)
            match.fixesLabel &= known[at].label == known[match.position].label;
    }
    return match;
}

}  // namespace

TEST_CASE("a twin lends ops, shapes and stacks to whatever lacks them", "[twin]") {
    const TwinRecording recording = GENERATE(TwinRecording::NoShapes, TwinRecording::Graph,
                                             TwinRecording::NoOps, TwinRecording::KernelsOnly);
    const Breakdown run = withTwin({.recording = recording, .steps = 3}, {});

    const GroupStats& up = groupNamed(run, "aten::mm");
    const GroupStats& down = groupNamed(run, "aten::addmm");
    CHECK(up.calls == 9);
    CHECK(down.calls == 9);
    CHECK(down.time == 9 * 21us);
    CHECK(run.group(up).knownCost()->flops == 2 * 64 * 32 * 128);
    CHECK(markedOpDetail(run.group(up), 80).plain().ends_with("(borrowed)"));
    REQUIRE(up.paths.size() == 3);  // each layer has its own stack
    for (const PathId path : up.paths) CHECK(run.paths[path].calls == 3);
    CHECK(run.profile->capture->lent == 3 * (1us + 3 * 46us));
    CHECK(run.profile->capture->lacking == run.activity.time);
    CHECK_CONTAINS(borrowingWarning(run), "for 100% of the GPU time");
}

TEST_CASE("another profiler's spelling of a kernel matches, but another dtype does not", "[twin]") {
    TwinProgram program{.recording = TwinRecording::NoOps,
                        .matmul = "void gemm_kernel<(int)4, float>(Params)"};
    CHECK(groupNamed(withTwin(program, {}), "aten::mm").calls == 6);
    program.matmul = "void gemm_kernel<(int)4, double>(Params)";
    CHECK(groupNamed(withTwin(program, {}), "gemm_kernel").calls == 12);
}

TEST_CASE("another model is refused, though it has a kernel in common", "[twin]") {
    TraceBuilder other;
    other.graphLaunch({{"conv", 9us}, {"pool", 2us}, {"layer_norm_kernel", 2us, gridArgs(64)}});
    other.graphLaunch({{"triton_poi_fused_add_0", 1us}});
    CHECK_CONTAINS(errorFrom([&] { withTwin(other, twinTrace({{}})); }), "another model");
}

TEST_CASE("a twin that was run in another way is told so", "[twin]") {
    TraceBuilder eager, graphed;
    eager.op("aten::relu", {bf16({8})}, {{"relu", 5us}});
    graphed.graphLaunch({{"relu", 5us}});
    const TraceBuilder compiled = twinTrace({{.recording = TwinRecording::Graph}});
    CHECK_CONTAINS(errorFrom([&] { withTwin(compiled, eager); }), "compiled in the same way");
    CHECK_CONTAINS(errorFrom([&] { withTwin(graphed, twinTrace({{}})); }), "not compiled either");
    eager.graphLaunch({{"a", 1us}, {"b", 1us}});
    CHECK_CONTAINS(errorFrom([&] { withTwin(compiled, eager); }), "without graphs");
    CHECK_CONTAINS(errorFrom([&] { withTwin(compiled, eager); }), "in graph replays");
}

TEST_CASE("a twin of another batch size is refused, though its matmuls look the same", "[twin]") {
    TwinProgram program{.recording = TwinRecording::Graph, .rows = 80};
    TwinProgram twin;
    SECTION("their neighbours' grids differ") {}
    SECTION("there are no grids, and the steps' marks differ") {
        program.hasGrids = false;
        program.isMarked = twin.isMarked = true;
    }
    SECTION("there are no grids, and the times differ") {
        program.hasGrids = false;
        program.matmulTime = 40us;
    }
    CHECK_CONTAINS(errorFrom([&] { withTwin(program, twin); }), "other sizes");
}

TEST_CASE("only the steps of the twin's batch size borrow from it", "[twin]") {
    const TwinProgram graphed{.recording = TwinRecording::Graph},
        larger{.recording = TwinRecording::Graph, .rows = 80};
    const Breakdown run = withTwin(twinTrace({graphed, larger}), twinTrace({{}}));
    // The last layer of the second step is too near the third to be sure of.
    CHECK(groupNamed(run, "aten::mm").calls >= 5);
    CHECK(groupNamed(run, "aten::mm").calls <= 6);
    CHECK_CONTAINS(borrowingWarning(run), "other grids or times");
}

TEST_CASE("with no grids and no marks, a twin's sizes are said to be unchecked", "[twin]") {
    const TwinProgram program{.recording = TwinRecording::Graph, .steps = 5, .hasGrids = false};
    CHECK_CONTAINS(borrowingWarning(withTwin(program, {})), "For 100% no grids could be compared");
    // Nothing says which of a twin's two sizes is this run's.
    CHECK_CONTAINS(
        errorFrom([&] {
            withTwin(twinTrace({program}), twinTrace({{.steps = 1}, {.rows = 80, .steps = 1}}));
        }),
        "Cannot attach");
}

TEST_CASE("a kernel that was tuned differently borrows nothing, and the rest do", "[twin]") {
    const Breakdown run = withTwin({.recording = TwinRecording::Graph, .reluBlock = 256}, {});
    const OpGroup& relu = run.group(groupNamed(run, "triton_poi_fused_relu_0"));
    CHECK(relu.owner == Owner::GraphReplay);
    CHECK_FALSE(relu.isBorrowed);
    CHECK(run.profile->capture->otherSizes == 6 * 2us);
    CHECK(run.profile->capture->lent == run.activity.time - 6 * 2us);
}

TEST_CASE("part of an op's kernels do not get the whole op's cost", "[twin]") {
    const Breakdown run = withTwin({.recording = TwinRecording::Graph, .splitsK = false}, {});
    CHECK(groupNamed(run, "splitKreduce_kernel").calls == 6);
    CHECK(groupNamed(run, "aten::mm").calls == 6);
}

TEST_CASE("a twin with nothing to lend, or a trace that lacks nothing, is refused", "[twin]") {
    CHECK_CONTAINS(errorFrom([] { withTwin(TwinProgram{}, {}); }), "has its own ops and shapes");
    const TwinProgram graphed{.recording = TwinRecording::Graph};
    CHECK_CONTAINS(errorFrom([&] { withTwin(graphed, graphed); }),
                   "no kernels with ops and shapes");
}

TEST_CASE("contexts match as trying every position says", "[twin]") {
    std::mt19937 random(19);
    const auto below = [&](std::uint32_t limit) {
        return static_cast<std::uint32_t>(random() % limit);
    };
    for (int round = 0; round < 50; ++round) {
        std::vector<LabelledSymbol> known(1 + below(30));
        for (LabelledSymbol& item : known) item = {below(3), below(8) / 7};
        std::vector<std::uint32_t> symbols(20);
        for (std::uint32_t& symbol : symbols) symbol = below(10) / 3;
        const std::vector<ContextMatch> matches =
            matchContexts(known, symbols, ContextSide::Before);
        for (std::uint32_t at = 0; at < symbols.size(); ++at) {
            const ContextMatch wanted = contextByHand(known, symbols, at);
            REQUIRE(std::tuple(matches[at].length, matches[at].position, matches[at].fixesLabel) ==
                    std::tuple(wanted.length, wanted.position, wanted.fixesLabel));
        }
    }
}

TEST_CASE("without shapes, a kernel's time is split by its grids", "[twin]") {
    TraceBuilder trace;
    trace.graphLaunch({{"gemm", 10us, gridArgs(4)},
                       {"gemm", 50us, gridArgs(40)},
                       {"gemm", 12us, gridArgs(4)},
                       {"relu", 1us, gridArgs(4)}});
    const Breakdown run = breakDown(trace.profile());
    const std::vector<KernelShare> shapes = launchShapesOf(run, groupNamed(run, "gemm").paths);
    REQUIRE(shapes.size() == 2);
    CHECK(shapes[1].events == 2);
    CHECK(shapes[1].time == 22us);

    const Tree tree = treeOf(run);
    const auto leafOf = [&](const char* op, std::size_t path) {
        return tree.leafOf[groupNamed(run, op).paths[path]];
    };
    CHECK(tree.label(leafOf("gemm", 0)) == "grid 40, block 128");
    CHECK(tree.nodes[leafOf("gemm", 1)].time == 22us);
    CHECK(tree.label(leafOf("relu", 0)) == "relu");
}

}  // namespace roofwalk::test
