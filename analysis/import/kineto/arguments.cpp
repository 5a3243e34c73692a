#include "analysis/import/kineto/arguments.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/base/units.h"
#include "analysis/ops/args_json.h"
#include "analysis/trace/copy_name.h"

namespace roofwalk {
namespace {

using nlohmann::json;

constexpr std::array kFactArguments = std::to_array<std::string_view>({
    "Input Dims",
    "Input dims",
    "Input type",
    "Input Strides",
    "Concrete Inputs",
    "Call stack",
    "grid",
    "block",
    "registers per thread",
    "shared memory",
    "bytes",
    "kind",
    "kernel",
    "kernel_backend",
    "kernel_file",
    "kernel_hash",
    "kernel_kwargs",
    "kernel_flop",
    "kernel_num_gb",
    "num_warps",
    "num_stages",
    "Collective name",
    "In msg nelems",
    "Out msg nelems",
    "Group size",
    "dtype",
    "Process Group Name",
    "Process Group Ranks",
    "Rank",
    "rank",
});

// A number or a string, as text: AMD's launch calls write their numbers as strings.
std::string scalarArgument(const json& value) {
    if (value.is_number_integer()) return std::to_string(value.get<std::int64_t>());
    return value.is_string() ? value.get<std::string>() : "";
}

// Not negative.
std::optional<std::int64_t> countArgument(const json& value) {
    const std::optional<std::int64_t> count = parseInteger(scalarArgument(value));
    return count >= 0 ? count : std::nullopt;
}

std::optional<Extents> extentsArgument(const json& list) {
    if (!list.is_array() || list.size() != 3) return std::nullopt;
    Extents extents{};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        extents[axis] = countArgument(list[axis]).value_or(0);
        if (extents[axis] < 1 || extents[axis] > UINT32_MAX) return std::nullopt;
    }
    return extents;
}

// Inductor writes 0 for a count that it could not make.
std::optional<double> inductorCount(const json& arguments, std::string_view key, double unit) {
    const std::optional<double> count = numberField(arguments, key);
    return count > 0 ? std::optional(std::round(*count * unit)) : std::nullopt;
}

std::optional<TritonLaunch> tritonLaunchIn(const json& arguments) {
    if (textField(arguments, "kernel_backend") != "triton") return std::nullopt;
    return TritonLaunch{textField(arguments, "kernel_kwargs"),
                        countArgument(field(arguments, "num_warps")),
                        countArgument(field(arguments, "num_stages")),
                        textField(arguments, "kernel_file"),
                        textField(arguments, "kernel_hash"),
                        inductorCount(arguments, "kernel_flop", 1),
                        inductorCount(arguments, "kernel_num_gb", kGiga)};
}

CollectiveFacts collectiveFactsIn(const json& arguments) {
    const auto text = [&](std::string_view key) { return scalarArgument(field(arguments, key)); };
    return {.name = text("Collective name"),
            .dtype = parseDType(text("dtype")),
            .inputElements = parseInteger(text("In msg nelems")),
            .outputElements = parseInteger(text("Out msg nelems")),
            .groupSize = parseInteger(text("Group size")),
            .processGroup = text("Process Group Name"),
            .ranks = text("Process Group Ranks")};
}

// Files from 2021 have no frames, but a "Call stack" argument on each op, innermost first.
std::vector<std::string> callersIn(const json& arguments) {
    const std::string stack = textField(arguments, "Call stack");
    std::vector<std::string> callers;
    for (const std::string_view frame : split(stack, ';')) {
        if (!frame.empty()) callers.emplace_back(frame);
    }
    std::ranges::reverse(callers);
    return callers;
}

// HIP's launch calls have a hipMemcpyKind.
Copy copyIn(std::string_view name, const json& arguments) {
    const std::string kind = textField(arguments, "kind");
    Copy copy = copyNamed(name);
    if (kind == "1") copy.direction = CopyDirection::ToDevice;
    if (kind == "2") copy.direction = CopyDirection::ToHost;
    return copy;
}

}  // namespace

bool isFactArgument(std::string_view key) {
    return std::ranges::find(kFactArguments, key) != kFactArguments.end();
}

OpFacts parseOpFacts(std::string_view arguments) {
    const json parsed = json::parse(arguments, nullptr, false);
    return {parseOpArgs(parsed), tritonLaunchIn(parsed), collectiveFactsIn(parsed),
            callersIn(parsed)};
}

LaunchFacts parseLaunchFacts(std::string_view name, std::string_view arguments) {
    const json parsed = json::parse(arguments, nullptr, false);
    const std::optional<std::int64_t> rank = countField(parsed, "rank");
    return {.grid = extentsArgument(field(parsed, "grid")),
            .block = extentsArgument(field(parsed, "block")),
            .registers = countArgument(field(parsed, "registers per thread")),
            .sharedMemory = countArgument(field(parsed, "shared memory")),
            .kernel = textField(parsed, "kernel"),
            .bytes = countArgument(field(parsed, "bytes")),
            .copy = copyIn(name, parsed),
            .collective = collectiveFactsIn(parsed),
            .rank = rank ? rank : countField(parsed, "Rank")};
}

}  // namespace roofwalk
