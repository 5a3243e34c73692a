#include "analysis/findings/memory_cover.h"
#include "analysis/findings/wording.h"
#include "analysis/memory/memory_text.h"

namespace roofwalk {
namespace {

struct FailedRequest {
    Bytes asked = 0;
    Bytes allocated = 0;
    std::optional<Bytes> reserved;
    std::optional<Bytes> capacity;
};

Prose failureAdvice(const RuleInput& input, const FailedRequest& request) {
    // Of the capacity: more than a context and its libraries take.
    constexpr double kOthersShare = 0.15;
    if (request.capacity && request.asked > *request.capacity)
        return "This one tensor is larger than the GPU's memory. Check its shape, or work on it in "
               "chunks.";
    // Of what is reserved; with less, the next request fails.
    constexpr double kWorthMerging = 0.05;
    const Bytes slack = request.reserved.value_or(0) - request.allocated;
    if (slack >= request.asked && share(slack, request.reserved.value_or(0)) >= kWorthMerging) {
        return prose(
            "{} was reserved and not in use, but in no piece that large. Set "
            "`PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`, unless graphs hold that memory.",
            formatMemory(slack));
    }
    if (request.capacity && request.reserved &&
        share(*request.capacity - *request.reserved - request.asked, *request.capacity) >
            kOthersShare) {
        return prose(
            "PyTorch's allocator held only {} of the GPU's {}. Look for another process on this "
            "GPU, or for a limit from `set_per_process_memory_fraction`.",
            formatMemory(*request.reserved), formatMemory(*request.capacity));
    }
    const Prose inTraining =
        "a smaller batch and accumulate gradients, or checkpoint the layers that hold most.";
    if (input.run.trains) return "Use " + inTraining;
    if (!input.run.tracksGradients) return "Use a smaller batch or shorter inputs.";
    // A run that dies in its first forward pass shows no backward one.
    return prose(
        "In training, use {} Otherwise use `torch.inference_mode()`, as autograd is saving "
        "tensors.",
        inTraining);
}

// A convolution tries its fastest algorithms first, and goes on to those that need less.
bool convolutionGoesOn(const Profile& profile, PathId path, Nanos failure) {
    if (path == kNone<PathId> ||
        profile.groups[profile.paths[path].group].category != Category::Convolution)
        return false;
    return std::ranges::any_of(profile.links, [&](const EventLinks& event) {
        return event.path == path &&
               profile.trace.threads[event.thread].runtime.start[event.launch] > failure;
    });
}

Finding failureOn(const RuleInput& input, const PoolUse& use) {
    const Profile& profile = input.profile;
    const MemoryPool& pool = profile.trace.pools[use.pool];
    // The last is the one that can have stopped the program.
    const MemoryPoint point = use.failures.back();
    const MemoryMoment moment = momentAt(profile, point);
    const FailedRequest request{profile.trace.factsOf(pool, point.row).bytes, moment.allocated,
                                reservedAt(profile, point), use.capacity};
    const Origin& origin = profile.memory.origins[profile.memory.pools[use.pool].origin[point.row]];

    Finding finding = coverBlocks(profile, aliveAt(profile, point), point, moment.allocated);
    finding.occurrences = std::ssize(use.failures);
    finding.subject = "Out of memory";
    finding.title = prose("An allocation of {} failed on {}", formatMemory(request.asked),
                          poolName(profile, use.pool));
    finding.memory->bytes = request.asked;
    finding.memory->gist = formatMemory(request.asked) + " refused";
    finding.memory->sentence = asSentence(finding.title);
    finding.evidence = {
        prose("It came from {}, {}{}.", originText(profile, origin), whenText(profile, point),
              use.failures.size() > 1 ? prose(", and is the last of {}", std::ssize(use.failures))
                                      : Prose()),
        joinProse({prose("{} was allocated then.", formatMemory(moment.allocated)),
                   largestHolderSentence(profile, moment)},
                  " ")};
    finding.pathA = failureAdvice(input, request);
    finding.pathB =
        "The request that fails is often only the last straw. Shrink what was alive, starting with "
        "the largest.";
    if (convolutionGoesOn(profile, origin.path, pool.time[point.row])) {
        finding.onlyInforms = true;
        finding.pathA =
            "The convolution went on, most likely with an algorithm that needs a smaller "
            "workspace, and may be slower for it.";
    }
    return finding;
}

Found outOfMemory(const RuleInput& input) {
    Found found;
    for (const PoolUse& use : input.breakdown.memory.pools) {
        if (use.failures.empty() || !isMainPool(input.profile, use.pool)) continue;
        found.push_back(failureOn(input, use));
        found.back().id = input.idFor(std::to_string(indexOf(use.pool)));
    }
    return found;
}

}  // namespace

const FindingRule kOutOfMemoryRule{
    .name = "out-of-memory",
    .needs = {Capability::Memory},
    .find = outOfMemory,
};

}  // namespace roofwalk
