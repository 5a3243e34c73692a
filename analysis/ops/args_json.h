#pragma once

#include <nlohmann/json_fwd.hpp>

#include "analysis/ops/op_args.h"

// An op's inputs as PyTorch spells them, which is also the form of bundles and of our JSON.
namespace roofwalk {

// From an object with "Input Dims", "Input type", "Input Strides" and "Concrete Inputs".
// Never throws; nonsense gives Shapes::Malformed.
OpArgs parseOpArgs(const nlohmann::json& eventArgs);

// The reverse: an object with those of the four keys that were recorded.
nlohmann::json opArgsJson(const OpArgs& args);

}  // namespace roofwalk
