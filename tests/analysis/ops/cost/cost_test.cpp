#include "analysis/ops/cost/cost.h"

#include <cmath>
#include <random>

#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/ops/args_json.h"
#include "analysis/ops/cost/model.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {
namespace {

std::vector<std::string> everyModelledOp() {
    std::vector<std::string> ops{"aten::_foreach_add_", "triton_poi_fused_add_0",
                                 "triton_red_fused_sum_1", "triton_tem_fused_bmm_2", "kernel_3"};
    for (const OpModel& row : opModels()) {
        for (const std::string_view op : split(row.ops, ' ')) {
            const bool isAten = !contains(op, "::") && toLower(op) == op;
            ops.push_back((isAten ? "aten::" : "") + std::string(op));
        }
    }
    return ops;
}

// Mostly small equal sizes, so that many calls get past the models' shape checks.
class HostileArguments {
public:
    OpArgs next(std::span<const std::string_view> names) {
        OpArgs args{.shapes = Shapes::Recorded};
        const std::size_t rank = below(6);
        const std::size_t count = below(4) > 0 ? std::max<std::size_t>(names.size(), 4) : below(16);
        while (args.slots.size() < count) args.slots.push_back(argument(args.slots.size(), rank));
        return args;
    }

private:
    std::size_t below(std::size_t limit) { return m_random() % limit; }

    Tensor tensor(std::size_t rank) {
        constexpr std::array<std::int64_t, 5> kOddSizes{0, 1, 3, 1LL << 31, INT64_MAX};
        Tensor made{static_cast<DType>(below(15)), Dims(below(8) > 0 ? rank : below(6), 2)};
        for (std::int64_t& size : made.dims) {
            if (below(8) == 0) size = kOddSizes[below(kOddSizes.size())];
            made.strides.push_back(static_cast<std::int64_t>(below(3)));
        }
        return made;
    }

    Argument argument(std::size_t slot, std::size_t rank) {
        constexpr std::array kValues{"",
                                     "0",
                                     "1",
                                     "-1",
                                     "True",
                                     "False",
                                     "1e308",
                                     "nan",
                                     "15",
                                     "-1e308",
                                     "9223372036854775807",
                                     "-9223372036854775808"};
        constexpr std::array kLists{"",       "[]",           "[0]",
                                    "[1]",    "[2, 2]",       "[-1, -7]",
                                    "[True]", "[1, 1, 1, 1]", "[9223372036854775807]",
                                    "[,"};
        switch (slot < 3 && below(3) > 0 ? 0 : below(5)) {
        case 0: return {.kind = ArgKind::Tensor, .tensor = tensor(rank)};
        case 1: return {.kind = ArgKind::Scalar, .value = kValues[below(kValues.size())]};
        case 2: return {.kind = ArgKind::ScalarList, .value = kLists[below(kLists.size())]};
        case 3: return {.kind = ArgKind::TensorList, .list = std::vector(below(3), tensor(rank))};
        default: return {};
        }
    }

    std::mt19937 m_random{4};
};

}  // namespace

TEST_CASE("costs agree with PyTorch's flop counter and with the sizes of its results", "[cost]") {
    const auto file = nlohmann::json::parse(
        readTextFile(ROOFWALK_TESTS_DIR "/analysis/ops/cost/pytorch_cases.json"));
    REQUIRE(!file["cases"].empty());
    for (const nlohmann::json& recorded : file["cases"]) {
        INFO(recorded.dump());
        const CostResult result =
            opCost({recorded["op"].get<std::string>(), parseOpArgs(recorded["args"])});
        const Cost* cost = std::get_if<Cost>(&result);
        REQUIRE(cost);
        INFO(cost->arithmetic);
        if (recorded.contains("flops")) CHECK(cost->flops == recorded["flops"].get<double>());
        if (recorded.contains("bytes")) CHECK(cost->bytes == recorded["bytes"].get<double>());
    }
}

TEST_CASE("hostile arguments give a sane cost or none", "[cost]") {
    HostileArguments hostile;
    const std::array<std::string_view, 2> kernels{
        "gemm_codegen_forward<float, float, float, 1>",
        "multi_tensor_apply<Metadata<4>, Functor<float, 1>>"};
    const std::array<std::int64_t, 2> grids{1, 2000};
    const auto isSane = [](double amount) { return std::isfinite(amount) && amount >= 0; };
    int costed = 0;
    for (const std::string& op : everyModelledOp()) {
        for (int round = 0; round < 60; ++round) {
            const OpArgs args = hostile.next(argumentNames(op));
            const CostResult result =
                opCost({.name = op,
                        .args = args,
                        .kernels = kernels,
                        .tritonSettings = round % 2 ? "XBLOCK=1" : "",
                        .gridsX = grids,
                        .forward = op.ends_with("Backward") ? &args : nullptr});
            const Cost* cost = std::get_if<Cost>(&result);
            if (!cost) continue;
            ++costed;
            if (!isSane(cost->bytes) || !isSane(cost->flops.value_or(0)) ||
                !isSane(cost->bytesAtMost.value_or(cost->bytes) - cost->bytes)) {
                FAIL(op << " " << opArgsJson(args).dump());
            }
        }
    }
    CHECK(costed > 5000);
}

TEST_CASE("no op has two models", "[cost]") {
    std::vector<std::string> ops = everyModelledOp();
    std::ranges::sort(ops);
    CHECK(std::ranges::adjacent_find(ops) == ops.end());
}

TEST_CASE("an unknown cost says why", "[cost]") {
    CHECK(whyNoCost("aten::mm", {}) == NoCost::ShapesNotRecorded);
    CHECK(whyNoCost("aten::mm", {bf16({2, 3}), bf16({4, 5})}) == NoCost::ShapesDisagree);
    CHECK(whyNoCost("aten::relu", {bf16({1LL << 40, 1LL << 40}, {1, 1})}) ==
          NoCost::ShapesMalformed);
    CHECK(whyNoCost("aten::index", {bf16({8, 8}), none()}) == NoCost::HiddenArgument);
    CHECK(whyNoCost("aten::relu", {tensor("c10::Novel", {8})}) == NoCost::HiddenArgument);
    CHECK(whyNoCost("mine::op", {bf16({8})}) == NoCost::NoModel);
    CHECK(whyNoCost("relu", {bf16({8})}) == NoCost::NoModel);
}

TEST_CASE("the working shows every number", "[cost]") {
    CHECK(costOf("aten::addmm", {bf16({50}), bf16({20, 30}), bf16({30, 50})}).arithmetic ==
          "FLOPs = 2 × M × N × K = 2 × 20 × 50 × 30 = 60,000\n"
          "Read A: 600 × 2 B = 1,200\n"
          "Read B: 1,500 × 2 B = 3,000\n"
          "Read bias: 50 × 2 B = 100\n"
          "Write output: 1,000 × 2 B = 2,000\n"
          "Bytes = 6,300");
    CHECK(argumentNames("aten::addmm").front() == "bias");
}

}  // namespace roofwalk::test
