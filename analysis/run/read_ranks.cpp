#include "analysis/run/read_ranks.h"

#include <atomic>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/time_total.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/import/trace_files.h"
#include "analysis/profile/build_profile.h"
#include "analysis/ranks/lead_up.h"
#include "analysis/ranks/match.h"
#include "analysis/ranks/numbering.h"
#include "analysis/run/open_file.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// Memory is that of this many open traces, however many ranks there are.
constexpr unsigned kMostOpenAtOnce = 4;
// Each costs reading its trace a second time.
constexpr std::size_t kMostExplainedStragglers = 3;

struct FileDigests {
    std::vector<RankDigest> digests;
    std::string failure;
};

// The file that would have this rank if no trace stated its own.
fs::path likeliestFileOf(std::optional<std::int64_t> rank, const std::vector<fs::path>& files) {
    std::vector<RankDigest> digests;
    for (const fs::path& file : files) digests.push_back({.file = file});
    Ranks numbered;
    numberRanks(digests, numbered);
    const auto found = rank ? std::ranges::find(digests, rank, &RankDigest::rank) : digests.begin();
    return found == digests.end() ? fs::path() : found->file;
}

// What `use` makes of a file's profile. Only one thread has the kept file.
template <typename Use>
auto withProfileOf(const fs::path& file, KeptTrace& kept, const Rules& rules, const Job& job,
                   unsigned threads, Use use) {
    const bool isKept = file == kept.file;
    Trace trace = isKept && kept.trace ? *std::exchange(kept.trace, std::nullopt)
                                       : readTrace(file, job, {.threads = threads});
    // Memory events can be linked only once, and ranks have no use for them.
    auto pools = std::exchange(trace.pools, {});
    Profile profile = buildProfile(std::move(trace), rules, job);
    auto result = use(profile);
    profile.trace.pools = std::move(pools);
    if (isKept) kept.trace = std::move(profile.trace);
    return result;
}

FileDigests digestFile(const fs::path& file, KeptTrace& kept, const Rules& rules, const Job& job,
                       unsigned threads) {
    try {
        return {withProfileOf(file, kept, rules, job, threads,
                              [&](const Profile& profile) { return digestsOf(profile, file); })};
    } catch (const Error& error) {
        return {.failure = error.what()};
    } catch (const std::bad_alloc&) {
        return {.failure = fmt::format("There is not enough memory to open {}.", quotedPath(file))};
    }
}

std::vector<FileDigests> digestFiles(const std::vector<fs::path>& files, KeptTrace& kept,
                                     const Rules& rules, const Job& job) {
    const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
    const auto workers =
        static_cast<unsigned>(std::min<std::size_t>({cores, kMostOpenAtOnce, files.size()}));
    std::vector<FileDigests> results(files.size());
    // The kept trace is read last, so that no more are open at once than without it.
    std::vector<std::size_t> order(files.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t row) { return files[row] == kept.file; });
    std::atomic<std::size_t> next = 0;
    std::mutex reporting;
    std::size_t done = 0;
    const auto work = [&] {
        for (std::size_t turn = next++; turn < files.size(); turn = next++) {
            const std::size_t row = order[turn];
            results[row] = digestFile(files[row], kept, rules, Job{job.stop}, cores / workers);
            const std::scoped_lock lock(reporting);
            job.report({"Reading ranks", ++done, files.size()});
        }
    };
    std::vector<std::future<void>> running;
    for (unsigned worker = 0; worker < workers; ++worker)
        running.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : running) worker.get();
    return results;
}

void explainStragglers(Ranks& ranks, KeptTrace& kept, const Rules& rules, const Job& job) {
    for (std::size_t row = 0; row < std::min(ranks.stragglers.size(), kMostExplainedStragglers);
         ++row) {
        Straggler& straggler = ranks.stragglers[row];
        straggler.leadUp = withProfileOf(
            ranks.ranks[straggler.rank].file, kept, rules, job, /*threads=*/0,
            [&](const Profile& profile) { return leadUpOf(profile, ranks, straggler.rank); });
    }
}

void warnOfLeftOut(std::vector<Warning>& warnings, std::string kind, std::string_view reason,
                   const std::vector<fs::path>& files) {
    if (files.empty()) return;
    std::vector<std::string> names;
    for (const fs::path& file : files) names.push_back(quotedPath(file.filename()));
    warnings.push_back({std::move(kind),
                        fmt::format("Left out, as {}: {}.", reason, listInWords(names, 6)),
                        std::ssize(names)});
}

// A server's front end, such as vLLM's, writes its own trace beside those of the ranks.
void dropBystanders(std::vector<RankDigest>& digests, std::vector<Warning>& warnings) {
    if (std::ranges::none_of(digests, &RankDigest::hasGpuWork)) return;
    const auto isBystander = [](const RankDigest& digest) {
        return !digest.hasGpuWork && !digest.rank;
    };
    std::vector<fs::path> files;
    for (const RankDigest& digest : digests) {
        if (isBystander(digest)) files.push_back(digest.file);
    }
    std::erase_if(digests, isBystander);
    warnOfLeftOut(warnings, "rank-bystander", "it has no rank and no GPU work", files);
}

// Each trace's own times do, but the ranks' are summed as well.
void requireTimesToAddUp(const std::vector<RankDigest>& digests, const fs::path& folder) {
    TimeTotal total;
    for (const RankDigest& digest : digests) total.add(digest.computeTime + digest.communication);
    if (total.isTooLong())
        throw Error(fmt::format("Cannot open {}: {}.", quotedPath(folder), TimeTotal::refusal()));
}

}  // namespace

Ranks readRankFolder(const fs::path& folder, const Rules& rules, const Job& job, KeptTrace* kept) {
    const TraceListing listing = listTraces(folder, isPartOfExport);
    if (listing.traces.empty()) {
        throw Error(fmt::format("{} holds no trace ({}) and is not a category bundle.",
                                quotedPath(folder), join(traceSuffixes(), ", ")));
    }
    if (kept) kept->file = likeliestFileOf(kept->rank, listing.traces);
    KeptTrace none;
    KeptTrace& keeper = kept ? *kept : none;
    std::vector<RankDigest> digests;
    std::vector<Warning> warnings;
    for (FileDigests& file : digestFiles(listing.traces, keeper, rules, job)) {
        std::ranges::move(file.digests, std::back_inserter(digests));
        if (!file.failure.empty())
            warnings.push_back({"rank-unreadable", "Left out: " + file.failure});
    }
    if (digests.empty()) {
        throw Error(fmt::format("{} holds no trace that can be read. {}", quotedPath(folder),
                                warnings.front().message));
    }
    warnOfLeftOut(warnings, "rank-stray-files", "not named like a trace", listing.strays);
    warnOfLeftOut(warnings, "rank-other-form", "another form of a trace that was read",
                  listing.otherForms);
    dropBystanders(digests, warnings);
    requireTimesToAddUp(digests, folder);
    Ranks ranks = matchRanks(std::move(digests));
    ranks.name = inputName(folder);
    ranks.warnings.insert(ranks.warnings.begin(), warnings.begin(), warnings.end());
    explainStragglers(ranks, keeper, rules, job);
    return ranks;
}

Ranks ranksOf(const Profile& profile, const fs::path& file) {
    Ranks ranks = matchRanks(digestsOf(profile, file));
    ranks.name = profile.name;
    for (Straggler& straggler : ranks.stragglers)
        straggler.leadUp = leadUpOf(profile, ranks, straggler.rank);
    return ranks;
}

}  // namespace roofwalk
