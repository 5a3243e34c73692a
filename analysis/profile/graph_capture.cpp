#include "analysis/profile/graph_capture.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "analysis/base/error.h"

namespace roofwalk {
namespace {

// Of both the replay and the graph. The profiler drops the odd event, so it cannot be all.
constexpr double kLeastMatchedShare = 0.95;
// How many launches or events in a row may lack a partner.
constexpr std::size_t kLongestSkip = 4;

// With few names, order is all the evidence there is, and it must agree exactly.
double shareNeededOf(const CapturedGraph& graph) {
    const auto named = std::ranges::count_if(
        graph, [](const CapturedLaunch& launch) { return !launch.kernel.empty(); });
    return named * 2 >= std::ssize(graph) ? kLeastMatchedShare : 1;
}

// ROCm may run a kernel under the name that launched it, with more at the end.
bool mayExtendLaunchName(std::string_view event) {
    return event.ends_with(".kd") || event.ends_with(".kd]");
}

bool sameWork(const CapturedLaunch* a, const CapturedLaunch* b) {
    if (!a || !b) return a == b;
    return a->context.opName == b->context.opName && a->context.opFacts == b->context.opFacts;
}

}  // namespace

CapturedGraphs::CapturedGraphs(const Capture& capture, Profile& profile) : m_profile(profile) {
    addFamilies(graphsCapturedIn(capture.trace, profile));
    if (m_families.empty()) {
        throw Error(
            fmt::format("Cannot attach '{}': it records no graph being captured. Profile "
                        "the code that runs inside torch.cuda.graph().",
                        capture.name));
    }
    indexFamilies();
}

// Leaves out a graph that repeats another's work.
void CapturedGraphs::addFamilies(std::vector<CapturedGraph> graphs) {
    using Look =
        std::vector<std::tuple<GpuEventKind, std::string, Owner>>;  // all that fits() reads
    using Work = std::vector<std::pair<StringId, OpFactsId>>;
    std::map<Look, std::size_t> rowOfLook;
    std::set<std::pair<std::size_t, Work>> seen;
    for (CapturedGraph& graph : graphs) {
        Look look;
        Work work;
        for (const CapturedLaunch& launch : graph) {
            look.emplace_back(launch.kind, launch.kernel, launch.context.owner);
            work.emplace_back(launch.context.opName, launch.context.opFacts);
        }
        const std::size_t row =
            rowOfLook.try_emplace(std::move(look), m_families.size()).first->second;
        if (row == m_families.size()) m_families.emplace_back();
        if (seen.emplace(row, std::move(work)).second) m_families[row].push_back(std::move(graph));
    }
}

// If a graph may miss n of its launches, a replay that fits has one of any n + 1. The rarest
// kernels leave the fewest graphs to try.
void CapturedGraphs::indexFamilies() {
    std::map<std::string_view, std::size_t> uses;
    for (const Family& family : m_families) {
        for (const CapturedLaunch& launch : family.front()) ++uses[launch.kernel];
    }
    for (std::size_t row = 0; row < m_families.size(); ++row) {
        const CapturedGraph& graph = m_families[row].front();
        std::vector<std::pair<std::size_t, std::string_view>> kernels;
        for (const CapturedLaunch& launch : graph) {
            if (launch.kind == GpuEventKind::Kernel && !launch.kernel.empty())
                kernels.emplace_back(uses[launch.kernel], launch.kernel);
        }
        const auto mayMiss = static_cast<std::size_t>(static_cast<double>(graph.size()) *
                                                      (1 - shareNeededOf(graph)));
        if (kernels.size() <= mayMiss) {
            m_byLength[graph.size()].push_back(row);
            continue;
        }
        std::ranges::sort(kernels);
        for (const auto& [count, kernel] : std::span(kernels).first(mayMiss + 1)) {
            m_byKernel[std::string(kernel)].push_back(row);
            m_kernelNameLengths.insert(kernel.size());
        }
    }
}

std::set<std::size_t> CapturedGraphs::familiesThatMayFit(std::span<const EventId> replay) const {
    std::set<std::string_view> kernels;
    std::set<StringId> seen;
    for (const EventId event : replay) {
        if (!seen.insert(m_profile.trace.gpu.name[event]).second) continue;
        const std::string_view name = m_profile.text(m_profile.trace.gpu.name[event]);
        kernels.insert(name);
        if (!mayExtendLaunchName(name)) continue;
        for (const std::size_t length : m_kernelNameLengths) kernels.insert(name.substr(0, length));
    }
    std::set<std::size_t> rows;
    for (const std::string_view kernel : kernels) {
        const auto entry = m_byKernel.find(kernel);
        if (entry != m_byKernel.end()) rows.insert(entry->second.begin(), entry->second.end());
    }
    const auto length = static_cast<double>(replay.size());
    const auto shortest = static_cast<std::size_t>(length * kLeastMatchedShare);
    const auto longest = static_cast<std::size_t>(std::ceil(length / kLeastMatchedShare));
    for (auto entry = m_byLength.lower_bound(shortest);
         entry != m_byLength.end() && entry->first <= longest; ++entry) {
        rows.insert(entry->second.begin(), entry->second.end());
    }
    return rows;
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
           (name.size() == launch.kernel.size() || mayExtendLaunchName(name));
}

CapturedGraphs::Alignment CapturedGraphs::alignWith(const CapturedGraph& graph,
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
    std::vector<const Family*> leaders;
    double bestShare = 0;
    for (const std::size_t row : familiesThatMayFit(replay)) {
        const CapturedGraph& graph = m_families[row].front();
        const auto matched = replay.size() - std::ranges::count(alignWith(graph, replay), nullptr);
        const double matchedShare = static_cast<double>(matched) /
                                    static_cast<double>(std::max(replay.size(), graph.size()));
        if (matchedShare < shareNeededOf(graph) || matchedShare < bestShare) continue;
        if (matchedShare > bestShare) leaders.clear();
        leaders.push_back(&m_families[row]);
        bestShare = matchedShare;
    }
    if (leaders.empty()) return Alignment(replay.size());
    const Alignment best = alignWith(leaders.front()->front(), replay);
    const auto agrees = [&](const CapturedGraph& graph) {
        return std::ranges::equal(alignWith(graph, replay), best, sameWork);
    };
    const bool allAgree = std::ranges::all_of(
        leaders, [&](const Family* family) { return std::ranges::all_of(*family, agrees); });
    return allAgree ? best : Alignment(replay.size());
}

const std::vector<const CapturedLaunch*>& CapturedGraphs::align(std::span<const EventId> replay) {
    std::vector<StringId> names;
    for (const EventId event : replay) names.push_back(m_profile.trace.gpu.name[event]);
    const auto [entry, isNew] = m_alignments.try_emplace(std::move(names));
    if (isNew) entry->second = bestAlignment(replay);
    return entry->second;
}

}  // namespace roofwalk
