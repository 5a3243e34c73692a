#pragma once

#include <map>

#include "analysis/triton/triton_source.h"

namespace roofwalk {

// The Python stack of one op that Inductor fused, outermost first, in the profiler's spelling:
// "model.py(12): forward".
using ModelStack = std::vector<std::string>;

// Where in the model generated kernels came from, as far as Inductor's debugging files say.
class Provenance {
public:
    // Reads those that are Inductor's lists of each kernel's stack traces.
    explicit Provenance(std::span<const std::filesystem::path> jsonFiles);

    std::vector<ModelStack> stacksOf(const std::string& kernel, const TritonSource& source) const;

private:
    using StacksByFile = std::map<std::filesystem::path, std::vector<ModelStack>>;
    std::map<std::string, StacksByFile> m_stacksOfKernel;
};

// What the model calls the values that a kernel computes: "hidden_states", "gelu_1".
std::vector<std::string> sourceNodesOf(const TritonSource& source);

}  // namespace roofwalk
