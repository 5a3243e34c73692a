#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace roofwalk {

// The output tile that one block computes, in PyTorch's M and N (BLAS names swap them).
struct Tile {
    std::int64_t m = 0;
    std::int64_t n = 0;
};

// A rule of some list, and which of its patterns matched.
struct RuleMatch {
    std::size_t rule = 0;
    std::size_t pattern = 0;
};

// What a kernel's name alone says.
struct KernelName {
    std::string full;           // as in the trace
    std::string shortName;      // demangled, without return type, namespaces or parameters
    std::string qualifiedName;  // the short name with its namespaces: what rules match
    std::string library;        // "cuBLAS", "Triton"; empty when unknown
    std::optional<Tile> tile;
    std::string inductorKind;  // "pointwise", "persistent reduction"; empty unless Inductor's
    std::vector<std::string> fusedOps;  // of an Inductor kernel: "add", "native_layer_norm"
    bool isLayoutTranspose = false;     // changes a convolution's memory layout
    std::optional<RuleMatch> rule;      // the first built-in rule that matches
};

KernelName decodeKernelName(std::string_view name);

enum class TritonOrigin : std::uint8_t { None, Generated, HandWritten, ProbablyHandWritten };
std::string_view tritonOriginKey(TritonOrigin origin);  // "hand-written", as in JSON and bundles

}  // namespace roofwalk
