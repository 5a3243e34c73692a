#include "analysis/run/read_ranks.h"

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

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

FileDigests digestFile(const fs::path& file, const Rules& rules, const Job& job, unsigned threads) {
    try {
        return {
            digestsOf(buildProfile(readTrace(file, job, {.threads = threads}), rules, job), file)};
    } catch (const Error& error) {
        return {.failure = error.what()};
    } catch (const std::bad_alloc&) {
        return {.failure = fmt::format("There is not enough memory to open {}.", quotedPath(file))};
    }
}

std::vector<FileDigests> digestFiles(const std::vector<fs::path>& files, const Rules& rules,
                                     const Job& job) {
    const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
    const auto workers =
        static_cast<unsigned>(std::min<std::size_t>({cores, kMostOpenAtOnce, files.size()}));
    std::vector<FileDigests> results(files.size());
    std::atomic<std::size_t> next = 0;
    std::mutex reporting;
    std::size_t done = 0;
    const auto work = [&] {
        for (std::size_t row = next++; row < files.size(); row = next++) {
            results[row] = digestFile(files[row], rules, Job{job.stop}, cores / workers);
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

void explainStragglers(Ranks& ranks, const Rules& rules, const Job& job) {
    for (std::size_t row = 0; row < std::min(ranks.stragglers.size(), kMostExplainedStragglers);
         ++row) {
        Straggler& straggler = ranks.stragglers[row];
        const Profile profile =
            buildProfile(readTrace(ranks.ranks[straggler.rank].file, job), rules, job);
        straggler.leadUp = leadUpOf(profile, ranks, straggler.rank);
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

Ranks readRankFolder(const fs::path& folder, const Rules& rules, const Job& job) {
    const TraceListing listing = listTraces(folder, isPartOfExport);
    if (listing.traces.empty()) {
        throw Error(fmt::format("{} holds no trace ({}) and is not a category bundle.",
                                quotedPath(folder), join(traceSuffixes(), ", ")));
    }
    std::vector<RankDigest> digests;
    std::vector<Warning> warnings;
    for (FileDigests& file : digestFiles(listing.traces, rules, job)) {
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
    explainStragglers(ranks, rules, job);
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
