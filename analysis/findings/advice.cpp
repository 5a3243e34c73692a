#include "analysis/findings/advice.h"

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/findings/wording.h"
#include "analysis/ops/op_name.h"
#include "analysis/profile/replayable.h"

namespace roofwalk {
namespace {

// Below these, batches are commonly raised for speed.
constexpr std::int64_t kSmallBatch = 64;     // images or sequences
constexpr std::int64_t kFewBatchRows = 512;  // of a matrix

// What an id names can depend on how the run was opened and queried, so the command repeats that.
std::string replayCommandLine(const Breakdown& breakdown, std::string_view option,
                              std::string_view id) {
    const Profile& profile = *breakdown.profile;
    return fmt::format("roofwalk replay {}{} {} {} -o replay",
                       profile.openedWith.empty() ? "TRACE" : profile.openedWith,
                       optionsText(breakdown.query), option, id);
}

std::size_t rankOfImages(const OpGroup& group) {
    const Tensor* images = group.args.tensor(0);
    return images ? images->dims.size() : 0;
}

}  // namespace

bool isLibraryWork(const Profile& profile, PathId path) {
    const OpGroup& group = profile.groups[profile.paths[path].group];
    if (group.owner == Owner::Op) return !isAtenOp(group.name);
    return libraryOf(profile, profile.paths[path].kernel) != "PyTorch";
}

Prose compileAdvice(const RuleInput& input, PathId path, std::string_view gain, Offer offer) {
    if (isLibraryWork(input.profile, path)) {
        return prose(
            "This is a library's own kernel, which `torch.compile` would call as it is. Try a "
            "newer release of that library, or another implementation of the op.");
    }
    if (isFusedOptimizerOp(input.profile.groups[input.profile.paths[path].group].name))
        return prose(
            "This op is fused already, and `torch.compile` would call it as it is. Try a newer "
            "PyTorch.");
    if (isUnder(input.profile, path, {"Torch-Compiled Region", "CompiledFunction"})) {
        return prose(
            "This runs under `torch.compile`, and yet was not fused. "
            "`TORCH_LOGS=graph_breaks,output_code` shows what kept it out of a generated kernel.");
    }
    const bool isSecond = offer == Offer::Second;
    if (input.run.compiles)
        return prose("{} `torch.compile` to this code: it {}.", isSecond ? "Or extend" : "Extend",
                     gain);
    const bool isUpdate = input.profile.paths[path].phase == Phase::Optimizer;
    return prose("{} {} in `torch.compile`, which {}.", isSecond ? "Or wrap" : "Wrap",
                 isUpdate ? code("optimizer.step") : "the module", gain);
}

bool isChannelsLast(const OpGroup& group) {
    const Tensor* images = group.args.tensor(0);
    return images && images->strides.size() > 3 && images->strides[1] == 1 &&
           !images->isContiguous();
}

bool gainsFromChannelsLast(const OpGroup& group) {
    return containsAny(group.name, {"native_batch_norm", "pool"}) && rankOfImages(group) > 3 &&
           !isChannelsLast(group);
}

Prose channelsLastAdvice(const RuleInput& input, GroupId id) {
    const OpGroup& group = input.profile.groups[id];
    const std::size_t rank = rankOfImages(group);
    const char* format = rank == 5 ? "channels_last_3d" : "channels_last";
    Prose advice =
        prose("Convert the model and its inputs with `.to(memory_format=torch.{})`{}.", format,
              rank == 0 ? prose(", or `channels_last_3d` for volumes") : Prose{});
    if (isChannelsLast(group)) {
        advice = prose(
            "The input is channels-last already. See that the weights are too, with "
            "`model.to(memory_format=torch.{})`.",
            format);
    } else if (rank == 3 || isUnder(input.profile, input.breakdown.find(id)->paths.front(),
                                    {"aten::conv1d", "aten::conv_transpose1d"})) {
        advice = prose(
            "PyTorch has no channels-last form of a 1-D layer. Write it as a 2-D one of height 1, "
            "and convert that with `.to(memory_format=torch.channels_last)`.");
    }
    if (input.profile.gpu.vendor == Vendor::Amd && group.category == Category::Convolution)
        advice += prose(" On ROCm, also set `PYTORCH_MIOPEN_SUGGEST_NHWC=1`.");
    return advice;
}

bool hasSmallBatch(const RuleInput& input, const GroupStats& stats) {
    const OpOutline& op = input.ops.outline(stats.id);
    // Elsewhere, the first axis is as likely to be a weight's.
    if (input.profile.paths[stats.paths.front()].phase != Phase::Forward) return false;
    if (op.matmul) return !op.matmul->isBatched && op.matmul->m < kFewBatchRows;
    const Tensor* first = op.group->args.tensor(0);
    if (!first || first->dims.size() < 2) return false;
    return first->dims.front() < (first->dims.size() == 2 ? kFewBatchRows : kSmallBatch);
}

bool runsBackToBack(const GroupStats& stats) {
    const auto areNeighbours = [](CallId one, CallId next) {
        return indexOf(one) + 1 == indexOf(next);
    };
    return std::ranges::adjacent_find(stats.callIds, areNeighbours) != stats.callIds.end();
}

Prose replayAdvice(const Breakdown& breakdown, const OpGroup& group, std::string_view purpose) {
    if (const auto why = whyNotReplayable(group, breakdown.profile->trace.recorder))
        return prose("It cannot be replayed. {}", *why);
    return prose("Replay it with `{}`, {}.", replayCommandLine(breakdown, "--op", group.id),
                 prose(purpose));
}

void adviseBothForms(Finding& finding, const RuleInput& input) {
    finding.replaysBothForms = std::ranges::all_of(finding.example, [&](CallId call) {
        const OpOutline& op = input.ops.outline(call);
        return !op.is(Trait::Backward) && !whyNotReplayable(*op.group);
    });
    finding.pathB =
        finding.replaysBothForms
            ? prose(
                  "Replay both forms with `{}`, which checks that they agree and measures the "
                  "speed-up.",
                  replayCommandLine(input.breakdown, "--finding", input.rule.name))
            : replayLongestOp(input.breakdown, finding);
}

Prose replayLongestOp(const Breakdown& breakdown, const Finding& finding) {
    const OpGroup& longest = breakdown.profile->groups[finding.groups.front()];
    return prose("The longest is {}. {}", nameGroup(longest),
                 replayAdvice(breakdown, longest, "though tuning it leaves the extra passes"));
}

}  // namespace roofwalk
