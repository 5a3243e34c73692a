#include <fmt/format.h>

#include "analysis/findings/finding.h"
#include "analysis/report/markdown_files.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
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

}  // namespace
}  // namespace roofwalk::test
