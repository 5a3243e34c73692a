#include "analysis/findings/patterns/backward.h"

#include <map>

namespace roofwalk {
namespace {

// How many ops can start between an op and the one around it that has the sequence number.
constexpr std::uint32_t kMostOpsBetween = 128;
// A fused backward kernel reads the gradient besides the input, and writes one tensor.
constexpr double kBackwardTraffic = 1.5;

using AutogradNode = std::pair<StringId, std::int64_t>;  // process and sequence number

// The node that a forward call creates, or that a backward call runs in.
std::optional<AutogradNode> nodeOf(const Profile& profile, CallId id, bool isBackward) {
    const Call& call = profile.calls[id];
    if (call.op == kNone<std::uint32_t>) return std::nullopt;
    const Thread& thread = profile.trace.threads[call.thread];
    const Ops& ops = thread.ops;
    for (std::uint32_t back = 0; back <= std::min(call.op, kMostOpsBetween); ++back) {
        const std::uint32_t row = call.op - back;
        if (ops.end[row] >= ops.end[call.op] && ops.sequence[row] != kNoNumber &&
            ops.isBackward[row] == isBackward)
            return AutogradNode{thread.process, ops.sequence[row]};
    }
    return std::nullopt;
}

// Ops that create no node share their number with the next that does, and threads count apart.
bool isBackwardOf(const Profile& profile, CallId backward, CallId forward) {
    const StackId maker = profile.paths[profile.calls[backward].path].forwardStack;
    StackId stack = profile.paths[profile.calls[forward].path].stack;
    while (stack != kNone<StackId> && stack > maker) stack = profile.stacks[stack].parent;
    return stack == maker;
}

Occurrence backwardPassOf(const Occurrence& forward, std::vector<CallId> calls) {
    Occurrence backward{.calls = std::move(calls), .anchor = forward.anchor, .isBackward = true};
    backward.shape = forward.shape;
    backward.fused = forward.fused;
    if (backward.fused) backward.fused->bytes *= kBackwardTraffic;
    return backward;
}

}  // namespace

void addBackwardPasses(const RuleInput& input, std::vector<Occurrence>& occurrences) {
    if (!input.run.trains) return;
    const Profile& profile = input.profile;
    std::multimap<AutogradNode, std::pair<std::size_t, CallId>> makers;
    for (std::size_t row = 0; row < occurrences.size(); ++row) {
        for (const CallId call : occurrences[row].calls) {
            if (const auto node = nodeOf(profile, call, false)) makers.insert({*node, {row, call}});
        }
    }
    if (makers.empty()) return;

    std::map<std::size_t, std::vector<CallId>> passes;
    for (const CallId call : input.ops.calls()) {
        if (profile.paths[profile.calls[call].path].forwardStack == kNone<StackId> ||
            input.ops.outline(call).group->kind == Kind::Communication)
            continue;
        const auto node = nodeOf(profile, call, true);
        if (!node) continue;
        const auto [first, last] = makers.equal_range(*node);
        const auto maker = std::find_if(first, last, [&](const auto& entry) {
            return isBackwardOf(profile, call, entry.second.second);
        });
        if (maker != last) passes[maker->second.first].push_back(call);
    }
    for (auto& [row, calls] : passes)
        occurrences.push_back(backwardPassOf(occurrences[row], std::move(calls)));
}

}  // namespace roofwalk
