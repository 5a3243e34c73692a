#include "analysis/ops/op_args.h"

#include <nlohmann/json.hpp>

#include "analysis/ops/args_json.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {

TEST_CASE("each kind of slot is read, and only as its own kind", "[cost]") {
    const OpArgs args = argsOf({bf16({2, 3}), scalar("-1"), scalar("True"), scalarList({4, 5}),
                                none(), tensorList({{2}, {3, 4}}), scalar("0.5")});
    REQUIRE(args.shapes == Shapes::Recorded);
    CHECK(args.tensor(0)->bytes() == 12);
    CHECK(args.integer(1) == -1);
    CHECK(args.flag(2) == true);
    CHECK(args.integers(3) == Dims{4, 5});
    CHECK(args.slots[5].list[1].elements() == 12);
    CHECK(args.real(6) == 0.5);
    CHECK(!args.tensor(1));
    CHECK(!args.integer(0));
    CHECK(!args.flag(99));
    CHECK(shapeText(args) == "bf16[2,3] × {[2], [3,4]}");
}

TEST_CASE("arguments survive being written and read again", "[cost]") {
    const auto recorded = nlohmann::json::parse(
        "{" + inputsJson({bf16({2, 3}, {1, 2}), scalar("1"), none(), scalarList({7})}) + "}");
    CHECK(opArgsJson(parseOpArgs(recorded)) == recorded);
}

TEST_CASE("a dimension of stride 0 is stored once", "[cost]") {
    const Tensor expanded{DType::Fp32, {8, 100, 4}, {4, 0, 1}};
    CHECK(expanded.elements() == 3200);
    CHECK(expanded.bytes() == 128);
    CHECK(!expanded.isContiguous());
    CHECK(Tensor{DType::Fp32, {8, 1, 4}, {4, 99, 1}}.isContiguous());
}

TEST_CASE("the capitalised types of 2021 are not tensors", "[cost]") {
    const OpArgs args = parseOpArgs(nlohmann::json::parse(
        R"({"Input dims": [[4], [], [], []], "Input type": ["float", "Int", "Double", "double"]})"));
    CHECK(args.slots[1].kind == ArgKind::Scalar);
    CHECK(args.slots[2].kind == ArgKind::Scalar);
    CHECK(args.tensor(3)->dtype == DType::Fp64);
}

TEST_CASE("nonsense shapes are malformed", "[cost]") {
    const std::string dims = GENERATE("[[-1]]", "[[1.5]]", "[[\"a\"]]", "[3]", "\"x\"",
                                      "[[1], [2]]", "[[18446744073709551615]]", "[[[1], 2]]");
    CAPTURE(dims);
    const auto event =
        nlohmann::json::parse(R"({"Input type": ["float"], "Input Dims": )" + dims + "}");
    CHECK(parseOpArgs(event).shapes == Shapes::Malformed);
}

TEST_CASE("sizes that were re-saved as reals or text are still sizes", "[cost]") {
    const auto event =
        nlohmann::json::parse(R"({"Input type": ["float"], "Input Dims": [[64.0, "8"]]})");
    CHECK(parseOpArgs(event).tensor(0)->dims == Dims{64, 8});
}

TEST_CASE("dtypes are known by every spelling", "[cost]") {
    CHECK(parseDType("c10::BFloat16") == DType::Bf16);
    CHECK(parseDType("BFloat16") == DType::Bf16);
    CHECK(parseDType("struct c10::Half") == DType::Fp16);
    CHECK(parseDType("c10::Float8_e4m3fnuz") == DType::Fp8);
    CHECK(parseDType("long unsigned int") == DType::Int64);
    CHECK(parseDType("Scalar") == DType::Unknown);
    CHECK(dtypeOfCode(15) == DType::Bf16);
    CHECK(dtypeOfCode(11) == DType::Bool);
    CHECK(dtypeOfCode(-1) == DType::Unknown);
}

}  // namespace roofwalk::test
