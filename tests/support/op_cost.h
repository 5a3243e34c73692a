#pragma once

#include "analysis/ops/cost/cost.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {

// `inputs` as they would be after a trip through a trace.
OpArgs argsOf(const std::vector<Arg>& inputs);

CostResult resultOf(std::string_view op, const std::vector<Arg>& inputs,
                    std::string_view kernel = "kernel");
// These throw if the op has no cost, or has one.
Cost costOf(std::string_view op, const std::vector<Arg>& inputs,
            std::string_view kernel = "kernel");
NoCost whyNoCost(std::string_view op, const std::vector<Arg>& inputs);

}  // namespace roofwalk::test
