#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "analysis/base/prose.h"
#include "analysis/classify/category.h"
#include "analysis/hardware/detect_gpu.h"
#include "analysis/ops/collective.h"
#include "analysis/ops/cost/cost.h"
#include "analysis/profile/call_site.h"
#include "analysis/profile/capability.h"
#include "analysis/profile/kernel.h"
#include "analysis/profile/memory.h"
#include "analysis/profile/runtime_calls.h"
#include "analysis/profile/stacks.h"
#include "analysis/profile/step.h"
#include "analysis/profile/unused_rules.h"
#include "analysis/trace/trace.h"
#include "analysis/triton/triton_source.h"

namespace roofwalk {

// Who owns a group's GPU events. With anything but an op, a kernel owns itself.
enum class Owner : std::uint8_t { Op, GraphReplay, DirectLaunch, NoLaunch };
std::string_view ownerKey(Owner owner);  // "graph-replay", as in JSON and bundles

struct SourceReading;

// Calls of one op with the same arguments, category and kernels: a row of the table.
struct OpGroup {
    std::string id;    // short, and the same whenever this input is opened
    std::string name;  // the op's, or the kernel's short name
    Owner owner = Owner::Op;
    Category category = Category::Other;
    Kind kind = Kind::None;
    std::string placedBy;  // which rule chose the category
    OpArgs args;
    CostResult cost = NoCost::NoOp;
    std::optional<double> transferBytes;  // per call, between host and device
    std::optional<Collective> collective;
    std::optional<TritonLaunch> triton;
    bool wrapsTriton = false;                // an op of the user's own around a hand-written kernel
    std::vector<std::string> equivalentOps;  // from a user's rule
    bool isBorrowed = false;  // some calls have their op or shapes from a capture or a twin
    std::string load;  // what the step's mark adds to the arguments: "32 queries, 55,086 keys"
    std::shared_ptr<const SourceReading> source;  // of a generated kernel, if source was at hand

    const Cost* knownCost() const { return std::get_if<Cost>(&cost); }
};

// A distinct route from the code to a kernel. Totals are kept per path, so grouping them by any
// of these fields gives a tree whose leaves add up to the whole.
struct Path {
    GroupId group{};
    StackId stack = kNone<StackId>;         // around the launch; holds the op, if there is one
    StackId forwardStack = kNone<StackId>;  // of the forward op, for backward work
    KernelId kernel = kNone<KernelId>;      // none on a CPU-only trace
    Phase phase = Phase::Unknown;
    StackId annotations = kNone<StackId>;  // a stack of those alone that launched it

    // The stack that names the user's code: backward work takes its forward op's.
    StackId siteStack() const { return forwardStack == kNone<StackId> ? stack : forwardStack; }
};

// A call counts, with its CPU time, on the path of its first GPU event.
struct Tally {
    std::int64_t calls = 0;
    std::int64_t events = 0;
    Nanos time{};
    Nanos cpuTime{};

    Tally& operator+=(const Tally& other) {
        calls += other.calls;
        events += other.events;
        time += other.time;
        cpuTime += other.cpuTime;
        return *this;
    }
};

// One run of an op, with those of its GPU events that share a category and a device.
struct Call {
    PathId path{};                            // of its first GPU event
    ThreadId thread = kNone<ThreadId>;        // none when the launch was not recorded
    std::uint32_t op = kNone<std::uint32_t>;  // row of that thread's ops, if an op owns it
    std::uint32_t firstEvent = 0;             // into Profile::callEvents
    std::uint32_t eventCount = 0;
    std::uint32_t step = kNone<std::uint32_t>;  // row of Profile::steps in which it was launched
    Nanos time{};                               // GPU time
    Nanos cpuTime{};                            // the op's own, less the ops inside it
};

// What a GPU event is linked to.
struct EventLinks {
    CallId call{};
    PathId path{};
    ThreadId thread = kNone<ThreadId>;
    std::uint32_t launch = kNone<std::uint32_t>;  // row of that thread's runtime calls
};

// How much GPU time an attached capture or twin explains.
struct CaptureMatch {
    std::string name;  // of its file or folder
    Nanos replayed{};
    Nanos matched{};        // of the replayed time
    Nanos lacking{};        // had no op or no shapes, replayed or not
    Nanos lent{};           // of that, as are the next three
    Nanos byTwin{};         // was lent by launches that ran, and not by a graph's capture
    Nanos unchecked{};      // was lent by a twin with no grid or token count to compare
    Nanos otherSizes{};     // got nothing, as the twin ran those kernels at other sizes
    bool wasFound = false;  // beside the trace, and not named by the user
};

// "capture.json gives ops to 99% of the replayed time"
std::string captureText(const CaptureMatch& match);

// What a run without timestamps states in place of events.
struct StatedTotals {
    Table<PathId, Tally> paths;
    std::optional<Nanos> span;  // of the whole run, as are the rest
    std::optional<Nanos> idle;
    std::optional<Nanos> exposedCommunication;
    std::optional<Nanos> exposedTransfers;
};

struct Ranks;

// What the other ranks' traces say of this rank's collectives.
struct Peers {
    std::int64_t ranks = 0;                // that were read, with this one
    bool complete = false;                 // no rank of the job is missing
    std::map<EventId, Nanos> waiting;      // of each matched collective, for a later rank
    std::vector<std::int64_t> stragglers;  // worst first
    std::optional<std::int64_t> rank;      // this one; none for a whole file of merged ranks
    std::shared_ptr<const Ranks> all;
};

// One run, linked and grouped. It is built once and never changes.
struct Profile {
    std::string name;                    // the input's file name
    std::string openedWith;              // the arguments that open it so again: "traces --rank 2"
    std::filesystem::path bundleFolder;  // that it was read from, if any; reports can join it there
    SourcePlaces sourcePlaces;           // where its Triton source may be
    Capabilities capabilities;
    Trace trace;  // without timestamps, only the strings
    DetectedGpu gpu;
    RuntimeRoles roles;
    // For an autograd thread, the thread that waits in backward() while it works; else none.
    Table<ThreadId, ThreadId> waitingThread;
    Stacks stacks;
    CallSites sites;
    Table<KernelNameId, KernelName> kernelNames;
    Table<KernelId, Kernel> kernels;
    Table<GroupId, OpGroup> groups;
    Table<PathId, Path> paths;
    std::vector<Warning> warnings;  // the trace's and our own, but not the GPU's
    std::vector<UnusedRule> unusedRules;
    std::optional<Peers> peers;  // when opened as one rank of several

    std::optional<CaptureMatch> capture;
    Memory memory;

    // Without timestamps there is `stated`, and none of the four tables after it.
    StatedTotals stated;
    Table<CallId, Call> calls;  // thread by thread in launch order, then those with no launch
    std::vector<EventId> callEvents;
    Table<EventId, EventLinks> links;
    std::vector<Step> steps;  // by start
    StepSource stepSource = StepSource::None;

    bool supports(Capability capability) const { return capabilities.has(capability); }
    Prose howToGet(Capability capability) const {
        return roofwalk::howToGet(capability, trace.recorder);
    }
    // What to call the input in a sentence.
    std::string_view noun() const { return bundleFolder.empty() ? "trace" : "bundle"; }

    std::string_view text(StringId id) const { return trace.strings[id]; }
    GroupId groupOf(CallId call) const { return paths[calls[call].path].group; }
    GroupId groupOf(EventId event) const { return paths[links[event].path].group; }
    // Other, if the launch was not recorded.
    RuntimeRole launchRoleOf(EventId event) const {
        const EventLinks& link = links[event];
        if (link.thread == kNone<ThreadId>) return RuntimeRole::Other;
        return roles[trace.threads[link.thread].runtime.name[link.launch]];
    }
    const KernelName& nameOf(KernelId kernel) const { return kernelNames[kernels[kernel].name]; }
    std::span<const EventId> eventsOf(CallId call) const {
        return std::span(callEvents).subspan(calls[call].firstEvent, calls[call].eventCount);
    }
    const CallSite& callSite(PathId path) const { return sites[paths[path].siteStack()]; }
    SiteId siteOf(PathId path) const { return sites.idOf(paths[path].siteStack()); }
};

// "GPU time", or "CPU time" for a trace with no GPU work.
std::string timeName(const Profile& profile);

// The same as the whole that a share is of. A bundle may hold only some of a run's categories.
std::string wholeTimeName(const Profile& profile);

// What a group does, whatever its size: its name, but "allreduce" for `record_param_comms`.
const std::string& operationName(const OpGroup& group);

// What people see as a group's name: "aten::mm", "allreduce, 17.6 MB".
std::string opLabel(const OpGroup& group);

// What stands beside the label: the arguments, or a collective's ranks and op. May be empty.
std::string opDetail(const OpGroup& group);
// The same as code of at most `longest` characters, and then "(borrowed)" if it is.
Prose markedOpDetail(const OpGroup& group, std::size_t longest);

// A group's arguments in a line: its tensors, else its message size. May be empty.
std::string argumentsText(const OpGroup& group);

// "Triton" for any Triton kernel, else the library that its name shows, else "Unknown".
std::string_view libraryOf(const Profile& profile, KernelId kernel);

// What the groups, paths and trace hold. Call once they are whole.
Capabilities capabilitiesOf(const Profile& profile);

// Eight hex digits for a text, the same on every platform and in every release.
std::string shortId(std::string_view text);

// Gives each group an id from its name, arguments and kernels. Call once groups and paths are
// whole.
void assignGroupIds(Profile& profile);

}  // namespace roofwalk
