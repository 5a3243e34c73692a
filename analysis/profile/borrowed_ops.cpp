#include "analysis/profile/borrowed_ops.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/ops/inductor_name.h"
#include "analysis/profile/graph_capture.h"
#include "analysis/profile/serving_marks.h"

namespace roofwalk {
namespace {

constexpr std::uint32_t kTwinRunKeys = 1U << 31;
// Any two programs have a few kernels in common.
constexpr double kLeastTwinShare = 0.1;

// Whether it has the same sizes, and their types and values too.
bool addsToSizes(const OpArgs& other, const OpArgs& sizes) {
    const auto dimsOf = [](const Argument& slot) -> const Dims& { return slot.tensor.dims; };
    return !other.hasOnlySizes && std::ranges::equal(other.slots, sizes.slots, {}, dimsOf, dimsOf);
}

// Why the kernels differ, if the twin was run in a way that no twin can be. Else empty.
std::string_view wrongWayOfRunning(const Profile& profile, std::span<const TwinEvent> twin) {
    const auto isGenerated = [&](StringId name) {
        return parseInductorName(profile.text(name)).has_value();
    };
    const auto replayed = std::ranges::count_if(twin, [](const TwinEvent& e) { return !e.launch; });
    if (2 * replayed > std::ssize(twin))
        return "most of its own kernels are in graph replays, or have no launch. Record the "
               "program without graphs";
    const bool isCompiled = std::ranges::any_of(profile.trace.gpu.name, isGenerated);
    if (isCompiled == std::ranges::any_of(twin, [&](const TwinEvent& event) {
            return isGenerated(event.ran.name);
        }))
        return {};
    return isCompiled ? "the trace has kernels from torch.compile, and it has none. A twin is the "
                        "same program, compiled in the same way but without graphs"
                      : "it has kernels from torch.compile, and the trace has none. A twin is the "
                        "same program, not compiled either";
}

}  // namespace

BorrowedOps::BorrowedOps(const Capture& capture, Profile& profile, const Rules& rules,
                         const Job& job)
    : m_profile(profile), m_matches(profile.links.size()), m_isFromGraph(profile.links.size()) {
    for (const Thread& thread : profile.trace.threads) {
        m_recordsOps |= thread.ops.size() > 0;
        m_recordsFrames |= thread.frames.size() > 0;
    }
    m_recordsLaunches = std::ranges::any_of(
        profile.links, [](const EventLinks& links) { return links.thread != kNone<ThreadId>; });
    profile.capture = CaptureMatch{.name = capture.name, .wasFound = capture.wasFound};
    for (const auto& read : capture.traces) m_lenders.add(read(), profile, job);

    job.report({"Matching the capture"});
    const std::vector<RanEvent> events = ranEventsOf(profile.trace, profile.links, job);
    const std::vector<TwinMatch> matches =
        alignWithTwin(events, m_lenders.twin, profile.trace.strings, rules, job);
    for (std::size_t row = 0; row < events.size(); ++row) {
        // The warm-up before a capture is a twin too, but may be of any batch size.
        if (m_lenders.graphs.empty() || matches[row].fit != TwinFit::Unchecked)
            m_matches[events[row].event] = matches[row];
    }
    alignGraphs(events);
}

void BorrowedOps::alignGraphs(std::span<const RanEvent> events) {
    if (m_lenders.graphs.empty()) return;
    CapturedGraphs graphs(m_lenders.graphs, m_profile);
    const ServingPasses passes(m_profile.trace);
    for (std::size_t row = 0; row < events.size();) {
        const EventLinks first = m_profile.links[events[row].event];
        std::vector<EventId> replay;
        for (; row < events.size(); ++row) {
            const EventLinks& links = m_profile.links[events[row].event];
            if (links.thread != first.thread || links.launch != first.launch) break;
            replay.push_back(events[row].event);
        }
        if (m_profile.launchRoleOf(replay.front()) != RuntimeRole::GraphLaunch) continue;
        const ServingMark* mark =
            passes.around(m_profile.trace.threads[first.thread], first.launch);
        const auto launches = graphs.align(replay, mark ? mark->batch : Batch{});
        // A replay borrows from one place, and grids are better evidence than unnamed launches.
        const auto isLent = [&](EventId event) { return m_matches[event].launch != nullptr; };
        if (std::ranges::count_if(replay, isLent) >=
            std::ssize(launches) - std::ranges::count(launches, nullptr))
            continue;
        for (std::size_t at = 0; at < replay.size(); ++at) {
            m_matches[replay[at]] = {.launch = launches[at]};
            m_isFromGraph[replay[at]] = true;
        }
    }
}

const OpArgs& BorrowedOps::inputsOf(const LaunchContext& context) const {
    return m_profile.trace.opFacts[context.opFacts].inputs;
}

bool BorrowedOps::hasShapes(const LaunchContext& context) const {
    return inputsOf(context).shapes != Shapes::NotRecorded;
}

bool BorrowedOps::lacksOp(const LaunchContext& context, const TwinMatch& match) const {
    switch (context.owner) {
    case Owner::Op: return false;
    case Owner::GraphReplay: return true;
    case Owner::NoLaunch: return !m_recordsLaunches;
    case Owner::DirectLaunch: break;
    }
    // Where ops are recorded, a kernel outside them all has none to borrow, most likely.
    return !m_recordsOps || (match.launch && match.launch->context.owner == Owner::Op);
}

std::uint32_t BorrowedOps::lend(EventId event, LaunchContext& context) {
    const TwinMatch& match = m_matches[event];
    if (match.runLength > 1 && ++m_openRuns[match.run] == match.runLength)
        m_openRuns.erase(match.run);
    const bool wantsOp = lacksOp(context, match);
    const bool hasAllInputs = hasShapes(context) && !inputsOf(context).hasOnlySizes;
    if (!wantsOp && (context.owner != Owner::Op || hasAllInputs)) return kNone<std::uint32_t>;

    const bool isReplayed = context.owner == Owner::GraphReplay;
    const bool isLent = match.launch && (wantsOp ? lendOp(event, context, match.launch->context)
                                                 : lendShapes(context, match.launch->context));
    const auto count = [&](Nanos& total, bool counts) {
        if (counts) total += m_profile.trace.gpu.duration(event);
    };
    CaptureMatch& totals = *m_profile.capture;
    count(totals.replayed, isReplayed);
    count(totals.matched, isReplayed && isLent);
    count(totals.lacking, true);
    count(totals.lent, isLent);
    count(totals.byTwin, isLent && !m_isFromGraph[event]);
    count(totals.unchecked, isLent && match.fit == TwinFit::Unchecked);
    count(totals.otherSizes, match.fit == TwinFit::OtherSize);
    if (!isLent || !wantsOp) return kNone<std::uint32_t>;
    return m_isFromGraph[event] ? match.launch->run : match.run | kTwinRunKeys;
}

bool BorrowedOps::lendOp(EventId event, LaunchContext& context, const LaunchContext& other) {
    if (!m_isFromGraph[event] && other.owner != Owner::Op && other.stack == kNone<StackId>)
        return false;
    const LaunchContext own = std::exchange(context, other);
    context.stack = underOwnFrames(own.stack, other.stack);
    if (m_recordsFrames && other.forwardStack != kNone<StackId>)
        context.forwardStack = underOwnFrames(own.stack, other.forwardStack);
    // Whether a grid counts blocks or threads depends on the call that launched it.
    if (m_profile.trace.launchFacts[m_profile.trace.gpu.facts[event]].grid &&
        m_profile.gpu.vendor == Vendor::Amd) {
        context.launchName = own.launchName;
        context.launchFacts = own.launchFacts;
    }
    return true;
}

bool BorrowedOps::lendShapes(LaunchContext& context, const LaunchContext& other) {
    if (other.opName != context.opName || !hasShapes(other)) return false;
    if (hasShapes(context) && !addsToSizes(inputsOf(other), inputsOf(context))) return false;
    context.opFacts = other.opFacts;
    context.forwardName = other.forwardName;
    context.forwardFacts = other.forwardFacts;
    context.isBorrowed = true;
    if (m_recordsFrames) return true;
    context.stack = underOwnAnnotations(context.stack, other.stack);
    context.forwardStack = other.forwardStack;
    return true;
}

// The frames around a replay are what ran here. The other trace's follow from the innermost frame
// that both have: outside it lies the code that captured the graph, or that drove the twin.
StackId BorrowedOps::underOwnFrames(StackId own, StackId other) {
    const auto graft = [&] {
        Stacks& stacks = m_profile.stacks;
        const auto nameOf = [&](StackId id) { return stacks[id].name; };
        const auto isUsers = [&](StackId id) {
            return stacks[id].kind == FrameKind::Module ||
                   (stacks[id].kind == FrameKind::Python &&
                    !isFrameworkFrame(m_profile.text(nameOf(id))));
        };
        std::vector<StackId> ours = stacks.chain(own);
        while (!ours.empty() && !isUsers(ours.back())) ours.pop_back();
        if (ours.empty()) return other;

        const std::vector<StackId> theirs = stacks.chain(other);
        auto inside = theirs.begin();
        StackId stack = kNone<StackId>;
        for (const StackId id : ours) {
            const StackNode node = stacks[id];
            if (node.kind != FrameKind::Op) stack = stacks.child(stack, node.name, node.kind);
            const auto same = std::ranges::find(inside, theirs.end(), node.name, nameOf);
            if (same != theirs.end() && isUsers(id) && !isDecoratorFrame(m_profile.text(node.name)))
                inside = same + 1;
        }
        // Ops stay with the op that is lent, as they can decide its category.
        for (auto at = theirs.begin(); at != theirs.end(); ++at) {
            const StackNode node = stacks[*at];
            const bool isOurs = node.kind == FrameKind::Annotation &&
                                std::ranges::count(ours, node.name, nameOf) > 0;
            if (node.kind == FrameKind::Op || (at >= inside && !isOurs))
                stack = stacks.child(stack, node.name, node.kind);
        }
        return stack;
    };
    return underOwnAnnotations(own, m_framedStacks.get(graft, own, other));
}

// The annotations around a launch say what this run was doing, so they stay. Those that only the
// other trace has keep their place among its frames, except for its own steps' marks.
StackId BorrowedOps::underOwnAnnotations(StackId own, StackId other) {
    const auto graft = [&] {
        Stacks& stacks = m_profile.stacks;
        const auto annotationsOf = [&](StackId stack) {
            std::vector<StringId> names;
            for (const StackId id : stacks.chain(stack)) {
                if (stacks[id].kind == FrameKind::Annotation) names.push_back(stacks[id].name);
            }
            return names;
        };
        const std::vector<StringId> ours = annotationsOf(own), theirs = annotationsOf(other);
        StackId stack = kNone<StackId>;
        for (const StringId name : ours) {
            if (std::ranges::count(theirs, name) == 0)
                stack = stacks.child(stack, name, FrameKind::Annotation);
        }
        for (const StackId id : stacks.chain(other)) {
            const StackNode node = stacks[id];
            const bool isOtherStep = node.kind == FrameKind::Annotation &&
                                     std::ranges::count(ours, node.name) == 0 &&
                                     parseServingMark(m_profile.text(node.name));
            if (!isOtherStep) stack = stacks.child(stack, node.name, node.kind);
        }
        return stack;
    };
    return m_stacks.get(graft, own, other);
}

void BorrowedOps::requireFit() const {
    const CaptureMatch& match = *m_profile.capture;
    if (match.lent > match.byTwin || share(match.lent, match.lacking) >= kLeastTwinShare) return;
    const auto hasOp = [&](const TwinEvent& event) {
        return event.launch && event.launch->context.owner == Owner::Op &&
               (match.replayed > Nanos{} || !m_recordsOps || hasShapes(event.launch->context));
    };
    std::string cause;
    if (!m_lenders.graphs.empty()) {
        cause = match.replayed == Nanos{}
                    ? "the trace replays no graph"
                    : "no one graph in it has the launches that the trace replays. Record the "
                      "capture with the same code and batch size";
    } else if (match.lacking == Nanos{}) {
        cause = "the trace replays no graph, and has its own ops and shapes";
    } else if (std::ranges::none_of(m_lenders.twin, hasOp)) {
        cause =
            "it records no graph being captured, and no kernels with ops and shapes to lend. "
            "Profile the code inside torch.cuda.graph(), or a run without graphs, with "
            "shapes";
    } else if (const auto way = wrongWayOfRunning(m_profile, m_lenders.twin); !way.empty()) {
        cause = way;
    } else if (2 * match.otherSizes >= match.lacking) {
        cause =
            "it runs these kernels on other sizes. Record it with the same model, batch size and "
            "GPU";
    } else {
        cause = fmt::format(
            "it matches {} of the GPU time that lacks ops or shapes, so it is "
            "another model, or ran with other libraries or on another GPU",
            match.lent == Nanos{} ? "none"
                                  : "only " + formatPercent(share(match.lent, match.lacking)));
    }
    throw Error(fmt::format("Cannot attach '{}': {}.", match.name, cause));
}

}  // namespace roofwalk
