#include <random>

#include <fmt/format.h>

#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/profile/repeats.h"
#include "analysis/profile/serving_marks.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

Profile profileWith(const TraceBuilder& trace, const StepChoice& choice = {}) {
    return buildProfile(readTraceBytes(trace.json()), {}, {}, nullptr, choice);
}

// How many GPU events each step owns.
std::vector<int> eventsByStep(const Profile& profile) {
    std::vector<int> events(profile.steps.size());
    for (const Call& call : profile.calls) {
        if (call.step != kNone<std::uint32_t>)
            events[call.step] += static_cast<int>(call.eventCount);
    }
    return events;
}

void addLayer(TraceBuilder& trace, std::int64_t rows = 8) {
    trace.op("aten::mm", {bf16({rows, 8}), bf16({8, 8})}, {{"gemm", 10us}});
    trace.op("aten::relu", {bf16({rows, 8})}, {{"relu", 5us}});
}

void addOutputHead(TraceBuilder& trace) {
    trace.op("aten::mm", {bf16({8, 8}), bf16({8, 1000})}, {{"wide_gemm", 10us}});
}

// Four layers and a head: nine launches.
void addForwardPass(TraceBuilder& trace) {
    for (int layer = 0; layer < 4; ++layer) addLayer(trace);
    addOutputHead(trace);
}

std::optional<Repeats> repeatsByTrying(const std::vector<std::uint32_t>& items) {
    std::optional<Repeats> longest;
    const std::size_t middle = items.size() / 2;
    for (std::size_t period = 1; period <= middle; ++period) {
        Repeats found{middle, middle + period, period};
        while (found.begin > 0 && items[found.begin - 1] == items[found.begin - 1 + period])
            --found.begin;
        while (found.end < items.size() && items[found.end] == items[found.end - period])
            ++found.end;
        if (found.count() >= 2 && (!longest || found.length() > longest->length())) longest = found;
    }
    return longest;
}

TEST_CASE("the linear search finds the repeats that trying every period does", "[steps]") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::vector<std::uint32_t> items(random() % 24);
        for (std::uint32_t& item : items) item = random() % 2;
        REQUIRE(repeatsThroughMiddle(items) == repeatsByTrying(items));
    }
}

TEST_CASE("a sequence of launches that repeats is a step, whatever layers it holds", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 5; ++step) addForwardPass(trace);
    const Profile profile = profileWith(trace);
    CHECK(profile.stepSource == StepSource::Inferred);
    CHECK(eventsByStep(profile) == std::vector{9, 9, 9, 9, 9});
    CHECK(profile.steps.front().number == 1);
}

TEST_CASE("set-up belongs to the first inferred step, and a last one may be cut off", "[steps]") {
    TraceBuilder withSetUp, cut;
    withSetUp.op("aten::fill_", {bf16({8})}, {{"fill", 1us}});
    for (int step = 0; step < 3; ++step) {
        addForwardPass(withSetUp);
        addForwardPass(cut);
    }
    addLayer(cut);
    CHECK(eventsByStep(profileWith(withSetUp)) == std::vector{10, 9, 9});
    CHECK(eventsByStep(profileWith(cut)) == std::vector{9, 9, 9, 2});
    CHECK(profileWith(cut).steps.back().isCutOff);
    CHECK(eventsByStep(profileWith(cut, {.count = 4})) == std::vector{9, 9, 9, 2});
}

TEST_CASE("a scalar that counts up does not hide the steps", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 3; ++step) {
        trace.op("aten::fill_", {int64({1}), scalar(std::to_string(step * 8))}, {{"fill", 1us}});
        addLayer(trace);
    }
    CHECK(eventsByStep(profileWith(trace)) == std::vector{3, 3, 3});
}

TEST_CASE("layers are no steps", "[steps]") {
    TraceBuilder beforeHead, afterEmbedding, inModules, twice;
    afterEmbedding.op("aten::embedding", {bf16({100, 8}), int64({8})}, {{"gather", 1us}});
    for (int layer = 0; layer < 12; ++layer) {
        addLayer(beforeHead);
        addLayer(afterEmbedding);
        inModules.module(fmt::format("Block_{}", layer), [&] { addLayer(inModules); });
    }
    addOutputHead(beforeHead);
    addForwardPass(twice);
    addForwardPass(twice);
    for (const TraceBuilder* trace : {&beforeHead, &afterEmbedding, &inModules, &twice})
        CHECK(profileWith(*trace).stepSource == StepSource::None);
}

TEST_CASE("a synchronise or a module's instances tell a step from its like layers", "[steps]") {
    TraceBuilder synchronised, inModules;
    for (int step = 0; step < 3; ++step) {
        for (int layer = 0; layer < 4; ++layer) {
            addLayer(synchronised);
            // Its shapes grow, as in decoding.
            inModules.module(fmt::format("Block_{}", layer),
                             [&] { addLayer(inModules, 8 + step); });
        }
        synchronised.synchronize();
    }
    CHECK(eventsByStep(profileWith(synchronised)) == std::vector{8, 8, 8});
    CHECK(eventsByStep(profileWith(inModules)) == std::vector{8, 8, 8});
}

TEST_CASE("a graph replay is never split", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 4; ++step) trace.graphLaunch(std::vector<Work>(6, {"k", 1us}));
    CHECK(eventsByStep(profileWith(trace)) == std::vector{6, 6, 6, 6});
}

TEST_CASE("steps that differ still end with their optimiser's", "[steps]") {
    TraceBuilder trace;
    for (const int layers : {1, 4, 2, 7}) {
        for (int layer = 0; layer < layers; ++layer) addLayer(trace, 8 + layer);
        trace.annotation("Optimizer.step#SGD.step", [&] { trace.launch({"update", 1us}); });
    }
    CHECK(eventsByStep(profileWith(trace)) == std::vector{3, 9, 5, 15});
}

TEST_CASE("serving marks give a step's kind, tokens and requests", "[steps]") {
    const auto batchOf = [](std::string_view mark) { return parseServingMark(mark).value().batch; };
    CHECK(batchOf("execute_context_0(0)_generation_4(4)") == Batch{BatchKind::Decode, 4, 4});
    CHECK(batchOf("execute_context_2(30_500)_generation_0(0)") == Batch{BatchKind::Prefill, 30, 2});
    CHECK(
        batchOf("execute_13_context_1(sq10sk10sqsq100sqsk100)_generation_3(sq3sk90sqsq3sqsk90)") ==
        Batch{BatchKind::Mixed, 13, 4});
    CHECK(batchOf("step[DECODE bs=7]") == Batch{BatchKind::Decode, 7, 7});
    CHECK(batchOf("step[EXTEND bs=3 toks=600]") == Batch{BatchKind::Prefill, 600, 3});
    CHECK_FALSE(parseServingMark("execute_model"));
    CHECK_FALSE(parseServingMark("step[3]"));
}

TEST_CASE("a serving step includes its sampling, and the more detailed mark wins", "[steps]") {
    TraceBuilder trace;
    for (int step = 0; step < 2; ++step) {
        trace.annotation("step[EXTEND bs=4 toks=13]", [&] {
            trace.annotation(
                "execute_13_context_1(sq10sk10sqsq100sqsk100)_generation_3(sq3sk9sqsq3sqsk9)", [&] {
                    trace.launch({"model", 10us});
                });
        });
        trace.launch({"sample", 1us});
    }
    const Profile profile = profileWith(trace);
    CHECK(profile.stepSource == StepSource::Serving);
    CHECK(eventsByStep(profile) == std::vector{2, 2});
    CHECK(profile.steps[0].batch->kind == BatchKind::Mixed);
    CHECK(profile.steps[0].hostTime < profile.steps[0].range.duration());
}

TEST_CASE("the user's choice of step outranks the profiler's, or is refused with what is there",
          "[steps]") {
    TraceBuilder trace;
    trace.step(5, [&] {
        for (int batch = 0; batch < 2; ++batch) {
            trace.annotation(fmt::format("batch {}", batch),
                             [&] { trace.annotation("batch inside", [&] { addLayer(trace); }); });
            addLayer(trace);
        }
    });
    CHECK(eventsByStep(profileWith(trace)) == std::vector{8});
    CHECK(eventsByStep(profileWith(trace, {.annotation = "Batch *"})) == std::vector{4, 4});
    CHECK(eventsByStep(profileWith(trace, {.count = 2})) == std::vector{4, 4});
    CHECK_THROWS_AS(profileWith(trace, {.annotation = "batch"}), UsageError);
    CHECK_CONTAINS(errorFrom([&] { profileWith(trace, {.annotation = "batch"}); }),
                   "'batch *' (2×)");
    CHECK_CONTAINS(errorFrom([&] { profileWith(trace, {.count = 3}); }),
                   "8 launches do not split into 3");
    CHECK_THROWS_AS(profileWith(trace, {.count = 0}), UsageError);
}

}  // namespace
}  // namespace roofwalk::test
