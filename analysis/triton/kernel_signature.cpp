// Inductor states a kernel's types in its decorator: 'signature': {'in_ptr0': '*bf16', ...}.
#include <algorithm>
#include <array>

#include "analysis/base/text.h"
#include "analysis/triton/kernel_work.h"

namespace roofwalk {
namespace {

DType pointeeType(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, DType>, 13> kTypes{{
        {"bf16", DType::Bf16},
        {"fp16", DType::Fp16},
        {"fp32", DType::Fp32},
        {"fp64", DType::Fp64},
        {"i1", DType::Bool},
        {"i8", DType::Int8},
        {"u8", DType::UInt8},
        {"i16", DType::Int16},
        {"u16", DType::Int16},
        {"i32", DType::Int32},
        {"u32", DType::Int32},
        {"i64", DType::Int64},
        {"u64", DType::Int64},
    }};
    if (name.starts_with("fp8")) return DType::Fp8;
    const auto* found =
        std::ranges::find(kTypes, name, [](const auto& type) { return type.first; });
    return found == kTypes.end() ? DType::Unknown : found->second;
}

std::string_view withoutPythonQuotes(std::string_view text) {
    text = trim(text);
    return text.size() >= 2 && text.front() == '\'' ? text.substr(1, text.size() - 2) : text;
}

std::string_view metadataBetween(std::string_view code, std::string_view opening, char closing) {
    const std::size_t start = code.find(opening);
    if (start == std::string_view::npos) return {};
    code.remove_prefix(start + opening.size());
    return code.substr(0, code.find(closing));
}

}  // namespace

std::optional<ParsedKernel> parseKernel(std::string_view code) {
    const std::string_view signature = metadataBetween(code, "'signature': {", '}');
    const std::string_view mutated = metadataBetween(code, "'mutated_arg_names': [", ']');
    if (signature.empty()) return std::nullopt;
    std::optional<python::Function> function = python::parseKernelFunction(code);
    if (!function) return std::nullopt;

    std::map<std::string_view, std::string_view> types;
    for (const std::string_view entry : split(signature, ',')) {
        const std::vector<std::string_view> sides = split(entry, ':');
        if (sides.size() == 2) types[withoutPythonQuotes(sides[0])] = withoutPythonQuotes(sides[1]);
    }
    ParsedKernel kernel{.body = std::move(function->body)};
    for (const std::string_view name : function->parameters) {
        // Before PyTorch 2.6 the keys are positions.
        auto type = types.find(name);
        if (type == types.end()) type = types.find(std::to_string(kernel.parameters.size()));
        kernel.parameters.push_back(
            {.name = name,
             .overwritesInput =
                 name.starts_with("out_") && contains(mutated, "'" + std::string(name) + "'")});
        if (type != types.end() && type->second.starts_with('*'))
            kernel.parameters.back().pointsTo = pointeeType(type->second.substr(1));
    }
    return kernel;
}

}  // namespace roofwalk
