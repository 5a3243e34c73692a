#include "analysis/ops/collective.h"

#include <algorithm>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

struct CollectiveSpelling {
    std::string_view part;  // in lower case, without underscores
    std::string_view name;
    CollectiveKind kind;
};

// The first that a name contains holds.
constexpr CollectiveSpelling kCollectiveSpellings[] = {
    {"alltoalldispatch", "all_to_all_dispatch", CollectiveKind::TokenExchange},
    {"alltoallcombine", "all_to_all_combine", CollectiveKind::TokenExchange},
    {"alltoallnotify", "all_to_all_notify", CollectiveKind::TokenExchange},
    {"reducescatter", "reduce_scatter", CollectiveKind::ReduceScatter},
    {"allreduce", "allreduce", CollectiveKind::AllReduce},
    {"crossdevicereduce", "allreduce", CollectiveKind::AllReduce},
    {"allgather", "allgather", CollectiveKind::AllGather},
    {"alltoall", "all_to_all", CollectiveKind::AllToAll},
    {"broadcast", "broadcast", CollectiveKind::Broadcast},
    {"sendrecv", "send_recv", CollectiveKind::SendReceive},
    {"send", "send", CollectiveKind::SendReceive},
    {"recv", "recv", CollectiveKind::SendReceive},
    {"barrier", "barrier", CollectiveKind::Barrier},
    {"reduce", "reduce", CollectiveKind::Reduce},
    {"gather", "gather", CollectiveKind::Gather},
    {"scatter", "scatter", CollectiveKind::Scatter},
    {"coalesced", "coalesced", CollectiveKind::Coalesced},
};

std::string squeezedName(std::string_view text) {
    std::string squeezed = toLower(text.substr(0, text.find_first_of("<(")));
    std::erase(squeezed, '_');
    return squeezed;
}

CollectiveSpelling spellingIn(std::string_view text) {
    const std::string squeezed = squeezedName(text);
    for (const CollectiveSpelling& spelling : kCollectiveSpellings) {
        if (contains(squeezed, spelling.part)) return spelling;
    }
    return {{}, {}, CollectiveKind::Unknown};
}

// Every expert-parallel library sends tokens out with a "dispatch" and back with a "combine".
std::string_view tokenExchangeName(std::string_view kernel) {
    const std::string squeezed = squeezedName(kernel);
    if (contains(squeezed, "dispatch")) return "all_to_all_dispatch";
    if (contains(squeezed, "combine")) return "all_to_all_combine";
    return contains(squeezed, "cachednotify") ? "all_to_all_notify" : "";
}

// From the kernel, or else its op.
template <typename Fact>
const Fact& collectiveFact(const CollectiveEvidence& evidence, Fact CollectiveFacts::*fact) {
    return (evidence.onKernel.*fact == Fact{} ? evidence.onOp : evidence.onKernel).*fact;
}

// What the call says of itself, or nothing. NCCL runs an all-to-all as a SendRecv kernel, so the
// kernel's name comes last. A user's annotation can say anything, so only a back end's counts.
std::string_view ownCollectiveName(const CollectiveEvidence& evidence) {
    const std::string& recorded = collectiveFact(evidence, &CollectiveFacts::name);
    if (!recorded.empty() && recorded != "coalesced") return recorded;
    if (const auto name = tokenExchangeName(evidence.kernelName); !name.empty()) return name;
    const std::string_view annotation = containsAny(evidence.annotation, {"ccl:", "gloo:"}) ||
                                                evidence.annotation.starts_with("nccl")
                                            ? evidence.annotation
                                            : "";
    std::string_view batch = recorded;
    for (const std::string_view text : {annotation, evidence.opName, evidence.kernelName}) {
        const CollectiveSpelling spelling = spellingIn(text);
        if (spelling.kind == CollectiveKind::Coalesced) {
            batch = spelling.name;
        } else if (spelling.kind != CollectiveKind::Unknown) {
            return spelling.name;
        }
    }
    return batch;
}

std::string_view enclosingCollectiveName(const CollectiveEvidence& evidence) {
    for (const std::string_view op : evidence.enclosingOps) {
        if (const std::string_view name = spellingIn(op).name; !name.empty()) return name;
    }
    return "collective";
}

// The 8 of "f<half, 8>", "f<half, (int)8>" and, mangled, "_Z1fI6__halfLi8EE". The value of an
// enum, "(Pattern)1", is not one.
std::optional<std::int64_t> firstIntegerArgument(std::string_view symbol) {
    for (std::size_t at = 0; at < symbol.size(); ++at) {
        const std::string_view before = symbol.substr(0, at);
        const bool startsArgument = symbol.starts_with("_Z")
                                        ? before.ends_with("Li")
                                        : before.ends_with(", ") || before.ends_with("(int)");
        if (startsArgument && isDigit(symbol[at]))
            return parseInteger(symbol.substr(at, symbol.find_first_not_of("0123456789", at) - at));
    }
    return std::nullopt;
}

// The custom all-reduces of vLLM, SGLang, aiter, TensorRT-LLM and FlashInfer are compiled for
// each number of GPUs. PyTorch's own have an alignment in that place.
std::optional<std::int64_t> compiledGroupSize(const CollectiveEvidence& evidence) {
    if (!containsAny(evidence.kernelName, {"cross_device_reduce", "ShotAllReduceKernel",
                                           "allreduce_fusion_kernel_", "quickreduce::"})) {
        return std::nullopt;
    }
    const std::optional<std::int64_t> size = firstIntegerArgument(evidence.kernelSymbol);
    return size > 1 && size <= evidence.worldSize.value_or(*size) ? size : std::nullopt;
}

std::optional<std::int64_t> groupSizeOf(const CollectiveEvidence& evidence, CollectiveKind kind) {
    std::optional<std::int64_t> size = collectiveFact(evidence, &CollectiveFacts::groupSize);
    if (!size) size = compiledGroupSize(evidence);
    if (!size && !evidence.hasSubgroups && kind != CollectiveKind::TokenExchange)
        size = evidence.worldSize;
    return size >= 1 ? size : std::nullopt;
}

// A custom all-reduce takes a handle before its tensor.
std::optional<double> firstTensorBytes(const OpArgs& args) {
    const auto isHandle = [](const Argument& slot) { return slot.kind == ArgKind::Scalar; };
    const Tensor* first =
        args.tensor(std::ranges::find_if_not(args.slots, isHandle) - args.slots.begin());
    if (!first || first->dtype == DType::Unknown || first->elements() > 1e15) return std::nullopt;
    return first->bytes();
}

// c10d's ops put the output first, and an op that does more than communicate can put anything.
bool takesMessageFirst(std::string_view op) {
    return op == "record_param_comms" ||
           (!op.starts_with("c10d::") && collectiveKindIn(op) != CollectiveKind::Unknown);
}

std::optional<double> messageBytes(const CollectiveEvidence& evidence, const Collective& known) {
    const CollectiveKind kind = known.kind();
    // How many tokens leave the GPU depends on the routing, which is not recorded.
    if (kind == CollectiveKind::TokenExchange) return std::nullopt;
    // Gathers are measured by their output, every other collective by its input.
    const bool gathers = kind == CollectiveKind::AllGather || kind == CollectiveKind::Gather;
    const double size = byteSize(collectiveFact(evidence, &CollectiveFacts::dtype));
    const auto in = collectiveFact(evidence, &CollectiveFacts::inputElements).value_or(0);
    const auto out = collectiveFact(evidence, &CollectiveFacts::outputElements).value_or(0);
    const std::int64_t elements = gathers || in <= 0 ? out : in;
    if (size > 0 && elements > 0) return static_cast<double>(elements) * size;

    auto input = firstTensorBytes(evidence.annotationInputs);
    if (!input && !gathers && takesMessageFirst(evidence.opName))
        input = firstTensorBytes(evidence.opInputs);
    if (!input || !gathers) return input;
    if (!known.groupSize) return std::nullopt;
    return *input * static_cast<double>(*known.groupSize);
}

}  // namespace

CollectiveKind collectiveKindIn(std::string_view name) {
    return spellingIn(name).kind;
}

Collective describeCollective(const CollectiveEvidence& evidence) {
    Collective collective{.name = std::string(ownCollectiveName(evidence))};
    if (collective.name.empty()) {
        collective.name = enclosingCollectiveName(evidence);
        if (evidence.onlyCopies) return {collective.name + " copy", evidence.copiedBytes};
    }
    collective.groupSize = groupSizeOf(evidence, collective.kind());
    collective.bytes = messageBytes(evidence, collective);
    collective.processGroup = collectiveFact(evidence, &CollectiveFacts::processGroup);
    collective.ranks = collectiveFact(evidence, &CollectiveFacts::ranks);
    collective.dtype = collectiveFact(evidence, &CollectiveFacts::dtype);
    return collective;
}

std::optional<double> busFactor(const Collective& collective) {
    double passes = 1;
    switch (collective.kind()) {
    case CollectiveKind::Broadcast:
    case CollectiveKind::Reduce:
    case CollectiveKind::SendReceive: return 1;
    case CollectiveKind::Unknown:
    case CollectiveKind::TokenExchange:
    case CollectiveKind::Coalesced:
    case CollectiveKind::Barrier: return std::nullopt;
    case CollectiveKind::AllReduce: passes = 2; break;
    case CollectiveKind::AllGather:
    case CollectiveKind::ReduceScatter:
    case CollectiveKind::AllToAll:
    case CollectiveKind::Gather:
    case CollectiveKind::Scatter: break;
    }
    if (!collective.groupSize) return std::nullopt;
    const auto ranks = static_cast<double>(*collective.groupSize);
    return passes * (ranks - 1) / ranks;
}

}  // namespace roofwalk
