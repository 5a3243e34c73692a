#pragma once

namespace roofwalk {

// Sums over a batch's requests, each of q new tokens and k keys. The keys include the new tokens.
struct RequestSums {
    double queries = 0;       // Σ q
    double keys = 0;          // Σ k
    double querySquares = 0;  // Σ q²
    double products = 0;      // Σ q × k
};

// The lengths that a serving engine's mark gives for one forward pass.
struct StepLoad {
    RequestSums prefill;
    RequestSums decode;
};

}  // namespace roofwalk
