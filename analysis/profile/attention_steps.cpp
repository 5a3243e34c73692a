#include "analysis/profile/attention_steps.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/ops/cost/paged_attention.h"
#include "analysis/profile/serving_marks.h"

namespace roofwalk {
namespace {

// Like layers of one step take nearly the same time. One under this share of it does less.
constexpr double kWindowedShare = 0.75;

struct PagedGroup {
    PagedAttention attention;
    std::vector<std::string_view> kernels;
};
using PagedGroups = std::map<GroupId, PagedGroup>;

// Nothing unless all the writes agree.
std::optional<CacheRow> cacheRowOfRun(const Profile& profile) {
    std::optional<CacheRow> found;
    for (const OpGroup& group : profile.groups) {
        const auto row =
            group.knownCost() ? cacheRowWrittenBy(group.name, group.args) : std::nullopt;
        if (row && found && row != found) return std::nullopt;
        if (row) found = row;
    }
    return found;
}

std::optional<PagedAttention> attentionOfGroup(const OpGroup& group,
                                               std::span<const std::string_view> kernels,
                                               const std::optional<CacheRow>& written) {
    std::optional<PagedAttention> attention = pagedAttentionOf(group.name, group.args);
    if (!attention) {
        if (!written || std::ranges::count_if(kernels, readsPagedCache) != 1) return std::nullopt;
        return PagedAttention{.cache = *written};
    }
    // A layer's op has the new keys, which the cache may hold in fewer bits.
    if (attention->isLayer && (written || attention->queryType == DType::Fp8))
        attention->cache.dtype = written ? written->dtype : DType::Fp8;
    return attention;
}

PagedGroups findPagedGroups(const Profile& profile) {
    std::map<GroupId, std::set<std::string_view>> kernelsOfGroup;
    for (const Path& path : profile.paths) {
        const OpGroup& group = profile.groups[path.group];
        if (group.category == Category::Sdpa && !group.knownCost() &&
            path.kernel != kNone<KernelId>)
            kernelsOfGroup[path.group].insert(profile.nameOf(path.kernel).full);
    }
    PagedGroups found;
    if (kernelsOfGroup.empty()) return found;
    const std::optional<CacheRow> written = cacheRowOfRun(profile);
    for (const auto& [id, names] : kernelsOfGroup) {
        const std::vector<std::string_view> kernels(names.begin(), names.end());
        if (const auto attention = attentionOfGroup(profile.groups[id], kernels, written))
            found[id] = {*attention, kernels};
    }
    return found;
}

bool beatsRoof(const CostResult& result, Nanos time, const std::optional<GpuSpec>& gpu) {
    const Cost* cost = std::get_if<Cost>(&result);
    if (!cost || !gpu) return false;
    const std::optional<double> rate = peakRate(*gpu, cost->math);
    return cost->bytes > gpu->bandwidth * toSeconds(time) ||
           (rate && cost->flops > *rate * toSeconds(time));
}

class AttentionCoster {
public:
    AttentionCoster(Profile& profile, PagedGroups groups)
        : m_profile(profile), m_paged(std::move(groups)) {}

    void costCalls() {
        const ServingPasses passes(m_profile.trace);
        std::map<const ServingMark*, std::vector<PagedCall>> callsOfPass;
        for (const CallId id : m_profile.calls.ids()) {
            const GroupId group = m_profile.groupOf(id);
            if (!m_paged.contains(group)) continue;
            const EventLinks& links = m_profile.links[m_profile.eventsOf(id).front()];
            const ServingMark* mark =
                links.thread == kNone<ThreadId>
                    ? nullptr
                    : passes.around(m_profile.trace.threads[links.thread], links.launch);
            PagedCall call{id, group};
            if (mark && mark->load)
                call.requests = requestsServed(m_paged[group].attention, *mark->load);
            callsOfPass[mark].push_back(call);
        }
        // Calls with no cost keep their groups. The marks lie in order of time.
        std::vector<PagedCall> costed;
        for (auto& [mark, calls] : callsOfPass) {
            dropOuterOps(calls);
            markQuickLayers(calls);
            for (const PagedCall& call : calls) {
                if (call.requests)
                    costed.push_back(call);
                else
                    m_taken.insert(call.group);
            }
        }
        for (const PagedCall& call : costed) moveCall(call.id, groupFor(call));
    }

private:
    struct PagedCall {
        CallId id{};
        GroupId group{};
        std::optional<RequestSums> requests;
        bool isQuick = false;
    };

    // Where a library's op inside a layer's does some of the attention, the rest is unknown.
    void dropOuterOps(std::vector<PagedCall>& calls) const {
        const auto isLayer = [&](const PagedCall& call) {
            return m_paged.at(call.group).attention.isLayer;
        };
        if (std::ranges::all_of(calls, isLayer)) return;
        for (PagedCall& call : calls) {
            if (isLayer(call)) call.requests.reset();
        }
    }

    void markQuickLayers(std::vector<PagedCall>& calls) const {
        std::map<std::tuple<double, double, double>, std::vector<PagedCall*>> alike;
        for (PagedCall& call : calls) {
            const PagedAttention& attention = m_paged.at(call.group).attention;
            if (call.requests && !attention.statesWindow)
                alike[{attention.queryWidth, attention.cache.width, call.requests->products}]
                    .push_back(&call);
        }
        const auto timeOfCall = [&](const PagedCall* call) {
            return m_profile.calls[call->id].time;
        };
        for (auto& [sizes, layers] : alike) {
            std::ranges::sort(layers, std::greater(), timeOfCall);
            // The longest of many may be an outlier.
            const Nanos whole = timeOfCall(layers[layers.size() < 4 ? 0 : 1]);
            for (PagedCall* call : layers)
                call->isQuick = timeOfCall(call) < scaled(whole, kWindowedShare);
        }
    }

    GroupId groupFor(const PagedCall& call) {
        const PagedGroup& paged = m_paged.at(call.group);
        const RequestSums& requests = *call.requests;
        const OpArgs noArguments;
        const auto costIf = [&](bool isWindowed) {
            return pagedAttentionCost(
                paged.attention, requests, isWindowed,
                {.args = noArguments, .kernels = paged.kernels, .vendor = m_profile.gpu.vendor});
        };
        const auto [whole, isNewLoad] =
            m_wholeCosts.try_emplace({call.group, requests.queries, requests.keys,
                                      requests.querySquares, requests.products});
        if (isNewLoad) whole->second = costIf(false);
        const bool isWindowed =
            call.isQuick ||
            beatsRoof(whole->second, m_profile.calls[call.id].time, m_profile.gpu.spec) ||
            std::ranges::any_of(paged.kernels,
                                [](std::string_view name) { return contains(name, "Sliding"); });
        const auto [entry, isNew] = m_groups.try_emplace({&whole->second, isWindowed}, call.group);
        if (!isNew) return entry->second;

        if (!m_taken.insert(call.group).second)
            entry->second = m_profile.groups.add(m_profile.groups[call.group]);
        OpGroup& group = m_profile.groups[entry->second];
        group.cost = isWindowed ? costIf(true) : whole->second;
        group.load =
            fmt::format("{}, {}{}", counted(std::llround(requests.queries), "query", "queries"),
                        isWindowed ? "part of " : "", counted(std::llround(requests.keys), "key"));
        return entry->second;
    }

    void moveCall(CallId id, GroupId group) {
        if (group == m_profile.groupOf(id)) return;
        const auto moved = [&](PathId from) {
            const auto add = [&] {
                Path path = m_profile.paths[from];
                path.group = group;
                return m_profile.paths.add(path);
            };
            return m_paths.get(add, from, group);
        };
        for (const EventId event : m_profile.eventsOf(id))
            m_profile.links[event].path = moved(m_profile.links[event].path);
        m_profile.calls[id].path = moved(m_profile.calls[id].path);
    }

    Profile& m_profile;
    PagedGroups m_paged;
    std::map<std::tuple<GroupId, double, double, double, double>, CostResult> m_wholeCosts;
    std::map<std::pair<const CostResult*, bool>, GroupId> m_groups;  // by that cost, and window
    std::set<GroupId> m_taken;  // of the first groups, those that some calls keep
    Memo<2, PathId> m_paths;
};

}  // namespace

void costAttentionByStep(Profile& profile) {
    PagedGroups groups = findPagedGroups(profile);
    if (!groups.empty()) AttentionCoster(profile, std::move(groups)).costCalls();
}

}  // namespace roofwalk
