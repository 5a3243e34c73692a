#pragma once

#include <span>

#include "analysis/ops/op_args.h"

namespace roofwalk {

// For arguments of which only the sizes were recorded: gives the tensors the dtype that the op's
// kernels are compiled for. Where their names leave any doubt, a dtype stays unknown.
OpArgs withTypesOfKernels(OpArgs args, std::string_view op,
                          std::span<const std::string_view> kernels);

}  // namespace roofwalk
