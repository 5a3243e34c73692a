#include "analysis/profile/profile.h"

#include <unordered_map>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/profile/group_key.h"

namespace roofwalk {

std::string_view ownerKey(Owner owner) {
    constexpr std::string_view kKeys[] = {"op", "graph-replay", "direct-launch", "no-launch"};
    return kKeys[indexOf(owner)];
}

std::string timeName(const Profile& profile) {
    return profile.supports(Capability::GpuWork) ? "GPU time" : "CPU time";
}

std::string wholeTimeName(const Profile& profile) {
    return (profile.bundleFolder.empty() ? "" : "the bundle's ") + timeName(profile);
}

const std::string& operationName(const OpGroup& group) {
    return group.collective && !group.collective->name.empty() ? group.collective->name
                                                               : group.name;
}

std::string opLabel(const OpGroup& group) {
    if (!group.collective || !group.collective->bytes) return operationName(group);
    return fmt::format("{}, {}", operationName(group), formatBytes(*group.collective->bytes));
}

std::string opDetail(const OpGroup& group) {
    if (!group.collective) return argumentsText(group);
    std::vector<std::string> parts;
    if (const auto ranks = group.collective->groupSize) parts.push_back(counted(*ranks, "rank"));
    // That op wraps every collective of PyTorch's, so it tells nothing.
    if (group.name != "record_param_comms") parts.push_back(group.name);
    return join(parts, ", ");
}

Prose markedOpDetail(const OpGroup& group, std::size_t longest) {
    const Prose detail = code(elide(opDetail(group), longest));
    if (!group.isBorrowed) return detail;
    return prose("{}{}(borrowed)", detail, detail.plain().empty() ? "" : " ");
}

std::string argumentsText(const OpGroup& group) {
    if (group.collective) return opLabel(group);
    std::string shapes = shapeText(group.args);
    if (!group.load.empty()) return shapes.empty() ? group.load : group.load + ": " + shapes;
    if (shapes.empty() && group.transferBytes) return formatBytes(*group.transferBytes);
    return shapes;
}

std::string_view libraryOf(const Profile& profile, KernelId kernel) {
    if (kernel == kNone<KernelId>) return "Unknown";
    if (profile.kernels[kernel].triton != TritonOrigin::None) return "Triton";
    const std::string& library = profile.nameOf(kernel).library;
    return library.empty() ? std::string_view("Unknown") : library;
}

Capabilities capabilitiesOf(const Profile& profile) {
    const auto isOp = [](const OpGroup& group) { return group.owner == Owner::Op; };
    const auto hasShapes = [](const OpGroup& group) {
        return group.args.shapes == Shapes::Recorded ||
               (isCompute(group.kind) && group.knownCost());
    };
    const auto isLaunched = [](const EventLinks& links) { return links.thread != kNone<ThreadId>; };
    const bool hasTimestamps = profile.bundleFolder.empty();
    Capabilities found;
    found.set(Capability::GpuWork, !hasTimestamps || profile.trace.gpu.size() > 0);
    found.set(Capability::Timestamps, hasTimestamps);
    found.set(Capability::Launches, std::ranges::any_of(profile.links, isLaunched));
    found.set(Capability::Ops, std::ranges::any_of(profile.groups, isOp));
    found.set(Capability::Shapes, std::ranges::any_of(profile.groups, hasShapes));
    found.set(Capability::Stacks, profile.stacks.has(FrameKind::Python));
    found.set(Capability::Steps, !profile.steps.empty());
    found.set(Capability::Peaks, profile.gpu.spec.has_value());
    const auto& pools = profile.trace.pools;
    found.set(Capability::Memory,
              !pools.empty() && (pools.front().device || !found.has(Capability::GpuWork)));
    return found;
}

std::string shortId(std::string_view text) {
    const std::uint64_t hash = stableHash(text);
    return fmt::format("{:08x}", static_cast<std::uint32_t>(hash ^ (hash >> 32)));
}

void assignGroupIds(Profile& profile) {
    Table<KernelNameId, std::uint64_t> nameHashes;
    for (const KernelName& name : profile.kernelNames) nameHashes.add(stableHash(name.full));

    // A sum over each group's distinct kernel names, so that their order does not matter.
    Table<GroupId, std::uint64_t> kernelHashes(profile.groups.size());
    Memo<2, std::uint64_t> seen;
    for (const Path& path : profile.paths) {
        if (path.kernel == kNone<KernelId>) continue;
        const KernelNameId name = profile.kernels[path.kernel].name;
        seen.get([&] { return kernelHashes[path.group] += nameHashes[name]; }, path.group, name);
    }

    std::unordered_map<std::string, int> uses;
    for (const GroupId id : profile.groups.ids()) {
        OpGroup& group = profile.groups[id];
        group.id = shortId(fmt::format("{}|{}{}", kernelHashes[id], groupKey(group), group.load));
        if (const int use = ++uses[group.id]; use > 1) group.id += fmt::format("-{}", use);
    }
}

std::string captureText(const CaptureMatch& match) {
    const std::string name = match.name + (match.wasFound ? ", found beside the trace," : "");
    if (match.lacking == match.replayed) {
        return fmt::format("{} gives ops to {} of the replayed time", name,
                           formatPercent(share(match.matched, match.replayed)));
    }
    return fmt::format("{} gives ops or shapes to {} of the time that lacked them", name,
                       formatPercent(share(match.lent, match.lacking)));
}

}  // namespace roofwalk
