#include "analysis/profile/graph_capture.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace roofwalk {
namespace {

// Of both the replay and the graph. The profiler drops the odd event, so it cannot be all.
constexpr double kLeastMatchedShare = 0.95;
// How many launches or events in a row may lack a partner.
constexpr std::size_t kLongestSkip = 4;
constexpr std::size_t kNoGraph = kNone<std::size_t>;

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
    return a->work == b->work;
}

// Axes of one, as in [1, tokens, width], do not count.
std::int64_t leadingSizeOf(const Dims& dims) {
    const auto found =
        std::find_if(dims.begin(), dims.end() - 1, [](auto size) { return size != 1; });
    return found == dims.end() - 1 ? 1 : *found;
}

// An engine pads a batch to the next size that it has captured. A draft model's graph has a row
// for each request, and not for each token.
bool mayHoldBatch(const std::set<std::int64_t>& leadingSizes, const Batch& batch) {
    constexpr std::int64_t kCommonestPadding = 8;
    if (!batch.tokens || leadingSizes.empty()) return true;
    const auto size =
        leadingSizes.lower_bound(std::min(*batch.tokens, batch.requests.value_or(*batch.tokens)));
    return size != leadingSizes.end() && *size <= 2 * *batch.tokens + kCommonestPadding;
}

}  // namespace

CapturedGraphs::CapturedGraphs(const std::vector<CapturedGraph>& graphs, const Profile& profile)
    : m_graphs(graphs), m_profile(profile) {
    // All that fits() reads.
    using Look = std::vector<std::tuple<GpuEventKind, std::string_view, Owner>>;
    std::map<Look, std::size_t> familyOfLook;
    for (const CapturedGraph& graph : graphs) {
        Look look;
        for (const CapturedLaunch& launch : graph)
            look.emplace_back(launch.kind, launch.kernel, launch.context.owner);
        GraphFacts facts = factsOf(graph);
        facts.family = familyOfLook.try_emplace(std::move(look), m_families.size()).first->second;
        if (facts.family == m_families.size()) m_families.emplace_back();
        m_families[facts.family].push_back(m_facts.size());
        m_facts.push_back(std::move(facts));
    }
    indexFamilies();
}

CapturedGraphs::GraphFacts CapturedGraphs::factsOf(const CapturedGraph& graph) const {
    std::map<std::int64_t, std::int64_t> uses;
    for (const CapturedLaunch& launch : graph) {
        // Only each op's first matrix, as weights and tables come after it.
        const auto& slots = m_profile.trace.opFacts[launch.context.opFacts].inputs.slots;
        bool isFirst = true;
        for (const Argument& slot : slots) {
            if (slot.tensor.dims.size() >= 2)
                uses[leadingSizeOf(slot.tensor.dims)] += std::exchange(isFirst, false);
        }
    }
    GraphFacts facts;
    std::int64_t most = 0;
    for (const auto& [size, count] : uses) {
        facts.leadingSizes.insert(size);
        if (count > most) facts.size = size;
        most = std::max(most, count);
    }
    return facts;
}

// If a graph may miss n of its launches, a replay that fits has one of any n + 1. The rarest
// kernels leave the fewest graphs to try.
void CapturedGraphs::indexFamilies() {
    std::map<std::string_view, std::size_t> uses;
    for (const Rows& family : m_families) {
        for (const CapturedLaunch& launch : m_graphs[family.front()]) ++uses[launch.kernel];
    }
    for (std::size_t row = 0; row < m_families.size(); ++row) {
        const CapturedGraph& graph = m_graphs[m_families[row].front()];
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

CapturedGraphs::Rows CapturedGraphs::bestFamilies(std::span<const EventId> replay) const {
    Rows leaders;
    double bestShare = 0;
    for (const std::size_t row : familiesThatMayFit(replay)) {
        const CapturedGraph& graph = m_graphs[m_families[row].front()];
        const auto matched = replay.size() - std::ranges::count(alignWith(graph, replay), nullptr);
        const double matchedShare = static_cast<double>(matched) /
                                    static_cast<double>(std::max(replay.size(), graph.size()));
        if (matchedShare < shareNeededOf(graph) || matchedShare < bestShare) continue;
        if (matchedShare > bestShare) leaders.clear();
        leaders.push_back(row);
        bestShare = matchedShare;
    }
    return leaders;
}

// Of several sizes, the smallest that holds the batch.
CapturedGraphs::Rows CapturedGraphs::graphsForBatch(const Rows& families,
                                                    const Batch& batch) const {
    Rows graphs;
    std::optional<std::int64_t> smallest;
    for (const std::size_t family : families) {
        for (const std::size_t graph : m_families[family]) {
            const GraphFacts& facts = m_facts[graph];
            if (!mayHoldBatch(facts.leadingSizes, batch)) continue;
            graphs.push_back(graph);
            if (batch.tokens && facts.size >= *batch.tokens)
                smallest = std::min(facts.size, smallest.value_or(facts.size));
        }
    }
    if (smallest)
        std::erase_if(graphs, [&](std::size_t graph) { return m_facts[graph].size != *smallest; });
    return graphs;
}

// The first, if all would lend the same ops and shapes.
std::size_t CapturedGraphs::agreedGraph(const Rows& graphs, std::span<const EventId> replay) const {
    if (graphs.empty()) return kNoGraph;
    const Alignment first = alignWith(m_graphs[graphs.front()], replay);
    const auto agrees = [&](std::size_t graph) {
        return std::ranges::equal(alignWith(m_graphs[graph], replay), first, sameWork);
    };
    return std::ranges::all_of(graphs, agrees) ? graphs.front() : kNoGraph;
}

// The pieces of one forward pass are replayed in the order of their capture.
std::size_t CapturedGraphs::nextPiece(const Rivals& rivals, const Batch& batch) const {
    if (m_lastGraph == kNoGraph || m_lastGraph + 1 == m_graphs.size() || batch != m_lastBatch)
        return kNoGraph;
    const GraphFacts& next = m_facts[m_lastGraph + 1];
    const bool follows = next.size == m_facts[m_lastGraph].size &&
                         std::ranges::binary_search(rivals.families, next.family);
    return follows ? m_lastGraph + 1 : kNoGraph;
}

std::vector<const CapturedLaunch*> CapturedGraphs::align(std::span<const EventId> replay,
                                                         const Batch& batch) {
    std::vector<StringId> names;
    for (const EventId event : replay) names.push_back(m_profile.trace.gpu.name[event]);
    const auto [entry, isNew] = m_rivals.try_emplace(std::move(names));
    Rivals& rivals = entry->second;
    if (isNew) rivals.families = bestFamilies(replay);

    std::size_t graph = nextPiece(rivals, batch);
    if (graph == kNoGraph) {
        const auto [choice, isNewBatch] =
            rivals.chosen.try_emplace(batch.tokens.value_or(kNoNumber));
        if (isNewBatch)
            choice->second = agreedGraph(graphsForBatch(rivals.families, batch), replay);
        graph = choice->second;
    }
    m_lastGraph = graph;
    m_lastBatch = batch;
    return graph == kNoGraph ? Alignment(replay.size()) : alignWith(m_graphs[graph], replay);
}

}  // namespace roofwalk
