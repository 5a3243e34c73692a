#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/ops/op_args.h"

// An op's inputs as the profiler writes them. Bundles and our JSON output use the same form.
namespace roofwalk {

// From an event's args: "Input Dims", "Input type", "Input Strides" and "Concrete Inputs".
// Never throws; nonsense gives Shapes::Malformed.
OpArgs parseOpArgs(const nlohmann::json& eventArgs);

// The reverse: an object with those of the four keys that were recorded.
nlohmann::json opArgsJson(const OpArgs& args);

}  // namespace roofwalk
