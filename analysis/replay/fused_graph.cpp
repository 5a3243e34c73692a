#include "analysis/replay/fused_graph.h"

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Empty if the text has no `start`.
std::string_view commentAfter(std::string_view text, std::string_view start) {
    const std::size_t at = text.find(start);
    return at == std::string_view::npos ? std::string_view() : text.substr(at + start.size());
}

// The names in "aten.mul, aten.sum" or "%buf0,%mul_1".
std::vector<std::string> listedGraphNames(std::string_view list) {
    std::vector<std::string> names;
    for (std::string_view name : split(list, ',')) {
        name = trim(name);
        if (!name.empty()) names.emplace_back(name.substr(name.starts_with('%') ? 1 : 0));
    }
    return names;
}

}  // namespace

FusedGraph fusedGraphIn(std::string_view comment) {
    const std::string_view ops = commentAfter(comment, "Original ATen: [");
    FusedGraph graph{.originalOps = listedGraphNames(ops.substr(0, ops.find(']')))};
    for (const std::string_view line : split(commentAfter(comment, "Graph fragment:"), '\n')) {
        const std::string_view text = trim(commentAfter(line, "#"));
        if (text.starts_with('%')) graph.fragment.emplace_back(text);
        if (text.starts_with("return "))
            graph.results = listedGraphNames(commentAfter(text, "return "));
    }
    return graph;
}

}  // namespace roofwalk
