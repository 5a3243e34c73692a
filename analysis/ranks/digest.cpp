#include "analysis/ranks/digest.h"

#include <set>

#include "analysis/base/text.h"
#include "analysis/trace/rank_label.h"

namespace roofwalk {
namespace {

// Every rank issues a group's collectives in the same order, but streams can run them in another.
// Those launched before recording began differ from rank to rank, so they have no place.
std::vector<EventId> inLaunchOrder(const Profile& profile, std::vector<EventId> events) {
    const auto lacksLaunch = [&](EventId event) {
        return profile.links[event].thread == kNone<ThreadId>;
    };
    if (std::ranges::all_of(events, lacksLaunch)) return events;
    std::erase_if(events, lacksLaunch);
    std::ranges::stable_sort(events, {}, [&](EventId event) {
        const EventLinks& links = profile.links[event];
        return profile.trace.threads[links.thread].runtime.start[links.launch];
    });
    return events;
}

void addRuns(RankDigest& digest, const Profile& profile, std::vector<EventId> kernels) {
    std::map<GroupId, std::uint32_t> typeOfGroup;
    for (const EventId event : inLaunchOrder(profile, std::move(kernels))) {
        const OpGroup& group = profile.groups[profile.groupOf(event)];
        const auto [type, isNew] =
            typeOfGroup.try_emplace(profile.groupOf(event), digest.types.size());
        if (isNew) digest.types.push_back(group.collective.value_or(Collective{group.name}));
        CollectiveRun run{
            .event = event, .type = type->second, .duration = profile.trace.gpu.duration(event)};
        const std::uint32_t step = profile.calls[profile.links[event].call].step;
        // Only the profiler numbers steps alike on every rank.
        if (step != kNone<std::uint32_t> && profile.stepSource == StepSource::Profiler)
            run.step = profile.steps[step].number;
        digest.runs.push_back(run);
    }
}

struct DeviceWork {
    Nanos computeTime{};
    Nanos communication{};
    std::vector<EventId> collectives;
};

Table<DeviceId, DeviceWork> workByDevice(const Profile& profile) {
    const Trace& trace = profile.trace;
    Table<DeviceId, DeviceWork> work(trace.devices.size());
    for (const EventId event : trace.gpu.ids()) {
        DeviceWork& device = work[trace.deviceOf(event)];
        const Kind kind = profile.groups[profile.groupOf(event)].kind;
        if (kind == Kind::Communication) {
            device.communication += trace.gpu.duration(event);
            if (trace.gpu.kind[event] == GpuEventKind::Kernel) device.collectives.push_back(event);
        } else if (isCompute(kind)) {
            device.computeTime += trace.gpu.duration(event);
        }
    }
    return work;
}

// Numbers the ranks as SGLang does, if all have its labels. Its data-parallel attention splits the
// tensor-parallel ranks, but plain data parallelism repeats them in replicas.
void numberByLabels(std::vector<RankDigest>& digests, const Trace& trace,
                    const std::vector<DeviceId>& devices) {
    std::vector<RankPlace> places;
    std::set<std::pair<std::int64_t, std::int64_t>> inReplica;
    RankPlace sizes;
    for (const DeviceId device : devices) {
        const auto place = rankPlaceOf(trace.strings[trace.devices[device].process]);
        if (!place) return;
        places.push_back(*place);
        inReplica.emplace(place->pipeline, place->tensor);
        sizes.pipeline = std::max(sizes.pipeline, place->pipeline + 1);
        sizes.tensor = std::max(sizes.tensor, place->tensor + 1);
    }
    for (std::size_t row = 0; row < places.size(); ++row) {
        const RankPlace& place = places[row];
        RankDigest& digest = digests[row];
        digest.replica = inReplica.size() < places.size() ? place.data : 0;
        digest.rank =
            (digest.replica * sizes.pipeline + place.pipeline) * sizes.tensor + place.tensor;
    }
}

}  // namespace

std::vector<RankDigest> digestsOf(const Profile& profile, const std::filesystem::path& file) {
    const Trace& trace = profile.trace;
    RankDigest whole{
        .file = file,
        .rank = trace.rank,
        .worldSize = trace.worldSize,
        .subgroups = trace.subgroups,
        .hasGpuWork = profile.supports(Capability::GpuWork),
        .synthetic = trace.synthetic,
        .linkBandwidth = profile.gpu.spec ? profile.gpu.spec->linkBandwidth : std::nullopt,
        .damage = trace.warnings,
        .unusedRules = profile.unusedRules};
    const Table<DeviceId, DeviceWork> work = workByDevice(profile);
    std::vector<DeviceId> communicating;
    for (const DeviceId device : work.ids()) {
        if (!work[device].collectives.empty()) communicating.push_back(device);
    }
    if (communicating.size() < 2) {
        for (const DeviceWork& device : work) {
            whole.computeTime += device.computeTime;
            whole.communication += device.communication;
        }
        if (!communicating.empty())
            addRuns(whole, profile, work[communicating.front()].collectives);
        return {whole};
    }

    // Merging offsets each rank's process ids by its rank, which gives the order if nothing else
    // does.
    std::ranges::sort(communicating, {}, [&](DeviceId id) {
        const Device& device = trace.devices[id];
        return std::pair(parseInteger(profile.text(device.process)).value_or(0), device.number);
    });
    std::vector<RankDigest> digests;
    for (const DeviceId id : communicating) {
        RankDigest& digest = digests.emplace_back(whole);
        if (digests.size() > 1) digest.damage.clear();
        digest.rank = trace.launchFacts[trace.gpu.facts[work[id].collectives.front()]].rank;
        digest.device = trace.devices[id].number;
        digest.computeTime = work[id].computeTime;
        digest.communication = work[id].communication;
        addRuns(digest, profile, work[id].collectives);
    }
    numberByLabels(digests, trace, communicating);
    return digests;
}

}  // namespace roofwalk
