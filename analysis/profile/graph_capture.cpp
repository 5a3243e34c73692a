#include "analysis/profile/graph_capture.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/error.h"
#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/profile/host_context.h"
#include "analysis/profile/runtime_calls.h"

namespace roofwalk {
namespace {

// Of both the replay and the graph. The profiler drops the odd event, so it cannot be all.
constexpr double kLeastMatchedShare = 0.95;
// How many launches or events in a row may lack a partner.
constexpr std::size_t kLongestSkip = 4;

// Copies strings and stacks from the capture into the profile.
class CaptureImporter {
public:
    CaptureImporter(const Trace& capture, Profile& profile)
        : m_capture(capture), m_profile(profile) {}

    Stacks& stacks() { return m_stacks; }

    LaunchContext copy(LaunchContext context) {
        for (StringId* id : {&context.launchName, &context.launchArgs, &context.opName,
                             &context.opArgs, &context.annotationName, &context.annotationArgs}) {
            *id = copy(*id);
        }
        StackId stack = kNone<StackId>;
        for (const StackId node : m_stacks.chain(context.stack)) {
            stack = m_profile.stacks.child(stack, copy(m_stacks[node].name), m_stacks[node].kind);
        }
        context.stack = stack;
        return context;
    }

private:
    StringId copy(StringId id) { return m_profile.trace.strings.intern(m_capture.strings[id]); }

    const Trace& m_capture;
    Profile& m_profile;
    Stacks m_stacks;
};

// ROCm names the kernel on its launch call, and Inductor on its op.
std::string launchedKernel(const Profile& profile, const LaunchContext& context) {
    std::string named = textField(parseEventArgs(profile.text(context.launchArgs)), "kernel");
    if (!named.empty()) return named;
    const std::string_view op = profile.text(context.opName);
    return std::string(op.starts_with("triton_") ? op : "");
}

std::optional<GpuEventKind> kindLaunchedBy(RuntimeRole role) {
    if (role == RuntimeRole::KernelLaunch) return GpuEventKind::Kernel;
    if (role == RuntimeRole::Memcpy) return GpuEventKind::Memcpy;
    if (role == RuntimeRole::Memset) return GpuEventKind::Memset;
    return std::nullopt;
}

// Of every thread of the process, because a captured backward pass launches from its own.
std::vector<CapturedLaunch> launchesIn(const CaptureWindow& window, const Trace& capture,
                                       const RuntimeRoles& roles, Profile& profile) {
    std::multimap<Nanos, CapturedLaunch> byTime;
    CaptureImporter importer(capture, profile);
    std::uint32_t opsBefore = 0;
    for (const Thread& thread : capture.threads) {
        if (thread.process != window.process) continue;
        StackWalker walker(thread, capture.strings, importer.stacks());
        const RuntimeCalls& calls = thread.runtime;
        for (std::size_t row = 0; row < calls.size(); ++row) {
            const auto kind = kindLaunchedBy(roles[calls.name[row]]);
            if (!kind || !window.range.contains(calls.start[row])) continue;
            const Surroundings here = walker.around(calls.range(row));
            LaunchContext context = contextOf(thread, here);
            context.launchName = calls.name[row];
            context.launchArgs = calls.args[row];
            context = importer.copy(context);
            const std::uint32_t run =
                here.op == kNone<std::uint32_t> ? here.op : opsBefore + here.op;
            byTime.emplace(calls.start[row],
                           CapturedLaunch{context, run, *kind, launchedKernel(profile, context)});
        }
        opsBefore += static_cast<std::uint32_t>(thread.ops.size());
    }
    std::vector<CapturedLaunch> launches;
    for (auto& [time, launch] : byTime) launches.push_back(std::move(launch));
    return launches;
}

bool sameWork(const CapturedLaunch* a, const CapturedLaunch* b) {
    if (!a || !b) return a == b;
    return a->context.opName == b->context.opName && a->context.opArgs == b->context.opArgs;
}

}  // namespace

CapturedGraphs::CapturedGraphs(const Capture& capture, Profile& profile) : m_profile(profile) {
    const RuntimeRoles roles(capture.trace);
    for (const CaptureWindow& window : captureWindows(capture.trace, roles)) {
        Graph graph = launchesIn(window, capture.trace, roles, profile);
        if (!graph.empty()) m_graphs.push_back(std::move(graph));
    }
    if (m_graphs.empty()) {
        throw Error(
            fmt::format("Cannot attach '{}': it records no graph being captured. Profile "
                        "the code that runs inside torch.cuda.graph().",
                        capture.name));
    }
}

bool CapturedGraphs::fits(const CapturedLaunch& launch, EventId event) const {
    const GpuEvents& gpu = m_profile.trace.gpu;
    const std::string_view name = m_profile.text(gpu.name[event]);
    // ROCm replays copies and fills as kernels of its own.
    if (launch.kind != GpuEventKind::Kernel) {
        return launch.kind == gpu.kind[event] || name.starts_with("__amd_rocclr_");
    }
    if (gpu.kind[event] != GpuEventKind::Kernel) return false;
    if (launch.kernel.empty())
        return !name.starts_with("triton_") || launch.context.owner != Owner::Op;
    return name.starts_with(launch.kernel) &&
           (name.size() == launch.kernel.size() || name.ends_with(".kd") || name.ends_with(".kd]"));
}

CapturedGraphs::Alignment CapturedGraphs::alignWith(const Graph& graph,
                                                    std::span<const EventId> replay) const {
    Alignment alignment(replay.size());
    std::size_t launch = 0;
    for (std::size_t event = 0; event < replay.size() && launch < graph.size(); ++event) {
        // Only a name can show which side has the extra item, so unnamed launches never skip.
        for (std::size_t skip = 0; skip <= kLongestSkip && launch + skip < graph.size(); ++skip) {
            const CapturedLaunch& candidate = graph[launch + skip];
            if ((skip > 0 && candidate.kernel.empty()) || !fits(candidate, replay[event])) continue;
            alignment[event] = &candidate;
            launch += skip + 1;
            break;
        }
    }
    return alignment;
}

CapturedGraphs::Alignment CapturedGraphs::bestAlignment(std::span<const EventId> replay) const {
    Alignment best(replay.size());
    double bestShare = 0;
    bool tied = false;
    for (const Graph& graph : m_graphs) {
        Alignment alignment = alignWith(graph, replay);
        const auto matched = replay.size() - std::ranges::count(alignment, nullptr);
        const double matchedShare = static_cast<double>(matched) /
                                    static_cast<double>(std::max(replay.size(), graph.size()));
        const auto named =
            std::ranges::count_if(graph, [](const auto& l) { return !l.kernel.empty(); });
        // With few names, order is all the evidence there is, and it must agree exactly.
        const double needed = named * 2 >= std::ssize(graph) ? kLeastMatchedShare : 1;
        if (matchedShare < needed || matchedShare < bestShare) continue;
        if (matchedShare == bestShare) {
            tied |= !std::ranges::equal(alignment, best, sameWork);
            continue;
        }
        best = std::move(alignment);
        bestShare = matchedShare;
        tied = false;
    }
    return tied ? Alignment(replay.size()) : best;
}

const std::vector<const CapturedLaunch*>& CapturedGraphs::align(std::span<const EventId> replay) {
    std::vector<StringId> names;
    for (const EventId event : replay) names.push_back(m_profile.trace.gpu.name[event]);
    const auto [entry, isNew] = m_alignments.try_emplace(std::move(names));
    if (isNew) entry->second = bestAlignment(replay);
    return entry->second;
}

}  // namespace roofwalk
