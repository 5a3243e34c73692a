#include "analysis/report/json/ranks_json.h"

#include "analysis/report/json/json_document.h"

namespace roofwalk {
namespace {

OutputJson rankStatsJson(const RankStats& rank) {
    return {{"rank", rank.rank},
            {"file", rank.file.string()},
            {"device", orNull(rank.device)},
            {"compute_us", toMicros(rank.computeTime)},
            {"communication_us", toMicros(rank.communication)},
            {"transfer_us", toMicros(rank.transfer)},
            {"waiting_us", toMicros(rank.waiting)},
            {"unmatched_us", toMicros(rank.unmatched())},
            {"times_last", rank.timesLast},
            {"caused_waiting_us", toMicros(rank.causedWaiting)}};
}

OutputJson transferStatsJson(const TransferStats& stats) {
    return {{"name", stats.collective.name},
            {"bytes", orNull(stats.collective.bytes, jsonCount)},
            {"group_size", orNull(stats.collective.groupSize)},
            {"count", stats.count},
            {"transfer_us", toMicros(stats.transfer)},
            {"waiting_us", toMicros(stats.waiting)},
            {"bus_bytes_per_s", orNull(stats.busBandwidth)}};
}

OutputJson leadUpJson(std::int64_t rank, const LeadUp& leadUp) {
    OutputJson ops = OutputJson::array();
    for (const auto& [name, time] : leadUp.ops)
        ops.push_back({{"name", name}, {"time_us", toMicros(time)}});
    return {{"rank", rank},
            {"time_us", toMicros(leadUp.total)},
            {"before_recording_us", toMicros(leadUp.beforeRecording)},
            {"idle_us", toMicros(leadUp.idle)},
            {"host_work", textOrNull(leadUp.hostWork)},
            {"ops", std::move(ops)}};
}

}  // namespace

std::string ranksJson(const Ranks& ranks) {
    OutputJson document = newJsonDocument();
    document["headline"] = ranksHeadline(ranks);
    document["synthetic"] = ranks.synthetic;
    document["complete"] = ranks.complete;
    for (const char* list : {"stragglers", "lead_ups", "ranks", "collectives"})
        document[list] = OutputJson::array();
    for (const Straggler& straggler : ranks.stragglers) {
        const std::int64_t rank = ranks.ranks[straggler.rank].rank;
        document["stragglers"].push_back(rank);
        if (straggler.leadUp) document["lead_ups"].push_back(leadUpJson(rank, *straggler.leadUp));
    }
    for (const RankStats& rank : ranks.ranks) document["ranks"].push_back(rankStatsJson(rank));
    for (const TransferStats& stats : ranks.transfers)
        document["collectives"].push_back(transferStatsJson(stats));
    document["warnings"] = warningsJson(ranks.warnings);
    return jsonText(document);
}

}  // namespace roofwalk
