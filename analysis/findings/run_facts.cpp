#include "analysis/findings/run_facts.h"

#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

// The sequence number rises with each node that autograd adds. A custom function takes one even in
// inference mode.
bool buildsAutogradGraph(const Profile& profile, const Ops& ops) {
    std::int64_t first = kNoNumber;
    for (std::size_t row = 0; row < ops.size(); ++row) {
        if (ops.sequence[row] == kNoNumber || ops.sequence[row] == first ||
            !isAtenOp(profile.text(ops.name[row])))
            continue;
        if (std::exchange(first, ops.sequence[row]) != kNoNumber) return true;
    }
    return false;
}

bool replaysGraphs(const Profile& profile) {
    return std::ranges::any_of(profile.trace.threads, [&](const Thread& thread) {
        return std::ranges::any_of(thread.runtime.name, [&](StringId name) {
            return profile.roles[name] == RuntimeRole::GraphLaunch;
        });
    });
}

void noteName(RunFacts& facts, std::string_view name) {
    facts.serves |= containsAny(name, {"vllm/", "sglang/", "tensorrt_llm/"}) ||
                    name.starts_with("vllm::") || name.starts_with("sglang::");
    facts.usesTorch = facts.usesTorch || containsAny(name, {"aten::", "at::native::"});
    facts.hasLoader |= isLoaderFrame(name);
    facts.usesDdp |= containsAny(
        name, {"DistributedDataParallel", "nn/parallel/distributed.py", "distributed::reducer"});
    facts.usesFsdp |= containsAny(name, {"FullyShardedDataParallel", "FSDP::", "/fsdp/"});
    facts.hasCudaApi |= name.starts_with("cuda") || name.starts_with("hip");
    facts.trains |= name.starts_with("Optimizer.step");
    facts.usesAdam |= name.starts_with("Optimizer.step#Adam");
}

}  // namespace

RunFacts runFactsOf(const Profile& profile) {
    RunFacts facts;
    bool hasNodes = false, wrapsNodes = false;
    for (std::size_t id = 0; id < profile.trace.strings.size(); ++id) {
        const std::string_view name = profile.text(static_cast<StringId>(id));
        noteName(facts, name);
        hasNodes |= name.starts_with("torch::autograd::AccumulateGrad");
        wrapsNodes |= name.starts_with("autograd::engine::evaluate_function");
    }
    for (const KernelName& name : profile.kernelNames) {
        facts.compiles |= !name.inductorKind.empty();
        facts.autotunes |= name.inductorKind == "template";
        facts.trains |= containsAny(name.shortName, {"backward", "Backward", "wgrad", "_bwd"});
    }
    facts.trains |= std::ranges::count(profile.paths, Phase::Backward, &Path::phase) > 0;
    facts.serves |= profile.stepSource == StepSource::Serving;
    facts.tracksGradients = std::ranges::any_of(profile.trace.threads, [&](const Thread& thread) {
        return buildsAutogradGraph(profile, thread.ops);
    });
    facts.replaysGraphs = replaysGraphs(profile);
    facts.onlyCaptures =
        !captureWindows(profile.trace, profile.roles).empty() && !facts.replaysGraphs;
    // Since 1.10, the engine wraps each node in an op of its own.
    facts.predatesTorch2 = hasNodes && !wrapsNodes;
    facts.usesTorch |= !profile.trace.recorder.recordsAnyProgram || facts.compiles;
    facts.hasCudaApi |= profile.gpu.vendor != Vendor::Unknown;
    return facts;
}

bool isUnder(const Profile& profile, PathId path, std::initializer_list<std::string_view> parts) {
    const auto holdsOne = [&](StackId stack) {
        return std::ranges::any_of(profile.stacks.chain(stack), [&](StackId node) {
            return containsAny(profile.text(profile.stacks[node].name), parts);
        });
    };
    return holdsOne(profile.paths[path].stack) || holdsOne(profile.paths[path].forwardStack);
}

Table<StackId, StackId> innermostNamed(const Profile& profile,
                                       std::initializer_list<std::string_view> parts) {
    Memo<1, bool> isNamed;
    return profile.stacks.innermost([&](const StackNode& node) {
        return isNamed.get([&] { return containsAny(profile.text(node.name), parts); }, node.name);
    });
}

}  // namespace roofwalk
