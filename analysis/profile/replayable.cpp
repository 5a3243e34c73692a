#include "analysis/profile/replayable.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"
#include "analysis/ops/traits.h"

namespace roofwalk {
namespace {

constexpr std::string_view kWhatReplaysNeed =
    "A replay needs its inputs as torch.profiler records them, with record_shapes=True.";
// A replay calls the op, so it takes types and values that only PyTorch's own profiler knows.
constexpr std::string_view kOnlyTwinsReplay =
    "This profiler records too little for a replay, but a twin with shapes can lend the rest "
    "(--capture).";

// No option of such a profiler would help, whatever the group lacks.
std::string whyOnlyTwinsReplay(Owner owner, const Recorder& recorder) {
    if (owner != Owner::GraphReplay || recorder.graphKernels.empty())
        return std::string(kOnlyTwinsReplay);
    return fmt::format("{} A graph's kernels must be recorded for that, with {}.", kOnlyTwinsReplay,
                       recorder.graphKernels.plain());
}

std::string whyNoArguments(Owner owner) {
    switch (owner) {
    case Owner::GraphReplay:
        return "It ran inside a GPU graph, which records no op or shapes. Record a run without "
               "graphs, "
               "or record the capture and pass it with --capture.";
    case Owner::NoLaunch:
        return "Its launch was not recorded. Record whole steps with their launches, after a "
               "warm-up step.";
    default:
        return fmt::format(
            "No op was recorded around its launch, so it has no shapes. {} A Triton kernel also "
            "needs torch.compile, or torch.library.triton_op.",
            kWhatReplaysNeed);
    }
}

std::string whyUncosted(const OpGroup& group, NoCost reason) {
    switch (reason) {
    case NoCost::NoOp: return whyNoArguments(group.owner);
    case NoCost::Collective:
        return "A collective needs every rank. Measure it with nccl-tests or rccl-tests, at this "
               "message size.";
    case NoCost::HostTransfer:
        return "It is a transfer between host and device, which the link limits and no kernel.";
    case NoCost::ShapesNotRecorded:
        return fmt::format("Its shapes were not recorded. {}", kWhatReplaysNeed);
    case NoCost::HiddenArgument:
        return "Its work depends on something that the profiler leaves out, such as indices, "
               "context lengths or a list of more than 30 tensors. Save the real inputs with "
               "torch.save and time the op on those.";
    case NoCost::NoModel:
        return "Roofwalk does not know which inputs are valid for it. Save the real inputs with "
               "torch.save and time the op on those.";
    default: return "Its recorded shapes make no sense. Record it again.";
    }
}

// An argument that decides what the op does, but whose value the trace is too old to hold.
std::optional<std::string_view> hiddenSetting(const OpGroup& group) {
    const std::vector<std::string_view> names = argumentNames(group.name);
    for (std::size_t slot = 0; slot < std::min(names.size(), group.args.slots.size()); ++slot) {
        const Argument& argument = group.args.slots[slot];
        const bool isNumbers =
            argument.kind == ArgKind::Scalar || argument.kind == ArgKind::ScalarList;
        if (isNumbers && argument.value.empty() &&
            !isOneOf(names[slot], {"alpha", "beta", "eps", "momentum", "non_blocking", "other",
                                   "value", "scale", "min", "max", "weight"})) {
            return names[slot];
        }
    }
    return std::nullopt;
}

// As recorded, which a bundle keeps too. A type from a kernel's name is too little to run on.
bool lacksTypes(const OpArgs& args) {
    return std::ranges::any_of(args.slots, [](const Argument& slot) {
        return slot.kind == ArgKind::Tensor && slot.type.empty();
    });
}

// Collectives and transfers are refused whatever was recorded of them.
bool lacksInputs(const OpGroup& group) {
    const NoCost* reason = std::get_if<NoCost>(&group.cost);
    if (reason && (*reason == NoCost::Collective || *reason == NoCost::HostTransfer)) return false;
    return group.owner != Owner::Op || group.args.shapes == Shapes::NotRecorded ||
           lacksTypes(group.args);
}

// It has a cost, but not its indices, its lengths or its lists.
bool hidesItsInputs(const OpGroup& group) {
    const std::vector<Argument>& slots = group.args.slots;
    const Cost* cost = group.knownCost();
    if (cost && cost->isInferred && !isAtenOp(group.name)) return true;
    return traitsOf(group.name).has(Trait::HiddenIndices) || group.name.starts_with("fbgemm::") ||
           (!slots.empty() && slots[0].kind == ArgKind::TensorList && slots[0].list.empty());
}

// SGLang's profiler makes up ops around plain functions, and no module defines those.
bool isUsersOwnOp(const OpGroup& group) {
    const NoCost* reason = std::get_if<NoCost>(&group.cost);
    return group.owner == Owner::Op && !group.triton && (!reason || *reason == NoCost::NoModel) &&
           contains(group.name, "::") && !isAtenOp(group.name) &&
           !group.name.starts_with("sglang_profiler::") && argumentNames(group.name).empty();
}

}  // namespace

bool isHandWrittenTriton(const Profile& profile, PathId path) {
    const KernelId kernel = profile.paths[path].kernel;
    if (kernel == kNone<KernelId>) return false;
    const TritonOrigin origin = profile.kernels[kernel].triton;
    return origin == TritonOrigin::HandWritten || origin == TritonOrigin::ProbablyHandWritten;
}

void markTritonWrappers(Profile& profile) {
    for (const PathId path : profile.paths.ids()) {
        OpGroup& group = profile.groups[profile.paths[path].group];
        if (isHandWrittenTriton(profile, path)) group.wrapsTriton = isUsersOwnOp(group);
    }
}

std::optional<std::string> whyNotReplayable(const OpGroup& group, const Recorder& recorder) {
    if (lacksTypes(group.args) && isCompute(group.kind))
        return fmt::format("Only its tensors' sizes were recorded. {}", kOnlyTwinsReplay);
    if (recorder.recordsAnyProgram && lacksInputs(group))
        return whyOnlyTwinsReplay(group.owner, recorder);
    const NoCost* reason = std::get_if<NoCost>(&group.cost);
    const bool hasShapes = !unusableShapes(group.args);
    // The script runs such an op only if the user's own code registers it.
    if (group.wrapsTriton && hasShapes) return std::nullopt;
    // A Triton kernel's source says all that its cost model could not.
    const bool isWholeTriton = group.triton && hasShapes;
    if (reason && !isWholeTriton) return whyUncosted(group, *reason);
    if (group.owner != Owner::Op) return whyNoArguments(group.owner);
    if (const auto unusable = unusableShapes(group.args)) return whyUncosted(group, *unusable);
    // Only ops that Roofwalk knows are run, so a trace cannot make the script call just anything.
    if (!group.triton && !isForeachOp(group.name) && argumentNames(group.name).empty()) {
        return whyUncosted(group, NoCost::NoModel);
    }
    // An autograd class is no entry of torch.ops.
    if (!group.triton && !contains(group.name, "::")) return whyUncosted(group, NoCost::NoModel);
    if (hidesItsInputs(group)) return whyUncosted(group, NoCost::HiddenArgument);
    if (const auto name = hiddenSetting(group)) {
        return fmt::format(
            "The value of its argument '{}' was not recorded. Record with PyTorch "
            "2.1 or newer.",
            *name);
    }
    return std::nullopt;
}

}  // namespace roofwalk
