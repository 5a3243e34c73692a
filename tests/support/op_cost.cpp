#include "tests/support/op_cost.h"

#include <nlohmann/json.hpp>

#include "analysis/ops/args_json.h"

namespace roofwalk::test {

OpArgs argsOf(const std::vector<Arg>& inputs) {
    return parseOpArgs(nlohmann::json::parse("{" + inputsJson(inputs) + "}"));
}

CostResult resultOf(std::string_view op, const std::vector<Arg>& inputs, std::string_view kernel) {
    return opCost({op, argsOf(inputs), std::span(&kernel, 1)});
}

Cost costOf(std::string_view op, const std::vector<Arg>& inputs, std::string_view kernel) {
    const CostResult result = resultOf(op, inputs, kernel);
    if (const NoCost* reason = std::get_if<NoCost>(&result)) {
        throw std::runtime_error(std::string(noCostText(*reason)));
    }
    return std::get<Cost>(result);
}

NoCost whyNoCost(std::string_view op, const std::vector<Arg>& inputs) {
    return std::get<NoCost>(resultOf(op, inputs));
}

}  // namespace roofwalk::test
