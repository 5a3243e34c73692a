#include "analysis/profile/call_builder.h"

#include <algorithm>

namespace roofwalk {

CallBuilder::CallBuilder(Profile& profile, const Rules& rules)
    : m_profile(profile),
      m_stackFacts(profile),
      m_kernels(profile, m_stackFacts),
      m_groups(profile, m_stackFacts, rules),
      m_annotations(profile) {
    profile.calls.reserve(profile.trace.gpu.size());
    profile.callEvents.reserve(profile.trace.gpu.size());
}

void CallBuilder::add(std::uint32_t key, const Run& run, EventId event) {
    const KernelId kernel = m_kernels.kernelOf(event, run.context);
    const Placement& placement = m_groups.place(run.context, kernel);
    const std::uint32_t piece = pieceFor(key, run, placement, m_profile.trace.deviceOf(event));
    m_members.push_back({piece, event, kernel, run.context.stack});
}

std::uint32_t CallBuilder::pieceFor(std::uint32_t key, const Run& run, const Placement& placement,
                                    DeviceId device) {
    Piece fresh{run, &placement, device, !placement.isSideWork};
    const auto [first, last] = m_piecesOfRun.equal_range(key);
    for (auto entry = first; entry != last; ++entry) {
        const Piece& piece = m_pieces[entry->second];
        if (piece.placement->category == placement.category &&
            piece.placement->kind == placement.kind && piece.device == device) {
            return entry->second;
        }
        fresh.run.cpuTime = {};
        if (piece.carriesOpCost && isCompute(piece.placement->kind)) fresh.carriesOpCost = false;
    }
    const auto row = static_cast<std::uint32_t>(m_pieces.size());
    m_pieces.push_back(fresh);
    if (key != kNone<std::uint32_t>) m_piecesOfRun.emplace(key, row);
    return row;
}

void CallBuilder::addWithoutEvents(const Run& run) {
    addCall({.run = run, .placement = &m_groups.place(run.context, kNone<KernelId>)}, {});
}

void CallBuilder::closeRuns() {
    if (!std::ranges::is_sorted(m_members, {}, &Member::piece)) {
        std::ranges::stable_sort(m_members, {}, &Member::piece);
    }
    for (auto first = m_members.begin(); first != m_members.end();) {
        const auto last = std::find_if(first, m_members.end(),
                                       [&](const Member& m) { return m.piece != first->piece; });
        addCall(m_pieces[first->piece], {first, last});
        first = last;
    }
    m_members.clear();
    m_pieces.clear();
    m_piecesOfRun.clear();
}

void CallBuilder::addCall(const Piece& piece, std::span<const Member> members) {
    const Run& run = piece.run;
    const CallId id = m_profile.calls.add({
        .thread = run.thread,
        .op = run.op,
        .firstEvent = static_cast<std::uint32_t>(m_profile.callEvents.size()),
        .eventCount = static_cast<std::uint32_t>(members.size()),
        .cpuTime = run.cpuTime,
    });
    m_callKernels.clear();
    for (const Member& member : members) {
        m_profile.callEvents.push_back(member.event);
        m_callKernels.push_back(member.kernel);
    }
    const GroupId group = m_groups.groupOf({run.context, *piece.placement, m_profile.eventsOf(id),
                                            m_callKernels, piece.carriesOpCost});
    m_profile.groups[group].isBorrowed |= run.context.isBorrowed;

    Call& call = m_profile.calls[id];
    for (const Member& member : members) {
        EventLinks& links = m_profile.links[member.event];
        links.call = id;
        links.path = pathOf(group, run.context, member.stack, member.kernel,
                            m_annotations.ofEvent(member.event, member.stack));
        call.time += m_profile.trace.gpu.duration(member.event);
    }
    call.path = members.empty() ? pathOf(group, run.context, run.context.stack, kNone<KernelId>,
                                         m_annotations.ofOp(run.thread, run.op))
                                : m_profile.links[members.front().event].path;
}

PathId CallBuilder::pathOf(GroupId group, LaunchContext context, StackId stack, KernelId kernel,
                           StackId annotations) {
    context.stack = m_stackFacts.withCallers(stack, context.opFacts);
    const Path path{
        group,      context.stack, context.forwardStack, kernel, m_stackFacts.phaseOf(context),
        annotations};
    return m_paths.get([&] { return m_profile.paths.add(path); }, group, path.stack,
                       path.forwardStack, kernel, path.phase, annotations);
}

}  // namespace roofwalk
