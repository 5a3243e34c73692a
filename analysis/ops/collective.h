#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "analysis/ops/op_args.h"

namespace roofwalk {

enum class CollectiveKind : std::uint8_t {
    Unknown,
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    TokenExchange,  // the all-to-all of expert parallelism, by a library such as DeepEP
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    SendReceive,  // one of them, or a batch
    Coalesced,    // a batch of collectives, or of sends and receives: the trace does not say
    Barrier,
};

// What a name says in any spelling: "_allgather_base", "nccl:all_gather", "ncclKernel_AllGather".
CollectiveKind collectiveKindIn(std::string_view name);

struct Collective {
    // As the trace names it: "allreduce". One of the copies that make up a collective is an
    // "allgather copy", and has that copy's size and no group size.
    std::string name;
    std::optional<double> bytes;  // the message size that algorithm bandwidth is defined on
    std::optional<std::int64_t> groupSize;
    std::string processGroup;  // empty when not recorded
    std::string ranks;         // as recorded: "[0, 1, 2, 3]"
    DType dtype = DType::Unknown;

    CollectiveKind kind() const { return collectiveKindIn(name); }
};

// What a profiler recorded of a collective, on its kernel or on its op. Any of it can be missing.
struct CollectiveFacts {
    std::string name;
    DType dtype = DType::Unknown;
    std::optional<std::int64_t> inputElements;
    std::optional<std::int64_t> outputElements;
    std::optional<std::int64_t> groupSize;
    std::string processGroup;
    std::string ranks;
};

// Where a collective's facts may be, best first. Any of them can be empty.
struct CollectiveEvidence {
    CollectiveFacts onKernel;
    CollectiveFacts onOp;
    std::string_view annotation;  // "nccl:all_reduce"
    OpArgs annotationInputs;
    std::string_view opName;
    OpArgs opInputs;
    std::span<const std::string_view> enclosingOps;  // nearest first
    std::string_view kernelName;                     // with its namespaces
    std::string_view kernelSymbol;                   // in full, with its template arguments
    bool onlyCopies = false;                         // it ran on the copy engines
    std::optional<double> copiedBytes;
    std::optional<std::int64_t> worldSize;
    bool hasSubgroups = false;  // so a collective need not span the world
};
Collective describeCollective(const CollectiveEvidence& evidence);

// Bus bandwidth is bytes × this ÷ time. Nothing when the group size or the type is unknown.
std::optional<double> busFactor(const Collective& collective);

}  // namespace roofwalk
