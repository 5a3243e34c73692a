#include "analysis/triton/provenance.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

// Empty if it is missing or huge: a kernel's figures do not depend on it.
std::string debuggingFile(const std::filesystem::path& path) {
    constexpr std::uintmax_t kLargest = 64 << 20;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored) ||
        std::filesystem::file_size(path, ignored) > kLargest)
        return {};
    try {
        return validUtf8(readTextFile(path));
    } catch (const Error&) {
        return {};
    }
}

// Takes off `text` what stands before `end`, and `end`. All of it, if there is no `end`.
std::string_view takeUpTo(std::string_view& text, std::string_view end) {
    const std::string_view taken = text.substr(0, text.find(end));
    text.remove_prefix(std::min(taken.size() + end.size(), text.size()));
    return taken;
}

// From lines such as `File "model.py", line 12, in forward`.
ModelStack stackInTraceback(std::string_view traceback) {
    ModelStack stack;
    for (std::string_view line : split(traceback, '\n')) {
        if (!trim(line).starts_with("File \"")) continue;
        takeUpTo(line, "\"");
        const std::string_view file = takeUpTo(line, "\", line ");
        if (const auto number = parseInteger(takeUpTo(line, ", in ")))
            stack.push_back(fmt::format("{}({}): {}", file, *number, trim(line)));
    }
    return stack;
}

// From the lines "#   hidden_states => add_3, mul_4" of a kernel's comment.
std::set<std::string_view> atenNodesIn(std::string_view comment) {
    std::set<std::string_view> nodes;
    for (std::string_view line : split(takeUpTo(comment, "Graph fragment:"), '\n')) {
        takeUpTo(line, " => ");
        for (const std::string_view node : split(line, ',')) nodes.insert(trim(node));
    }
    nodes.erase("");
    return nodes;
}

// TORCH_COMPILE_DEBUG prints the graph beside its wrapper. Each run of nodes stands below a comment
// such as "# File: model.py:12 in forward, code: x = x + 1".
std::vector<ModelStack> stacksInPrintedGraph(const WrapperComment& comment) {
    const std::string graph = debuggingFile(comment.file.parent_path() / "fx_graph_transformed.py");
    const std::set<std::string_view> nodes = atenNodesIn(comment.text);
    std::vector<ModelStack> stacks;
    std::string frame;
    for (const std::string_view indented : split(graph, '\n')) {
        std::string_view line = trim(indented);
        if (line.starts_with("# No stacktrace")) {
            frame.clear();
        } else if (line.starts_with('#') && contains(line, "File: ")) {
            takeUpTo(line, "File: ");
            const std::string_view place = takeUpTo(line, ", code:");
            const std::size_t in = place.rfind(" in "), colon = place.rfind(':', in);
            if (in == std::string_view::npos || colon == std::string_view::npos) continue;
            frame = fmt::format("{}({}): {}", place.substr(0, colon),
                                place.substr(colon + 1, in - colon - 1), place.substr(in + 4));
        } else if (!frame.empty() && nodes.contains(line.substr(0, line.find_first_of(": ")))) {
            stacks.push_back({frame});
        }
    }
    return stacks;
}

}  // namespace

Provenance::Provenance(std::span<const std::filesystem::path> jsonFiles) {
    for (const std::filesystem::path& file : jsonFiles) {
        if (!containsAny(file.filename().string(), {"kernel_stack_traces", "kernel_information"}))
            continue;
        const auto kernels = nlohmann::json::parse(debuggingFile(file), nullptr, false);
        if (!kernels.is_object()) continue;
        for (const auto& [key, entry] : kernels.items()) {
            // A key is the kernel's name and the number of one of its calls: "triton_poi_0:3".
            std::vector<ModelStack>& stacks = m_stacksOfKernel[key.substr(0, key.find(':'))][file];
            for (const auto& traceback :
                 entry.contains("stack_traces") ? entry["stack_traces"] : entry) {
                if (traceback.is_string())
                    stacks.push_back(stackInTraceback(traceback.get_ref<const std::string&>()));
            }
        }
    }
}

std::vector<ModelStack> Provenance::stacksOf(const std::string& kernel,
                                             const TritonSource& source) const {
    for (const WrapperComment& comment : source.comments) {
        if (auto stacks = stacksInPrintedGraph(comment); !stacks.empty()) return stacks;
    }
    const auto listed = m_stacksOfKernel.find(kernel);
    if (listed == m_stacksOfKernel.end()) return {};
    // Graphs number their kernels afresh, so two files may mean different kernels.
    const std::vector<ModelStack>& stacks = listed->second.begin()->second;
    const bool allAgree = std::ranges::all_of(
        listed->second, [&](const auto& file) { return file.second == stacks; });
    return allAgree ? stacks : std::vector<ModelStack>();
}

std::vector<std::string> sourceNodesOf(const TritonSource& source) {
    std::vector<std::string> names;
    if (source.comments.empty()) return names;
    std::string_view comment = source.comments.front().text;
    takeUpTo(comment, "Source Nodes: [");
    for (const std::string_view name : split(takeUpTo(comment, "]"), ',')) {
        if (!trim(name).empty()) names.push_back(validUtf8(trim(name)));
    }
    return names;
}

}  // namespace roofwalk
