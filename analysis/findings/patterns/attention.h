#pragma once

#include "analysis/findings/patterns/matcher.h"

// Recognising attention that is written as separate ops.
namespace roofwalk {

// PyTorch's, or one that someone has fused with its scale and mask.
bool isSoftmax(const OpOutline& op);

// The score matrices that one softmax works on. A matmul sees them with their batch axes merged
// and perhaps transposed, so this is all that the two can agree on.
struct Scores {
    double elements = 0;
    std::int64_t length = 0;  // of the last axis

    bool operator==(const Scores&) const = default;
    bool operator<(const Scores& other) const {
        return std::pair(elements, length) < std::pair(other.elements, other.length);
    }
};
Scores scoresIn(const Tensor& tensor);
// All the scores that a matmul may write, and all that it may read.
std::vector<Scores> scoresWrittenBy(const MatmulShape& matmul);
std::vector<Scores> scoresReadBy(const MatmulShape& matmul);

// Forward and backward, with their shapes and fused costs. The anchor is the softmax, or its `exp`.
std::vector<Occurrence> attentionBlocks(const RuleInput& input);

}  // namespace roofwalk
