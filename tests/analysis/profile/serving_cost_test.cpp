#include "analysis/profile/replayable.h"
#include "analysis/profile/serving_marks.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

// Four requests that decode, of 250,000 keys each.
constexpr const char* kDecodeMark =
    "execute_4_context_0(sq0sk0sqsq0sqsk0)_generation_4(sq4sk1000000sqsq4sqsk1000000)";
// Prefills of 3 tokens after 2 and of 2 after none, and decodes with 10 and 20 keys.
constexpr const char* kMixedMark =
    "execute_7_context_2(sq5sk7sqsq13sqsk19)_generation_2(sq2sk30sqsq2sqsk30)";

// 8 heads of 64, and 2 for the keys: a cached token is 512 bytes.
void addAttentionLayer(TraceBuilder& trace, std::int64_t tokens, Nanos time,
                       const char* kernel = "attention_kernel") {
    const Arg query = bf16({tokens, 8, 64}), key = bf16({tokens, 2, 64});
    trace.op("vllm::unified_attention_with_output", {query, key, key, query}, {{kernel, time}});
}

void addCacheWrite(TraceBuilder& trace, const char* cacheType) {
    const Arg key = bf16({4, 128}), cache = tensor(cacheType, {9000, 128});
    trace.op("sglang::store_cache", {key, key, cache, cache, int64({4})}, {{"store_kvcache", 2us}});
}

void addBatchPrefill(TraceBuilder& trace, std::int64_t tokens, const char* window,
                     const char* isCausal = "True") {
    std::vector<Arg> inputs{bf16({tokens, 8, 64}), bf16({9000, 2, 64}), bf16({9000, 2, 64})};
    inputs.resize(12, none());
    inputs.insert(inputs.end(), {scalar(isCausal), scalar(window), scalar("0")});
    trace.op("aiter::mha_batch_prefill", inputs, {{"FmhaBatchPrefill", 300us}});
}

Breakdown inOneStep(const char* mark, const std::function<void(TraceBuilder&)>& body) {
    TraceBuilder trace;
    trace.annotation(mark, [&] { body(trace); });
    return breakDown(trace.profile());
}

// 8 experts of width 64 and inner size 32, with a gate: 6,144 weights each.
Breakdown fusedExpertsRun(std::int64_t tokens, const std::vector<Work>& kernels,
                          const Arg& more = none()) {
    TraceBuilder trace;
    trace.op("vllm::inplace_fused_experts",
             {bf16({tokens, 64}), bf16({8, 64, 64}), bf16({8, 64, 32}), fp32({tokens, 2}),
              tensor("int", {tokens, 2}), more},
             kernels);
    return breakDown(trace.profile());
}

}  // namespace

TEST_CASE("both engines' marks give a step's lengths, unless no batch could have them",
          "[serving]") {
    const std::string mark =
        GENERATE(as<std::string>{}, kMixedMark,
                 "step[MIXED bs=4 c=2 g=2 c_sq=5 c_sk=7 c_sqsq=13 c_sqsk=19 g_sq=2 "
                 "g_sqsq=2 g_sqsk=30 g_sk=30]");
    const StepLoad load = parseServingMark(mark).value().load.value();
    CHECK(std::tuple(load.prefill.queries, load.prefill.keys, load.prefill.querySquares,
                     load.prefill.products) == std::tuple(5, 7, 13, 19));
    CHECK(load.decode.keys == 30);
    CHECK(parseServingMark("step[DECODE bs=2 g_sqsq=2 g_sqsk=30 g_sk=30]")
              .value()
              .load.value()
              .decode.queries == 2);
    CHECK_FALSE(parseServingMark("step[DECODE bs=2]").value().load);
    CHECK_FALSE(parseServingMark("execute_context_1(8)_generation_2(2)").value().load);
    CHECK_FALSE(
        parseServingMark("execute_8_context_1(sq8sk4sqsq64sqsk32)_generation_0(sq0sk0sqsq0sqsk0)")
            .value()
            .load);
}

TEST_CASE("paged attention is costed step by step, and not without a detailed mark", "[serving]") {
    TraceBuilder trace;
    trace.annotation(kDecodeMark, [&] { addAttentionLayer(trace, 8, 400us); });
    trace.annotation(kMixedMark, [&] { addAttentionLayer(trace, 8, 30us); });
    trace.annotation("execute_context_0(0)_generation_8(8)",
                     [&] { addAttentionLayer(trace, 8, 10us); });
    const Breakdown run = breakDown(trace.profile());
    REQUIRE(run.groups.size() == 3);
    CHECK(run.total.time == 440us);

    const OpGroup& decode = longestGroupOf(run);
    CHECK(decode.knownCost()->flops == 4 * 1e6 * 512);
    CHECK(decode.knownCost()->bytes == 1e6 * 512 + 2 * 4 * 1024);
    CHECK(decode.load == "4 queries, 1,000,000 keys");
    CHECK(whyNotReplayable(decode));
    // The causal mask keeps 3 + 4 + 5 and 1 + 2 pairs of the prefills.
    CHECK(run.group(run.groups[1]).knownCost()->flops == 4 * (15 + 30) * 512);
    CHECK(std::get<NoCost>(run.group(run.groups[2]).cost) == NoCost::HiddenArgument);
}

TEST_CASE("a layer that seems to have a sliding window gets a range, and no finding", "[serving]") {
    // The mark's 512 MB take 153 µs at an H100's peak.
    const auto [fullTime, time, kernel] =
        GENERATE(table<Nanos, Nanos, const char*>({{1000us, 500us, "attention_kernel"},
                                                   {100us, 90us, "attention_kernel"},
                                                   {1000us, 990us, "fmha_SlidingOrChunked"}}));
    TraceBuilder trace;
    const auto addLayers = [&, full = fullTime, windowed = time, name = kernel] {
        for (int pair = 0; pair < 2; ++pair) {
            addAttentionLayer(trace, 4, windowed, name);
            addAttentionLayer(trace, 4, full);
        }
    };
    trace.annotation(kDecodeMark, addLayers);
    const Breakdown run = breakDown(trace.profile());
    CHECK(run.groups.size() == (fullTime == 100us ? 1U : 2U));
    const GroupStats& windowed = run.groups.back();
    const Cost& cost = *run.group(windowed).knownCost();
    CHECK(cost.bytes == 4 * 512 + 2 * 4 * 1024);
    CHECK(cost.bytesAtMost == 1e6 * 512 + 2 * 4 * 1024);
    CHECK(cost.flopsAtMost == 4 * 1e6 * 512);
    CHECK(windowed.efficiency->ofPeakAtMost <= 1);
    if (fullTime == 100us) CHECK_FALSE(findingOf(trace, "slow-attention"));
}

TEST_CASE("a recorded window bounds the keys", "[serving]") {
    const Breakdown run =
        inOneStep(kDecodeMark, [](TraceBuilder& trace) { addBatchPrefill(trace, 4, "127"); });
    CHECK(longestGroupOf(run).knownCost()->bytes == 128 * 512 + 2 * 4 * 1024);
    CHECK(longestGroupOf(run).knownCost()->bytesAtMost == 4 * 128 * 512 + 2 * 4 * 1024);
}

TEST_CASE("an op that serves some of a step's requests is costed for those", "[serving]") {
    const auto costOfRows = [](std::int64_t rows, const char* isCausal = "True") {
        const Breakdown run = inOneStep(
            kMixedMark, [&](TraceBuilder& trace) { addBatchPrefill(trace, rows, "-1", isCausal); });
        const Cost* cost = longestGroupOf(run).knownCost();
        return cost ? *cost->flops / (4 * 512) : 0;
    };
    CHECK(costOfRows(5) == 15);
    CHECK(costOfRows(2) == 30);
    CHECK(costOfRows(7) == 45);
    CHECK(costOfRows(3) == 0);
    CHECK(costOfRows(500) == 0);
    CHECK(costOfRows(5, "False") == 0);

    const Breakdown nested = inOneStep(kMixedMark, [](TraceBuilder& trace) {
        const Arg query = bf16({7, 8, 64}), key = bf16({7, 2, 64});
        trace.opAround("vllm::unified_attention_with_output", {query, key, key, query}, [&] {
            trace.launch({"_fwd_kernel", 9us});
            trace.op("_C::paged_attention_v1",
                     {query, query, bf16({90, 2, 8, 16, 8}), bf16({90, 2, 64, 16})},
                     {{"paged_attention_v1_kernel", 20us}});
        });
    });
    CHECK(longestGroupOf(nested).knownCost()->flops == 4 * 30 * 512);
    CHECK_FALSE(nested.group(nested.groups.back()).knownCost());
}

TEST_CASE("the writes to the cache give its dtype, and its width to a kernel with no op",
          "[serving]") {
    const Breakdown layer = inOneStep(kDecodeMark, [](TraceBuilder& trace) {
        addCacheWrite(trace, "unsigned char");
        addAttentionLayer(trace, 4, 400us);
    });
    CHECK(longestGroupOf(layer).knownCost()->bytes == 1e6 * 256 + 2 * 4 * 1024);

    const auto addFlashInfer = [](TraceBuilder& trace) {
        addCacheWrite(trace, "c10::BFloat16");
        trace.launch(
            {"void flashinfer::BatchPrefillWithPagedKVCacheKernel<Traits>(Params)", 400us});
    };
    const Breakdown decode = inOneStep(kDecodeMark, addFlashInfer);
    CHECK(longestGroupOf(decode).knownCost()->bytes == 1e6 * 512);
    CHECK_FALSE(longestGroupOf(decode).knownCost()->flops);
    // It may have only the cached prefixes there.
    CHECK_FALSE(longestGroupOf(inOneStep(kMixedMark, addFlashInfer)).knownCost());
}

TEST_CASE("fused experts read the weights of between top-k and all of them", "[serving]") {
    const std::vector<Work> gemms{{"fused_moe_kernel", 20us}, {"fused_moe_kernel", 10us}};
    const auto costAt = [&](std::int64_t tokens, const Arg& more = none()) {
        return *longestGroupOf(fusedExpertsRun(tokens, gemms, more)).knownCost();
    };
    CHECK(costAt(3).flops == 2 * 6 * 6144);
    CHECK(costAt(3).bytes == 2 * 12288 + 2 * 3 * 128);
    CHECK(costAt(3).bytesAtMost == 6 * 12288 + 2 * 3 * 128);
    CHECK(costAt(100).bytesAtMost == 8 * 12288 + 2 * 100 * 128);
    CHECK_FALSE(costAt(1).bytesAtMost);

    const Cost spread = costAt(3, tensor("int", {32}));  // a map of the model's 32 experts
    CHECK(spread.flops == 0);
    CHECK(spread.flopsAtMost == 2 * 6 * 6144);
    CHECK_FALSE(longestGroupOf(fusedExpertsRun(3, {{"moe_sorting", 2us}})).knownCost());
    TraceBuilder trace;
    trace.op("aiter::fused_moe_",
             {bf16({3, 4096}), bf16({8, 4096, 4096}), bf16({8, 4096, 2048}), fp32({3, 2}),
              tensor("int", {3, 2})},
             {{"fmoe_g1u1", 300us}});
    // An expert's 50.3 MB take 15 µs at an H100's peak.
    CHECK_CONTAINS(wordsOf(findingOf(trace, "moe-cost").value()),
                   "10% of their roof if the fewest possible are active, and 30% if");
    // Too quick for all those rows, so other GPUs must have had some.
    CHECK_FALSE(fusedExpertsRun(10'000'000, gemms).groups.front().efficiency);
}

TEST_CASE("one projection of the experts is costed in each library's layout", "[serving]") {
    const Arg ids = tensor("int", {64});
    // Pairs of 4-bit weights: width 64, inner size 32.
    const Arg w1 = tensor("unsigned char", {8, 64, 32}), w2 = tensor("unsigned char", {8, 64, 16});
    const Cost down = costOf("aiter::ck_moe_stage2",
                             {bf16({3, 2, 32}), w1, w2, ids, ids, ids, bf16({3, 64}), scalar("2")});
    CHECK(down.flops == 2 * 6 * 64 * 32);
    CHECK(down.bytesAtMost == 6 * 1024 + 384 + 384);

    const Cost marlin =
        costOf("_moe_C::moe_wna16_marlin_gemm",
               {bf16({3, 64}), none(), tensor("int", {8, 4, 256}), none(), bf16({8, 2, 128}), ids,
                ids, ids, fp32({3, 2}), scalar("8"), scalar("2"), scalar("False"), scalar("77"),
                scalar("3"), scalar("128"), scalar("64"), scalar("True")});
    CHECK(marlin.flops == 2 * 6 * 128 * 64);
    CHECK(marlin.bytes == 2 * (4096 + 512) + 384 + 6 * 256);

    const Cost sorted =
        costOf("_C::cutlass_moe_mm", {bf16({6, 16}), bf16({6, 32}), bf16({8, 16, 32})});
    CHECK(sorted.bytesAtMost == 6 * 1024 + 384 + 192);
    const Cost grouped =
        costOf("aten::_grouped_mm", {bf16({6, 32}), bf16({8, 32, 16}), tensor("int", {8})});
    CHECK(grouped.bytes == 1024 + 384 + 192);
    CHECK(grouped.bytesAtMost == sorted.bytesAtMost);
}

}  // namespace roofwalk::test
