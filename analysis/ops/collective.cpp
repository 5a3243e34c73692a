#include "analysis/ops/collective.h"

#include <array>

#include "analysis/base/text.h"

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

// From the kernel, or else its op.
template <typename Fact>
const Fact& collectiveFact(const CollectiveEvidence& evidence, Fact CollectiveFacts::*fact) {
    return (evidence.onKernel.*fact == Fact{} ? evidence.onOp : evidence.onKernel).*fact;
}

std::optional<double> firstTensorBytes(const OpArgs& args) {
    const Tensor* first = args.tensor(0);
    if (!first || first->dtype == DType::Unknown || first->elements() > 1e15) return std::nullopt;
    return first->bytes();
}

std::optional<double> messageBytes(const CollectiveEvidence& evidence, const Collective& known) {
    // All-gather is measured by its output, every other collective by its input.
    const bool gathers = collectiveType(known.name) == "allgather";
    const double size = byteSize(collectiveFact(evidence, &CollectiveFacts::dtype));
    const auto in = collectiveFact(evidence, &CollectiveFacts::inputElements).value_or(0);
    const auto out = collectiveFact(evidence, &CollectiveFacts::outputElements).value_or(0);
    const std::int64_t elements = gathers || in <= 0 ? out : in;
    if (size > 0 && elements > 0) return static_cast<double>(elements) * size;

    auto input = firstTensorBytes(evidence.annotationInputs);
    // Custom all-reduce ops take the tensor first; other ops may put the output there.
    if (!input && !gathers && !evidence.opName.starts_with("c10d::")) {
        input = firstTensorBytes(evidence.opInputs);
    }
    if (!input || !gathers) return input;
    if (!known.groupSize) return std::nullopt;
    return *input * static_cast<double>(*known.groupSize);
}

}  // namespace

Collective describeCollective(const CollectiveEvidence& evidence) {
    Collective collective{.name = collectiveFact(evidence, &CollectiveFacts::name)};
    for (const std::string_view text :
         {evidence.annotation, evidence.opName, evidence.kernelName}) {
        if (collective.name.empty()) collective.name = collectiveType(text);
    }
    if (collective.name.empty()) collective.name = "collective";
    collective.groupSize = collectiveFact(evidence, &CollectiveFacts::groupSize);
    if (!collective.groupSize) collective.groupSize = evidence.worldSize;
    if (collective.groupSize < 1) collective.groupSize.reset();
    collective.bytes = messageBytes(evidence, collective);
    collective.processGroup = collectiveFact(evidence, &CollectiveFacts::processGroup);
    collective.ranks = collectiveFact(evidence, &CollectiveFacts::ranks);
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
