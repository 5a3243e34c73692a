#include "analysis/ops/collective.h"

#include <array>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/ops/op_args.h"

namespace roofwalk {
namespace {

// The type of collective in any spelling ("_allgather_base", "nccl:all_gather",
// "ncclKernel_AllGather_RING"), or nothing.
std::string_view collectiveType(std::string_view text) {
    using Spelling = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Spelling, 13> kSpellings{{
        {"reducescatter", "reduce_scatter"},
        {"allreduce", "allreduce"},
        {"crossdevicereduce", "allreduce"},
        {"allgather", "allgather"},
        {"alltoall", "all_to_all"},
        {"broadcast", "broadcast"},
        {"sendrecv", "send_recv"},
        {"send", "send"},
        {"recv", "recv"},
        {"barrier", "barrier"},
        {"reduce", "reduce"},
        {"gather", "gather"},
        {"scatter", "scatter"},
    }};
    std::string squeezed = toLower(text.substr(0, text.find_first_of("<(")));
    std::erase(squeezed, '_');
    for (const auto& [spelling, type] : kSpellings) {
        if (contains(squeezed, spelling)) return type;
    }
    return {};
}

// A field as text, from the kernel or else its op.
std::string collectiveField(const CollectiveEvidence& evidence, const char* key) {
    for (const nlohmann::json* args : {&evidence.kernelArgs, &evidence.opArgs}) {
        const nlohmann::json& value = field(*args, key);
        if (value.is_string()) return value.get<std::string>();
        if (value.is_number_integer()) return std::to_string(value.get<std::int64_t>());
    }
    return {};
}

std::optional<double> firstTensorBytes(const nlohmann::json& eventArgs) {
    const OpArgs args = parseOpArgs(eventArgs);
    const Tensor* first = args.tensor(0);
    if (!first || first->dtype == DType::Unknown || first->elements() > 1e15) return std::nullopt;
    return first->bytes();
}

std::optional<double> messageBytes(const CollectiveEvidence& evidence, const Collective& known) {
    // All-gather is measured by its output, every other collective by its input.
    const bool gathers = collectiveType(known.name) == "allgather";
    const double size = byteSize(parseDType(collectiveField(evidence, "dtype")));
    const auto in = parseInteger(collectiveField(evidence, "In msg nelems")).value_or(0);
    const auto out = parseInteger(collectiveField(evidence, "Out msg nelems")).value_or(0);
    const std::int64_t elements = gathers || in <= 0 ? out : in;
    if (size > 0 && elements > 0) return static_cast<double>(elements) * size;

    auto input = firstTensorBytes(evidence.annotationArgs);
    // Custom all-reduce ops take the tensor first; other ops may put the output there.
    if (!input && !gathers && !evidence.opName.starts_with("c10d::")) {
        input = firstTensorBytes(evidence.opArgs);
    }
    if (!input || !gathers) return input;
    if (!known.groupSize) return std::nullopt;
    return *input * static_cast<double>(*known.groupSize);
}

}  // namespace

Collective describeCollective(const CollectiveEvidence& evidence) {
    Collective collective{.name = collectiveField(evidence, "Collective name")};
    for (const std::string_view text :
         {evidence.annotation, evidence.opName, evidence.kernelName}) {
        if (collective.name.empty()) collective.name = collectiveType(text);
    }
    if (collective.name.empty()) collective.name = "collective";
    collective.groupSize = parseInteger(collectiveField(evidence, "Group size"));
    if (!collective.groupSize) collective.groupSize = evidence.worldSize;
    if (collective.groupSize < 1) collective.groupSize.reset();
    collective.bytes = messageBytes(evidence, collective);
    collective.processGroup = collectiveField(evidence, "Process Group Name");
    collective.ranks = collectiveField(evidence, "Process Group Ranks");
    return collective;
}

std::optional<double> busFactor(const Collective& collective) {
    const std::string_view type = collectiveType(collective.name);
    if (isOneOf(type, {"broadcast", "reduce", "send", "recv", "send_recv"})) return 1;
    if (!collective.groupSize || type.empty() || type == "barrier") return std::nullopt;
    const auto ranks = static_cast<double>(*collective.groupSize);
    return (type == "allreduce" ? 2 : 1) * (ranks - 1) / ranks;
}

}  // namespace roofwalk
