#include "model/call_stack.h"

namespace roofwalk {
namespace {

std::vector<BusyFrame> framesOfStack(const Stacks& stacks, StackId stack) {
    std::vector<BusyFrame> frames;
    for (const StackId id : stacks.chain(stack))
        frames.push_back({stacks[id].name, stacks[id].kind});
    return frames;
}

std::vector<BusyFrame> framesOfSelection(const Document& document) {
    if (const std::optional<std::size_t> row = document.selection().finding) {
        const Finding& finding = document.findings().ranked[*row];
        if (blamesHost(finding)) return hostFramesOf(document.unsearched(), finding);
    }
    const Breakdown& breakdown = document.breakdown();
    const std::vector<PathId> paths = selectedPaths(breakdown, document.selection());
    if (paths.empty()) return {};
    const PathId longest = *std::ranges::max_element(
        paths, {}, [&](PathId path) { return breakdown.weight(breakdown.paths[path]); });
    return framesOfStack(document.profile().stacks, document.profile().paths[longest].siteStack());
}

}  // namespace

bool blamesHost(const Finding& finding) {
    return !finding.hostWork.chain.empty() || (finding.coversIdle && !finding.sites.empty());
}

std::vector<BusyFrame> hostFramesOf(const Breakdown& breakdown, const Finding& finding) {
    if (!finding.hostWork.chain.empty()) return finding.hostWork.chain;
    return framesOfStack(breakdown.profile->stacks, finding.sites.front().stack);
}

std::string framesText(const Profile& profile, std::span<const BusyFrame> frames) {
    std::string text;
    for (const BusyFrame& frame : frames) {
        text += profile.text(frame.name);
        text += '\n';
    }
    return text;
}

std::string callStackText(const Document& document) {
    return framesText(document.profile(), framesOfSelection(document));
}

}  // namespace roofwalk
