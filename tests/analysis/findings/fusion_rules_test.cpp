#include "tests/support/catch.h"
#include "tests/support/eager_ops.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

const Arg kScoresArg = bf16({2, 4, 512, 512});
const Arg kFlatScores = bf16({8, 512, 512});
const Arg kHeadsArg = bf16({8, 512, 64});

void addEagerAttention(EagerOps& ops) {
    ops.add("bmm", {kHeadsArg, bf16({8, 64, 512})});
    ops.add("div", {kScoresArg, tensor("double", {})});
    ops.add("_softmax", {kScoresArg, scalar("-1"), scalar("False")});
    ops.add("copy_", {kHeadsArg, kHeadsArg});
    ops.add("bmm", {kFlatScores, kHeadsArg});
}

const Arg kStatesArg = fp32({4, 256, 1024});
const Arg kRowsArg = fp32({4, 256, 1});
const Arg kWeightArg = fp32({1024});

void addRowMean(EagerOps& ops) {
    ops.add("mean", {kStatesArg, scalarList({-1}), scalar("True"), none()});
}

void addRotateHalf(EagerOps& ops) {
    const Arg whole = bf16({4, 8, 256, 64}), table = bf16({1, 1, 256, 64});
    ops.add("mul", {whole, table});
    ops.add("neg", {bf16({4, 8, 256, 32})});
    ops.add("cat", {tensorList({{4, 8, 256, 32}, {4, 8, 256, 32}}), scalar("-1")});
    ops.add("mul", {whole, table});
    ops.add("add", {whole, whole, scalar("1")});
}

}  // namespace

TEST_CASE("unfused attention is found by the shape that runs through it", "[findings]") {
    EagerOps ops;
    for (const char* module : {"Attn_0", "Attn_1"})
        ops.trace.module(module, [&] { addEagerAttention(ops); });
    const auto finding = findingOf(ops.trace, "unfused-attention");
    REQUIRE(finding);
    CHECK(finding->occurrences == 2);
    CHECK(finding->time == 800us);  // the copy of V is not part of it
    CHECK(finding->example.size() == 4);
    CHECK_FALSE(finding->likely);
    CHECK(finding->saving->low > 600us);
    CHECK_CONTAINS(wordsOf(*finding),
                   "Blocks 2; Time 800 µs; Of bf16[2,4,512,512]; Called from Attn");
    CHECK_CONTAINS(wordsOf(*finding), "Flash Attention");
    CHECK_CONTAINS(wordsOf(*finding), "replay TRACE --finding unfused-attention -o");
}

TEST_CASE("attention's backward pass is found too", "[findings]") {
    EagerOps ops;
    ops.add("bmm", {kFlatScores, kHeadsArg});
    ops.add("bmm", {kHeadsArg, bf16({8, 64, 512})});
    ops.add("_softmax_backward_data", {kScoresArg, kScoresArg, scalar("-1"), scalar("15")});
    ops.add("bmm", {bf16({8, 64, 512}), kFlatScores});
    ops.add("bmm", {kFlatScores, kHeadsArg});
    CHECK(findingOf(ops.trace, "unfused-attention")->time == 500us);
}

TEST_CASE("without shapes, attention is only likely", "[findings]") {
    EagerOps ops{.shapes = false};
    addEagerAttention(ops);
    const auto finding = findingOf(ops.trace, "unfused-attention");
    REQUIRE(finding);
    CHECK(finding->likely);
    CHECK(finding->saving->high == 300us);  // all but the two matmuls
}

TEST_CASE("a router's softmax between matmuls is not attention", "[findings]") {
    EagerOps ops;
    ops.add("mm", {bf16({128, 512}), bf16({512, 16})});
    ops.add("_softmax", {bf16({128, 16}), scalar("-1"), scalar("False")});
    ops.add("bmm", {bf16({128, 1, 16}), bf16({128, 16, 512})});
    CHECK_FALSE(findingOf(ops.trace, "unfused-attention"));
}

TEST_CASE("a softmax over the queries is not attention", "[findings]") {
    EagerOps ops;
    ops.add("bmm", {kHeadsArg, bf16({8, 64, 512})});
    ops.add("_softmax", {kScoresArg, scalar("-2"), scalar("False")});
    ops.add("bmm", {kFlatScores, kHeadsArg});
    CHECK_FALSE(findingOf(ops.trace, "unfused-attention"));
}

TEST_CASE("scaling rows to unit length is not an RMS norm", "[findings]") {
    EagerOps ops;
    ops.add("pow", {kStatesArg, scalar("2")});
    ops.add("sum", {kStatesArg, scalarList({-1}), scalar("True"), none()});
    ops.add("sqrt", {kRowsArg});
    ops.add("div", {kStatesArg, kRowsArg});
    CHECK_FALSE(findingOf(ops.trace, "unfused-norm"));
}

TEST_CASE("a layer norm that applies its weight before dividing is found whole", "[findings]") {
    EagerOps ops;
    addRowMean(ops);
    ops.add("sub", {kStatesArg, kRowsArg});
    ops.add("mul", {kWeightArg, kStatesArg});
    ops.add("std", {kStatesArg, scalarList({-1})});
    ops.add("add", {kRowsArg, tensor("double", {})});
    ops.add("div", {kStatesArg, kRowsArg});
    const Finding finding = findingOf(ops.trace, "unfused-norm").value();
    CHECK(finding.time == 600us);
    CHECK_CONTAINS(wordsOf(finding), "functional.layer_norm");
    CHECK_CONTAINS(wordsOf(finding), "biased variance");
}

TEST_CASE("an RMS norm written out is found with its casts, without the residual", "[findings]") {
    EagerOps ops;
    const Arg narrow = bf16({4, 256, 1024});
    ops.add("add", {narrow, narrow, scalar("1")});
    ops.add("copy_", {kStatesArg, narrow});
    ops.add("pow", {kStatesArg, scalar("2")});
    addRowMean(ops);
    ops.add("add", {kRowsArg, tensor("double", {}), scalar("1")});
    ops.add("rsqrt", {kRowsArg});
    ops.add("mul", {kStatesArg, kRowsArg});
    ops.add("copy_", {narrow, kStatesArg});
    ops.add("mul", {bf16({1024}), narrow});
    ops.add("add", {narrow, narrow, scalar("1")});
    const auto finding = findingOf(ops.trace, "unfused-norm");
    REQUIRE(finding);
    CHECK(finding->time == 800us);
    CHECK_CONTAINS(wordsOf(*finding), "functional.rms_norm");
}

TEST_CASE("a layer norm written out is found", "[findings]") {
    EagerOps ops;
    const bool byVariance = GENERATE(true, false);
    addRowMean(ops);
    if (byVariance) {
        ops.add("var", {kStatesArg, scalarList({-1})});
    } else {
        ops.add("sub", {kStatesArg, kRowsArg});
        ops.add("pow", {kStatesArg, scalar("2")});
        addRowMean(ops);
    }
    ops.add("sub", {kStatesArg, kRowsArg});
    ops.add("add", {kRowsArg, tensor("double", {})});
    ops.add("sqrt", {kRowsArg});
    ops.add("div", {kStatesArg, kRowsArg});
    ops.add("mul", {kWeightArg, kStatesArg});
    ops.add("add", {kStatesArg, kWeightArg});
    const auto finding = findingOf(ops.trace, "unfused-norm");
    REQUIRE(finding);
    CHECK(finding->time == (byVariance ? 800us : 1000us));
    CHECK_CONTAINS(wordsOf(*finding), "functional.layer_norm");
}

TEST_CASE("a root-mean-square error is not a norm", "[findings]") {
    EagerOps ops;
    ops.add("pow", {kStatesArg, scalar("2")});
    addRowMean(ops);
    ops.add("sqrt", {kRowsArg});
    ops.add("mul", {kRowsArg, tensor("double", {})});
    CHECK_FALSE(findingOf(ops.trace, "unfused-norm"));
}

TEST_CASE("rotating queries and keys is one rotary embedding, and no other chain", "[findings]") {
    EagerOps ops;
    for (int layer = 0; layer < 3; ++layer) {
        addRotateHalf(ops);
        addRotateHalf(ops);
        ops.add("mm", {bf16({8, 8}), bf16({8, 8})});
    }
    CHECK(findingOf(ops.trace, "unfused-rope")->occurrences == 3);
    CHECK(findingOf(ops.trace, "unfused-rope")->time == 3000us);
    CHECK_FALSE(findingOf(ops.trace, "fusable-chain"));
}

TEST_CASE("a negated tensor joined to a different one is not a rotation", "[findings]") {
    EagerOps ops;
    ops.add("neg", {bf16({8, 32})});
    ops.add("cat", {tensorList({{8, 32}, {8, 96}}), scalar("-1")});
    ops.add("mul", {bf16({8, 128}), bf16({8, 128})});
    ops.add("add", {bf16({8, 128}), bf16({8, 128})});
    CHECK_FALSE(findingOf(ops.trace, "unfused-rope"));
}

TEST_CASE("an elementwise chain must repeat under one call site", "[findings]") {
    const auto chainOf = [](int repeats, const char* secondModule) {
        EagerOps ops;
        for (int count = 0; count < repeats; ++count) {
            ops.trace.module("Act_0", [&] { ops.add("sigmoid", {kStatesArg}); });
            ops.trace.module(secondModule, [&] { ops.add("mul", {kStatesArg, kStatesArg}); });
            ops.add("mm", {bf16({8, 8}), bf16({8, 8})});
        }
        return findingOf(ops.trace, "fusable-chain");
    };
    CHECK(chainOf(2, "Act_0")->time == 400us);
    CHECK(chainOf(2, "Act_0")->saving->high == 200us);
    CHECK_FALSE(chainOf(1, "Act_0"));
    CHECK_FALSE(chainOf(2, "Gate_0"));
}

TEST_CASE("findings on the same kernels name each other, and count once in the total",
          "[findings]") {
    EagerOps ops;
    addEagerAttention(ops);
    const Findings findings = findingsOf(breakDown(ops.trace.profile()));
    REQUIRE(findings.ranked.front().rule == ruleNamed("unfused-attention"));
    CHECK(findings.headline.rest == "Unfused attention takes 80% of GPU time.");
    Nanos added{};
    for (const Finding& finding : findings.ranked) {
        added += finding.saving->high;
        if (finding.rule == ruleNamed("slow-reduction")) {
            CHECK(finding.overlaps == std::vector<std::size_t>{0});
            CHECK(finding.partOf == 0);
        }
    }
    CHECK(added > 500us);
    CHECK(findings.totalSaving->high < 500us);
    CHECK(findings.totalSaving->high >= findings.ranked.front().saving->high);
}

}  // namespace roofwalk::test
