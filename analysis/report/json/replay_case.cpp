#include "analysis/report/json/replay_case.h"

#include "analysis/base/text.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/profile/kernel_sources.h"
#include "analysis/replay/fused_graph.h"
#include "analysis/report/json/json_document.h"

namespace roofwalk {
namespace {

// The name after "torch.".
std::string torchDTypeName(DType dtype, std::string_view recorded) {
    switch (dtype) {
    case DType::Fp4Pair:
    case DType::Fp8: return toLower(recorded.substr(recorded.rfind(':') + 1));
    case DType::Fp16: return "float16";
    case DType::Bf16: return "bfloat16";
    case DType::Fp32: return "float32";
    case DType::Fp64: return "float64";
    case DType::UInt8: return "uint8";
    default: return (contains(recorded, "unsigned") ? "u" : "") + std::string(dtypeLabel(dtype));
    }
}

OutputJson replayTensorJson(const Tensor& tensor, const std::string& dtype) {
    return {{"dtype", dtype}, {"shape", tensor.dims}, {"strides", tensor.strides}};
}

// Null if it was not recorded. JSON has no infinities, so those stay text.
OutputJson replayScalarJson(std::string_view text) {
    text = trim(text);
    if (text == "True" || text == "False") return text == "True";
    if (const auto integer = parseInteger(text)) return *integer;
    if (const auto real = parseReal(text)) return *real;
    return isOneOf(text, {"inf", "-inf", "nan"}) ? OutputJson(text) : OutputJson();
}

OutputJson replayListJson(std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return {};
    text = trim(text.substr(1, text.size() - 2));
    OutputJson list = OutputJson::array();
    if (text.empty()) return list;
    for (const std::string_view item : split(text, ',')) list.push_back(replayScalarJson(item));
    return list;
}

OutputJson replayArgumentJson(const Argument& argument, std::string_view name, DType listType) {
    constexpr std::array kKinds{"none", "tensor", "tensor_list", "scalar", "scalar_list"};
    OutputJson json{{"name", name}, {"kind", kKinds[indexOf(argument.kind)]}};
    switch (argument.kind) {
    case ArgKind::None: break;
    case ArgKind::Scalar: json["value"] = replayScalarJson(argument.value); break;
    case ArgKind::ScalarList: json["value"] = replayListJson(argument.value); break;
    case ArgKind::Tensor:
        json.update(replayTensorJson(argument.tensor,
                                     torchDTypeName(argument.tensor.dtype, argument.type)));
        break;
    case ArgKind::TensorList:
        json["tensors"] = OutputJson::array();
        for (const Tensor& tensor : argument.list) {
            json["tensors"].push_back(replayTensorJson(tensor, torchDTypeName(listType, "")));
        }
    }
    return json;
}

OutputJson replayCallJson(const Breakdown& breakdown, const ReplayedCall& call) {
    const OpGroup& group = breakdown.profile->groups[call.group];
    const std::string_view kernel = kernelNameOn(*breakdown.profile, call.path);
    const DType listType = listElementType({group.name, group.args, std::span(&kernel, 1)});
    const std::vector<std::string_view> names = argumentNames(group.name);
    OutputJson arguments = OutputJson::array();
    for (const Argument& argument : group.args.slots) {
        const std::size_t slot = arguments.size();
        arguments.push_back(
            replayArgumentJson(argument, slot < names.size() ? names[slot] : "", listType));
    }
    const Cost* cost = group.knownCost();
    const auto peak = cost && breakdown.gpu ? peakRate(*breakdown.gpu, cost->math) : std::nullopt;
    return {{"op", group.name},
            {"id", group.id},
            {"category", categoryKey(group.category)},
            {"time_us", toMicros(call.time)},
            {"flops", cost ? orNull(cost->flops, jsonCount) : OutputJson()},
            {"bytes", cost ? jsonCount(cost->bytes) : OutputJson()},
            {"math", cost ? OutputJson(mathKey(cost->math)) : OutputJson()},
            {"peak_tflops", orNull(peak, [](double rate) { return rate / kTera; })},
            {"arguments", arguments}};
}

OutputJson tritonConfigJson(const TritonLaunch& launch) {
    OutputJson config = OutputJson::object();
    for (const std::string_view setting : split(launch.settings, ',')) {
        const auto sides = split(setting, '=');
        const OutputJson value = sides.size() == 2 ? replayScalarJson(sides[1]) : OutputJson();
        if (!value.is_null()) config[std::string(trim(sides[0]))] = value;
    }
    if (launch.warps) config["num_warps"] = *launch.warps;
    if (launch.stages) config["num_stages"] = *launch.stages;
    return config;
}

OutputJson replayedKernelJson(const Profile& profile, const ReplayedCall& call,
                              const std::optional<TritonSource>& source) {
    const OpGroup& group = profile.groups[call.group];
    const TritonSourceQuery query = tritonSourceQuery(profile, call.path);
    const bool hasComment = source && !source->comments.empty();
    const FusedGraph graph =
        hasComment ? fusedGraphIn(source->comments.front().text) : FusedGraph();
    return {{"kernel", query.kernel},
            {"kernel_id", kernelIdOf(query, group.id)},
            {"config", tritonConfigJson(group.triton.value_or(TritonLaunch()))},
            {"launched_by_op", group.wrapsTriton},
            {"original_ops", graph.originalOps},
            {"graph_fragment", graph.fragment},
            {"graph_results", graph.results}};
}

}  // namespace

std::string replayCaseJson(const Breakdown& breakdown, const ReplayPlan& plan,
                           const std::optional<TritonSource>& source,
                           const std::vector<LeftoverFile>& leftovers) {
    const Profile& profile = *breakdown.profile;
    OutputJson json = newJsonDocument();
    json[bundle::kOwnKey] = ROOFWALK_VERSION;
    json["kind"] = plan.kind;
    json["title"] = plan.title;
    json["trace"] = profile.name;
    json["gpu"] = orNull(breakdown.gpu, [&](const GpuSpec& gpu) {
        return OutputJson{{"name", gpu.name},
                          {"device_name", profile.gpu.name},
                          {"bandwidth_gb_s", gpu.bandwidth / kGiga}};
    });
    for (const ReplayedCall& call : plan.calls) {
        json["calls"].push_back(replayCallJson(breakdown, call));
    }
    if (plan.kind == "triton")
        json["triton"] = replayedKernelJson(profile, plan.calls.front(), source);
    for (const LeftoverFile& file : leftovers)
        json["leftovers"][file.name] = {{"kernel_id", file.kernelId}, {"checksum", file.checksum}};
    return jsonText(json);
}

}  // namespace roofwalk
