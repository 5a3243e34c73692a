#include "analysis/report/json/memory_json.h"

#include "analysis/memory/memory_text.h"
#include "analysis/report/pages/memory_page.h"

namespace roofwalk {
namespace {

OutputJson holdersJson(const Profile& profile, std::span<const Holder> holders) {
    OutputJson list = OutputJson::array();
    for (const Holder& holder : holders) {
        const Origin& origin = mainOrigin(profile, holder);
        list.push_back({{"op", textOrNull(profile.text(origin.op))},
                        {"call_site", textOrNull(fullCallSiteText(siteOf(profile, origin)))},
                        {"phase", phaseKey(origin.phase)},
                        {"blocks", holder.blocks},
                        {"bytes", holder.bytes},
                        {"largest_bytes", holder.largest}});
    }
    return list;
}

OutputJson poolJson(const Profile& profile, const PoolUse& use) {
    const MemoryPool& pool = profile.trace.pools[use.pool];
    const auto ifKnown = [&](Bytes bytes) {
        return use.isLeast ? OutputJson() : OutputJson(bytes);
    };
    const auto microsInto = [&](MemoryPoint point) {
        return toMicros(timeOf(profile, point) - extentWithMemory(profile).start);
    };
    OutputJson failures = OutputJson::array();
    for (const MemoryPoint point : use.failures) {
        failures.push_back({{"at_us", microsInto(point)},
                            {"bytes", profile.trace.factsOf(pool, point.row).bytes},
                            {"allocated_bytes", ifKnown(allocatedAt(profile, point))}});
    }
    return {{"device", orNull(pool.device)},
            {"process", profile.text(pool.process)},
            {"events", pool.size()},
            {"capacity_bytes", orNull(use.capacity)},
            {"peak_allocated_bytes", ifKnown(use.peak.allocated)},
            {"least_peak_bytes", use.peak.allocated},
            {"peak_reserved_bytes", orNull(use.peakReserved)},
            {"peak_at_us", microsInto(use.peak.point)},
            {"earlier_bytes", ifKnown(use.peak.earlier)},
            {"at_peak", holdersJson(profile, use.peak.holders)},
            {"failures", failures}};
}

}  // namespace

std::string memoryJson(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    OutputJson document = newJsonDocument();
    document["synthetic"] = profile.trace.synthetic;
    document["devices"] = OutputJson::array();
    document["host"] = nullptr;
    for (const PoolUse& use : breakdown.memory.pools) {
        if (profile.trace.pools[use.pool].device) {
            document["devices"].push_back(poolJson(profile, use));
        } else if (document["host"].is_null() ||
                   document["host"]["least_peak_bytes"] < use.peak.allocated) {
            document["host"] = poolJson(profile, use);
        }
    }
    document["note"] = textOrNull(whyNoMemory(breakdown).plain());
    std::vector<Warning> warnings = breakdown.warnings;
    std::ranges::move(memoryWarnings(profile, breakdown.memory), std::back_inserter(warnings));
    document["warnings"] = warningsJson(warnings);
    return jsonText(document);
}

void addPathMemory(OutputJson& row, const Breakdown& breakdown, std::span<const PathId> paths) {
    const std::optional<PathMemory> memory = breakdown.memory.sumOf(paths);
    if (!memory) return;
    row["allocated_bytes"] = memory->allocated;
    row["at_peak_bytes"] = memory->atPeak;
}

}  // namespace roofwalk
