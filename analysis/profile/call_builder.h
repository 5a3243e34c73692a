#pragma once

#include "analysis/profile/annotation_stacks.h"
#include "analysis/profile/group_catalog.h"
#include "analysis/profile/kernel_catalog.h"

namespace roofwalk {

// Collects GPU events into calls, and calls into groups and paths.
class CallBuilder {
public:
    CallBuilder(Profile& profile, const Rules& rules);

    // One run of an op, or of a launch that no op owns.
    struct Run {
        LaunchContext context;
        ThreadId thread = kNone<ThreadId>;
        std::uint32_t op = kNone<std::uint32_t>;
        Nanos cpuTime{};
    };

    // Adds `event` to the open run that `key` names, opening it if need be. An op's launches
    // need not be next to each other, because the ops inside it can launch in between. With no key,
    // the event is a run by itself.
    void add(std::uint32_t key, const Run& run, EventId event);
    // A run that launched nothing, on a CPU-only trace.
    void addWithoutEvents(const Run& run);
    // Makes calls of the open runs, in the order of their first launches.
    void closeRuns();

private:
    // The part of a run that falls in one category, on one device.
    struct Piece {
        Run run;
        const Placement* placement = nullptr;
        DeviceId device{};
        bool carriesOpCost = true;
    };
    struct Member {
        std::uint32_t piece = 0;
        EventId event{};
        KernelId kernel{};
        StackId stack{};
    };

    std::uint32_t pieceFor(std::uint32_t key, const Run& run, const Placement& placement,
                           DeviceId device);
    void addCall(const Piece& piece, std::span<const Member> members);
    PathId pathOf(GroupId group, LaunchContext context, StackId stack, KernelId kernel,
                  StackId annotations);

    Profile& m_profile;
    StackFacts m_stackFacts;
    KernelCatalog m_kernels;
    GroupCatalog m_groups;
    AnnotationStacks m_annotations;
    Memo<6, PathId> m_paths;
    std::vector<Piece> m_pieces;
    std::multimap<std::uint32_t, std::uint32_t> m_piecesOfRun;
    std::vector<Member> m_members;
    std::vector<KernelId> m_callKernels;
};

}  // namespace roofwalk
