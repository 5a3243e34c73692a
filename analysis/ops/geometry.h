#pragma once

#include "analysis/ops/op_args.h"

// The sizes that say what work a call does, read from its arguments as its cost model reads them.
namespace roofwalk {

// batch × [m,k]·[k,n]. A vector operand is a matrix with one row or column.
struct MatmulShape {
    const Tensor* a = nullptr;
    const Tensor* b = nullptr;
    bool isBatched = false;
    std::int64_t batch = 1;
    std::int64_t m = 1;
    std::int64_t n = 1;
    std::int64_t k = 1;        // in elements of `a`
    std::int64_t packing = 1;  // values in each of those elements: two of fp4
};

// Nothing for an empty matmul, or for a grouped one, whose groups' sizes are not recorded.
std::optional<MatmulShape> matmulShapeOf(std::string_view op, const OpArgs& args);

// The axes that a reduction, softmax or scan runs along, as given: -1 is the last, and none is all.
std::optional<Dims> reducedAxesOf(std::string_view op, const OpArgs& args);

}  // namespace roofwalk
