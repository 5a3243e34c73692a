#include <regex>

#include <fmt/format.h>

#include "analysis/findings/finding.h"
#include "analysis/ranks/aligned.h"
#include "analysis/report/markdown_files.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/rank_traces.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// Two all-reduces that transfer for 100 µs. Before each, rank 2 spends 900 µs in its data loader.
TraceBuilder rankWithLateLoader(int rank) {
    TraceBuilder trace = rankTrace(rank, 4);
    for (int step = 0; step < 2; ++step) {
        trace.step(step, [&] {
            trace.op("aten::mm", {bf16({512, 512}), bf16({512, 512})}, {{"gemm", 50us}});
            trace.synchronize();
            if (rank == 2) trace.frame("data.py(7): decode", [&] { trace.wait(900us); });
            addCollective(trace, rank == 2 ? 100us : 1000us, 4);
            trace.synchronize();
        });
    }
    return trace;
}

void writeLateLoaderJob(const TempFolder& folder) {
    // Names that sort against the ranks: only the traces say which is which.
    for (int rank = 0; rank < 4; ++rank)
        folder.write(fmt::format("host{}.json", 9 - rank), rankWithLateLoader(rank).json());
}

std::string rankWarnings(const Ranks& ranks) {
    std::string all;
    for (const Warning& warning : ranks.warnings) all += warning.message + '\n';
    return all;
}

TEST_CASE("a collective ends at 0 on every rank, after what the late one did", "[ranks]") {
    const TempFolder folder;
    writeLateLoaderJob(folder);
    const Ranks ranks = openRanks({folder.path()});
    const MatchedCollective& matched = ranks.collectives.at(1);
    CHECK(totalWait(matched) == 2700us);

    const Excerpt all = collectiveOnRanks(ranks, matched);
    REQUIRE(all.rows.size() == 4);
    for (const ExcerptRow& row : all.rows) {
        CHECK(all.labels[row.pieces.at(0).label] == (row.title == "Rank 2" ? "Late" : "Waiting"));
        CHECK(row.range(0) == TimeRange{-1000us, -100us});
        CHECK(row.range(1) == TimeRange{-100us, 0us});
    }

    const auto excerptFrom = [&](std::int64_t rank) {
        return lateRankExcerpt(*openRun({.path = folder.path(), .rank = rank}), ranks, matched);
    };
    const Excerpt late = excerptFrom(2).value();
    CHECK(late.range == TimeRange{-1100us, 0us});
    const ExcerptRow& stream = late.rows.at(0);
    CHECK(stream.range(stream.pieces.size() - 1) == TimeRange{-100us, 0us});
    const ExcerptRow& idle = late.rows.at(1);
    CHECK(idle.end.back() == -100us);
    CHECK(toMicros(idle.pieces.back().length) == Approx(900).margin(10));
    CHECK_FALSE(excerptFrom(1));  // as if the file had been replaced
}

TEST_CASE("the shortest duration is the transfer, and the rank that has it is late", "[ranks]") {
    const TempFolder folder;
    writeLateLoaderJob(folder);
    const Ranks ranks = openRanks({folder.path()});

    CHECK(ranks.warnings.empty());
    REQUIRE(ranks.ranks.size() == 4);
    CHECK(ranks.ranks[0].communication == 2000us);
    CHECK(ranks.ranks[0].transfer == 200us);
    CHECK(ranks.ranks[0].waiting == 1800us);
    CHECK(ranks.ranks[2].waiting == 0us);
    CHECK(ranks.ranks[2].causedWaiting == 3 * 1800us);
    CHECK(ranks.transfers.at(0).busBandwidth.value() == Approx(1e6 * 1.5 / 100e-6));
    REQUIRE(ranks.stragglers.size() == 1);
    CHECK(ranks.stragglers[0].leadUp->idle == 1800us);
    CHECK_CONTAINS(ranksHeadline(ranks), "Rank 2 is late");
    CHECK_CONTAINS(stragglerText(ranks, ranks.stragglers[0]),
                   "GPU idle and the host longest in data.py:7 decode");
}

TEST_CASE("a rank that is late because its GPU is busy names the op", "[ranks]") {
    const TempFolder folder;
    for (int rank = 0; rank < 2; ++rank) {
        TraceBuilder trace = rankTrace(rank, 2);
        trace.op("aten::sort", {}, {{"radix_sort", rank == 1 ? 700us : 100us}});
        addCollective(trace, rank == 1 ? 50us : 650us, 2);
        folder.write(fmt::format("rank{}/trace.json", rank), trace.json());
    }
    const LeadUp leadUp = openRanks({folder.path()}).stragglers.at(0).leadUp.value();
    CHECK(leadUp.ops == std::vector<std::pair<std::string, Nanos>>{{"aten::sort", 600us}});
    CHECK(leadUp.idle == 0us);
}

TEST_CASE("a slow transfer, or ranks that take turns, has no straggler", "[ranks]") {
    const auto [wait, headline] = GENERATE(table<Nanos, std::string>(
        {{10us, "No rank is consistently late"}, {5000us, "Ranks take turns"}}));
    const TempFolder folder;
    for (int rank = 0; rank < 3; ++rank) {
        TraceBuilder trace = rankTrace(rank, 3);
        for (int late = 0; late < 3; ++late)
            addCollective(trace, 1000us + (rank == late ? 0us : wait), 3);
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const Ranks ranks = openRanks({folder.path()});
    CHECK(ranks.stragglers.empty());
    CHECK_CONTAINS(ranksHeadline(ranks), headline);
}

TEST_CASE("collectives are matched within their process group, leaving out what has no place",
          "[ranks]") {
    const TempFolder folder;
    for (int rank = 0; rank < 4; ++rank) {
        TraceBuilder trace = rankTrace(rank, 4);
        if (rank == 0) trace.unlaunched({"ncclDevKernel_Generic", 7us});
        if (rank < 2) addCollective(trace, 3us, 4, 10, rank == 0 ? "send" : "recv");
        addCollective(trace, 100us * (rank + 1), 2, 1000, "allreduce", rank < 2 ? "left" : "right");
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const Ranks ranks = openRanks({folder.path()});
    CHECK(ranks.warnings.empty());
    CHECK(ranks.collectives.size() == 2);
    CHECK(ranks.ranks[0].unmatched() == 10us);
    CHECK(ranks.ranks[1].transfer == 100us);
    CHECK(ranks.ranks[3].transfer == 300us);
    CHECK(ranks.ranks[3].waiting == 100us);
}

TEST_CASE("a batch that may be sends and receives blames nobody", "[ranks]") {
    const auto [kernel, isMatched] =
        GENERATE(table<std::string, bool>({{"ncclDevKernel_SendRecv", false},
                                           {"ncclDevKernel_Generic", false},
                                           {"ncclDevKernel_AllGather_RING_LL", true}}));
    const TempFolder folder;
    for (int rank = 0; rank < 4; ++rank) {
        TraceBuilder trace = rankTrace(rank, 4);
        const Work work{kernel, rank < 2 ? 700us : 50us};
        trace.annotation("nccl:coalesced", [&] { trace.launch(work); });
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const Ranks ranks = openRanks({folder.path()});
    CHECK(ranks.warnings.empty());
    CHECK(ranks.ranks[0].waiting == (isMatched ? 650us : 0us));
    CHECK(ranks.stragglers.empty() != isMatched);
}

// Ranks 0 and 1 take 500 and 450 µs, and ranks 2 and 3 take 100 and 50 µs.
Ranks ranksInPairs(const std::string& kernel, bool alsoCrosswise) {
    const TempFolder folder;
    for (int rank = 0; rank < 4; ++rank) {
        std::vector<std::vector<int>> groups{{rank & 2, rank | 1}};
        if (alsoCrosswise) groups.push_back({rank & 1, rank | 2});
        TraceBuilder trace = rankTrace(rank, 4, groups);
        trace.launch({kernel, (rank < 2 ? 500us : 100us) - 50us * (rank & 1)});
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    return openRanks({folder.path()});
}

TEST_CASE("a collective that names no group is matched only if one group fits it", "[ranks]") {
    const std::string ofTwo = "void vllm::cross_device_reduce_1stage<__half, 2>(int)";
    const Ranks paired = ranksInPairs(ofTwo, false);
    CHECK(paired.warnings.empty());
    CHECK(paired.ranks[0].waiting == 50us);
    CHECK(paired.ranks[2].waiting == 50us);
    CHECK(ranksInPairs("void vllm::cross_device_reduce_1stage<__half, 4>(int)", true)
              .ranks[0]
              .waiting == 450us);

    for (const Ranks& unsure :
         {ranksInPairs(ofTwo, true), ranksInPairs("ncclDevKernel_AllGather", false)}) {
        CHECK(warningKinds(unsure.warnings) == std::vector<std::string>{"rank-group-unknown"});
        CHECK(unsure.ranks[0].unmatched() == 500us);
        CHECK(unsure.stragglers.empty());
    }
}

TEST_CASE("an uneven all-to-all is measured by its mean rank", "[ranks]") {
    const TempFolder folder;
    for (int rank = 0; rank < 2; ++rank) {
        TraceBuilder trace = rankTrace(rank, 2);
        addCollective(trace, 100us, 2, rank == 0 ? 1000 : 499'000, "all_to_allv");
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const TransferStats stats = openRanks({folder.path()}).transfers.at(0);
    CHECK(stats.collective.bytes == 1e6);
    CHECK(stats.busBandwidth.value() == Approx(1e6 * 0.5 / 100e-6));
}

TEST_CASE("a trace with no rank and no GPU work is no rank", "[ranks]") {
    const bool statesRank = GENERATE(false, true);
    const TempFolder folder;
    writeLateLoaderJob(folder);
    TraceBuilder idle = statesRank ? rankTrace(4, 5) : TraceBuilder();
    idle.frame("server.py(3): generate", [] {});
    folder.write("a-worker0.front.json", idle.json());
    const Ranks ranks = openRanks({folder.path()});
    CHECK(ranks.ranks.size() == (statesRank ? 5 : 4));
    CHECK(ranks.ranks[0].waiting == 1800us);
    CHECK(warningKinds(ranks.warnings) ==
          std::vector<std::string>{statesRank ? "rank-silent" : "rank-bystander"});
}

// One all-reduce on each rank, merged as SGLang does it. All use device 0 and the same ids.
std::shared_ptr<const Profile> mergedByLabel(
    const std::vector<std::pair<std::string, Nanos>>& ranks) {
    TraceBuilder merged;
    for (const auto& [label, duration] : ranks) {
        TraceBuilder trace;
        addCollective(trace, duration, 2);
        merged.raw(std::regex_replace(trace.takeEvents(), std::regex(R"("pid": (\d+))"),
                                      R"("pid": "[)" + label + R"(] $1")"));
    }
    const TempFolder folder;
    return openRun({folder.write("merged.json", merged.json())});
}

TEST_CASE("labels in a merged trace number its ranks, and tie kernels to launches", "[ranks]") {
    const auto profile = mergedByLabel({{"TP01-DP01", 30us}, {"TP00-DP00", 400us}});
    CHECK(profile->peers.value().stragglers == std::vector<std::int64_t>{1});
    CHECK(warningKinds(profile->warnings) == std::vector<std::string>{"no-shapes"});
    CHECK(profile->links.front().thread != profile->links.back().thread);
}

TEST_CASE("replicas in a merged trace do not wait for each other", "[ranks]") {
    const auto profile = mergedByLabel(
        {{"TP00-DP00", 400us}, {"TP01-DP00", 400us}, {"TP00-DP01", 30us}, {"TP01-DP01", 30us}});
    const Ranks& ranks = *profile->peers.value().all;
    CHECK(ranks.total(&RankStats::waiting) == 0us);
    CHECK(ranks.ranks.at(2).transfer == 30us);
}

TEST_CASE("a rank out of sequence is named, and spoils only that step", "[ranks]") {
    const TempFolder folder;
    for (int rank = 0; rank < 3; ++rank) {
        TraceBuilder trace = rankTrace(rank, 3);
        trace.step(5, [&] {
            if (rank == 1) addCollective(trace, 1us, 3, 8, "broadcast");
            addCollective(trace, 100us, 3);
        });
        trace.step(6, [&] { addCollective(trace, 200us, 3); });
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const Ranks ranks = openRanks({folder.path()});
    CHECK_CONTAINS(
        rankWarnings(ranks),
        "collectives of rank 1 differ from the others' in number, type or size (step 5)");
    CHECK(ranks.ranks[0].transfer == 300us);
    CHECK(ranks.ranks[1].transfer == 200us);
    CHECK(ranks.ranks[1].unmatched() == 101us);
}

TEST_CASE("collectives between steps keep their place in the order", "[ranks]") {
    const TempFolder folder;
    for (int rank = 0; rank < 2; ++rank) {
        TraceBuilder trace = rankTrace(rank, 2);
        trace.step(1, [&] { addCollective(trace, 10us, 2); });
        addCollective(trace, 20us, 2);
        trace.step(2, [&] { addCollective(trace, 30us, 2); });
        folder.write(fmt::format("{}.json", rank), trace.json());
    }
    const Ranks ranks = openRanks({folder.path()});
    std::vector<Nanos> transfers;
    for (const MatchedCollective& matched : ranks.collectives)
        transfers.push_back(matched.transfer());
    CHECK(transfers == std::vector<Nanos>{10us, 20us, 30us});
}

TEST_CASE("missing, doubled, damaged and stray files are named, and the rest is analysed",
          "[ranks]") {
    const TempFolder folder;
    const std::string last = rankWithLateLoader(2).json();
    folder.write("a.json", rankWithLateLoader(0).json());
    folder.write("b.json", rankWithLateLoader(0).json());
    folder.write("c.json", last.substr(0, last.size() - 8));
    folder.write("config.json", R"({"lr": 0.1})");
    folder.write("train.log", "epoch 1");
    const Ranks ranks = openRanks({folder.path()});

    for (const char* part : {"no trace of ranks 1 and 3", "'b.json' (rank 0, as is 'a.json')",
                             "'c.json': ", "config.json", "'train.log'"}) {
        CHECK_CONTAINS(rankWarnings(ranks), part);
    }
    CHECK_FALSE(ranks.complete);
    CHECK(ranks.ranks.at(0).waiting == 1800us);

    const TempFolder empty;
    CHECK_CONTAINS(errorFrom([&] { openRun({empty.path()}); }), "holds no trace");
}

TEST_CASE("a file of merged ranks opens as those ranks", "[ranks]") {
    TraceBuilder trace;
    for (int device = 0; device < 3; ++device) {
        trace.useDevice(device);
        trace.useThread(device + 1);
        addCollective(trace, device == 1 ? 40us : 400us, 3);
    }
    const TempFolder folder;
    const auto profile = openRun({folder.write("merged.json", trace.json())});
    REQUIRE(profile->peers);
    CHECK(profile->peers->ranks == 3);
    CHECK(profile->peers->stragglers == std::vector<std::int64_t>{1});
    CHECK(profile->peers->all->ranks[2].device == 2);
}

TEST_CASE("with all ranks, the communication finding gives the split in place of its caveat",
          "[ranks]") {
    const TempFolder folder;
    writeLateLoaderJob(folder);
    const auto otherFile = [](const Breakdown& breakdown) {
        return categoryMarkdown(breakdown, findingsOf(breakdown), Category::Other);
    };
    CHECK_CONTAINS(otherFile(breakDown(openRun({folder.path() / "host8.json"}))),
                   "One rank cannot tell");

    const Breakdown breakdown = breakDown(openRun({.path = folder.path(), .rank = 1}));
    CHECK(breakdown.profile->trace.rank == 1);
    CHECK_FALSE(contains(otherFile(breakdown), "cannot tell"));
    CHECK_CONTAINS(otherFile(breakdown), "1.80 ms");
    CHECK_CONTAINS(summaryMarkdown(breakdown, findingsOf(breakdown)), "Rank 2 is late");
    CHECK_CONTAINS(errorFrom([&] { openRun({.path = folder.path(), .rank = 9}); }),
                   "it has ranks 0–3");
}

TEST_CASE("a rank that is opened from its folder has its memory events", "[ranks]") {
    const TempFolder folder;
    TraceBuilder trace;
    trace.release(trace.allocatingOp("aten::mm", {}, 1024, {"gemm", 1ms}));
    trace.allocatingOp("aten::mm", {}, 512, {"gemm", 1ms});
    folder.write("rank0.json", trace.json());
    CHECK(breakDown(openRun({folder.path()})).memory.main()->peak.allocated == 1024);
}

}  // namespace
}  // namespace roofwalk::test
