#include "analysis/profile/group_catalog.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/ops/cost/kernel_types.h"
#include "analysis/ops/traits.h"
#include "analysis/profile/group_key.h"

namespace roofwalk {

const Placement& GroupCatalog::place(const LaunchContext& context, KernelId kernelId) {
    const Kernel kernel = kernelId == kNone<KernelId> ? Kernel{.name = kNone<KernelNameId>}
                                                      : m_profile.kernels[kernelId];
    const auto decide = [&] {
        const std::vector<std::string_view> around = m_stackFacts.opsAroundOwner(context);
        const Placement& placement = m_placements.emplace_back(m_rules.place({
            .op = m_profile.text(context.opName),
            .enclosingOps = around,
            .kernel = kernelId == kNone<KernelId> ? nullptr : &m_profile.kernelNames[kernel.name],
            .kind = kernel.kind,
            .copy = kernel.copy,
            .triton = kernel.triton,
            .replayed = context.owner == Owner::GraphReplay,
        }));
        if (placement.kind == Kind::Communication && kernelId != kNone<KernelId>)
            noteGather(m_profile.nameOf(kernelId).shortName, m_profile.text(context.opName),
                       around);
        return &placement;
    };
    const StackId op =
        context.owner == Owner::Op ? m_stackFacts.of(context.stack).innermostOp : kNone<StackId>;
    return *m_placementOf.get(decide, op, context.owner, kernel.name, kernel.kind,
                              kernel.copy.direction, kernel.triton);
}

// RCCL's kernels do not name their collective, but an op around them does.
void GroupCatalog::noteGather(std::string_view kernel, std::string_view op,
                              std::span<const std::string_view> around) {
    const auto gathers = [](std::string_view name) { return contains(toLower(name), "gather"); };
    // Transformer Engine's own all-gather ends in "_ag".
    if (!gathers(kernel) && !kernel.ends_with("_ag") && std::ranges::none_of(around, gathers))
        return;
    m_opsThatGather.emplace(op);
    for (const std::string_view name : around) m_opsThatGather.emplace(name);
}

// Only their grids tell apart the calls on lists that are too long to be recorded.
bool GroupCatalog::isSizedByLaunches(const CallFacts& call) const {
    return !call.kernels.empty() &&
           m_profile.nameOf(call.kernels.front()).shortName.starts_with("multi_tensor_apply") &&
           m_profile.trace.opFacts[call.context.opFacts].inputs.shapes == Shapes::Recorded;
}

// Null unless the op's cost needs them.
const OpArgs* GroupCatalog::forwardArguments(const LaunchContext& context) const {
    const bool isNeeded =
        context.forwardName != StringId{} &&
        usesForwardArguments(m_profile.text(context.opName), m_profile.text(context.forwardName));
    return isNeeded ? &m_profile.trace.opFacts[context.forwardFacts].inputs : nullptr;
}

GroupId GroupCatalog::groupOf(const CallFacts& call) {
    const auto extend = [&](std::uint32_t list, auto item) {
        return m_kernelLists.get([&] { return ++m_kernelListCount; }, list, item);
    };
    // A copy's or a collective's size is on its GPU events and not on its op.
    const Kind kind = call.placement.kind;
    const bool sizedByEvents = !isCompute(kind);
    const bool sizedByLaunches = isSizedByLaunches(call);
    std::uint32_t names = 0;
    std::uint32_t launches = 0;
    for (const KernelId kernel : call.kernels) {
        names = extend(names, m_profile.kernels[kernel].name);
        if (sizedByEvents || sizedByLaunches) launches = extend(launches, kernel);
    }
    const LaunchContext& context = call.context;
    // What is around a collective can give its name and size.
    const bool communicates = kind == Kind::Communication;
    const OpFactsId annotation = communicates ? context.annotationFacts : OpFactsId{};
    const StackId stack = communicates ? context.stack : kNone<StackId>;
    const std::size_t category = indexOf(call.placement.category) << 8 | indexOf(kind);
    const OpFactsId forward = forwardArguments(context) ? context.forwardFacts : OpFactsId{};
    return m_groupOfText.get([&] { return findOrAdd(call, names); }, context.owner, context.opName,
                             context.opFacts, annotation, stack, forward, category, names, launches,
                             call.carriesOpCost);
}

GroupId GroupCatalog::findOrAdd(const CallFacts& call, std::uint32_t kernelList) {
    const LaunchContext& context = call.context;
    const OpFacts& op = m_profile.trace.opFacts[context.opFacts];
    OpGroup group{
        .name = context.owner == Owner::Op ? std::string(m_profile.text(context.opName))
                                           : m_profile.nameOf(call.kernels.front()).shortName,
        .owner = context.owner,
        .category = call.placement.category,
        .kind = call.placement.kind,
        .placedBy = call.placement.reason,
        .args = op.inputs,
        .triton = op.triton,
    };
    if (group.args.hasOnlySizes && isCompute(group.kind))
        group.args = withTypesOfKernels(op.inputs, group.name, kernelNamesOf(call));
    const bool isCopy = group.kind == Kind::Memory && !call.kernels.empty();
    if (isCopy) setCopyCost(group, call);
    if (group.kind == Kind::Communication) setCollective(group, call);

    std::string text = fmt::format("{}|{}", kernelList, groupKey(group));
    if (const OpArgs* forward = forwardArguments(context)) text += groupKey({.args = *forward});
    if (isSizedByLaunches(call)) text += fmt::format("|{}", fmt::join(gridsOf(call), ","));
    const StringId key = m_keys.intern(text);
    const auto id = static_cast<GroupId>(indexOf(key) - 1);
    if (indexOf(id) < m_profile.groups.size()) return id;
    if (!isCopy && !group.collective) setOpCost(group, call);
    return m_profile.groups.add(std::move(group));
}

void GroupCatalog::setCopyCost(OpGroup& group, const CallFacts& call) const {
    bool external = false;
    bool sized = true;
    double written = 0;
    double read = 0;
    for (const KernelId id : call.kernels) {
        const Kernel& kernel = m_profile.kernels[id];
        external |= kernel.copy.leavesTheDevice();
        sized &= kernel.bytes.has_value();
        written += kernel.bytes.value_or(0);
        if (kernel.kind == GpuEventKind::Memcpy) read += kernel.bytes.value_or(0);
    }
    if (const Tensor* target = group.args.tensor(0);
        !sized && target && traitsOf(group.name).has(Trait::Copy)) {
        read = written = target->bytes();
        sized = written > 0;
    }
    if (external) {
        group.cost = NoCost::HostTransfer;
        if (sized) group.transferBytes = written;
    } else if (sized) {
        group.cost = Cost{.flops = 0,
                          .bytes = read + written,
                          .arithmetic = fmt::format("bytes = {} read + {} written",
                                                    formatBytes(read), formatBytes(written))};
    } else {
        group.cost = group.owner == Owner::Op ? NoCost::HiddenArgument : NoCost::NoOp;
    }
}

void GroupCatalog::setCollective(OpGroup& group, const CallFacts& call) const {
    const Trace& trace = m_profile.trace;
    const std::vector<std::string_view> around = m_stackFacts.opsAroundOwner(call.context);
    CollectiveEvidence evidence{
        .onOp = trace.opFacts[call.context.opFacts].collective,
        .annotation = m_profile.text(call.context.annotationName),
        .annotationInputs = trace.opFacts[call.context.annotationFacts].inputs,
        .opName = m_profile.text(call.context.opName),
        .opInputs = group.args,
        .enclosingOps = around,
        .onlyCopies = !call.events.empty(),
        .worldSize = trace.worldSize,
        .hasSubgroups = !trace.subgroups.empty(),
    };
    // Copies and small kernels prepare a collective, so its last kernel speaks for it.
    for (std::size_t at = 0; at < call.events.size(); ++at) {
        const Kernel& kernel = m_profile.kernels[call.kernels[at]];
        if (kernel.bytes) evidence.copiedBytes = evidence.copiedBytes.value_or(0) + *kernel.bytes;
        const CollectiveFacts& facts =
            trace.launchFacts[trace.gpu.facts[call.events[at]]].collective;
        if (evidence.onKernel.name.empty()) evidence.onKernel = facts;
        if (kernel.kind != GpuEventKind::Kernel) continue;
        evidence.onlyCopies = false;
        evidence.kernelName = m_profile.kernelNames[kernel.name].qualifiedName;
        evidence.kernelSymbol = m_profile.kernelNames[kernel.name].full;
    }
    group.cost = NoCost::Collective;
    group.collective = describeCollective(evidence);
}

std::vector<std::int64_t> GroupCatalog::gridsOf(const CallFacts& call) const {
    std::vector<std::int64_t> grids;
    for (const KernelId kernel : call.kernels) {
        const std::optional<LaunchShape>& launch = m_profile.kernels[kernel].launch;
        grids.push_back(launch ? launch->grid[0] : 0);
    }
    return grids;
}

std::vector<std::string_view> GroupCatalog::kernelNamesOf(const CallFacts& call) const {
    std::vector<std::string_view> names;
    for (const KernelId kernel : call.kernels) names.push_back(m_profile.nameOf(kernel).full);
    return names;
}

void GroupCatalog::setOpCost(OpGroup& group, const CallFacts& call) const {
    const std::vector<std::string_view> kernels = kernelNamesOf(call);
    group.equivalentOps = m_rules.equivalentOps(group.name);
    if (group.equivalentOps.empty() && !kernels.empty()) {
        group.equivalentOps = m_rules.equivalentOps(kernels.front());
    }
    const std::vector<std::int64_t> grids = gridsOf(call);
    group.cost = m_rules.costOf({
        .name = group.name,
        .args = group.args,
        .kernels = kernels,
        .tritonSettings = group.triton ? std::string_view(group.triton->settings) : "",
        .vendor = m_profile.gpu.vendor,
        .gridsX = grids,
        .recordedFlops = group.triton ? group.triton->flops : std::nullopt,
        .recordedBytes = group.triton ? group.triton->bytes : std::nullopt,
        .forward = forwardArguments(call.context),
        .gathersFromRanks = m_opsThatGather.contains(group.name),
    });
    // A user's rule can cost a kernel that has no op.
    if (group.owner != Owner::Op && !group.knownCost()) group.cost = NoCost::NoOp;
    if (call.placement.isSideWork || (!call.carriesOpCost && group.knownCost()))
        group.cost = NoCost::NoModel;
}

}  // namespace roofwalk
