#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roofwalk {

// What the comment above a kernel in Inductor's wrapper says that it computes.
struct FusedGraph {
    std::vector<std::string> originalOps;  // "aten._softmax", before they were decomposed
    std::vector<std::string> fragment;     // a line for each input and decomposed op
    std::vector<std::string> results;      // the nodes and buffers that the kernel's parts store
};

FusedGraph fusedGraphIn(std::string_view comment);

}  // namespace roofwalk
