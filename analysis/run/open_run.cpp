#include "analysis/run/open_run.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/ranks/numbering.h"

namespace roofwalk {
namespace {

const RankStats& chosenRank(const Ranks& ranks, std::optional<std::int64_t> wanted) {
    if (!wanted) return ranks.ranks.front();
    const auto found = std::ranges::find(ranks.ranks, *wanted, &RankStats::rank);
    if (found != ranks.ranks.end()) return *found;
    std::vector<std::int64_t> numbers;
    for (const RankStats& rank : ranks.ranks) numbers.push_back(rank.rank);
    throw UsageError(
        fmt::format("'{}' has no rank {}; it has {}.", ranks.name, *wanted, rankListText(numbers)));
}

void attachPeers(Profile& profile, const std::filesystem::path& file,
                 std::shared_ptr<const Ranks> ranks) {
    keepUnusedInBoth(profile.unusedRules, ranks->unusedRules);
    for (const Warning& warning : ranks->warnings) {
        if (warning.kind == kUnusedRuleKind) continue;
        // The profile already has its own damage, in the same words.
        const auto isSame = [&](const Warning& own) {
            return warning.message ==
                   fmt::format("{}: {}", quotedPath(file.filename()), own.message);
        };
        if (std::ranges::none_of(profile.warnings, isSame)) profile.warnings.push_back(warning);
    }
    if (ranks->ranks.size() < 2) return;
    Peers peers{.ranks = std::ssize(ranks->ranks), .complete = ranks->complete};
    for (const MatchedCollective& matched : ranks->collectives) {
        for (const MatchedCollective::Part& part : matched.parts) {
            if (ranks->ranks[part.rank].file == file)
                peers.waiting[part.event] = part.duration - matched.transfer();
        }
    }
    for (const Straggler& straggler : ranks->stragglers)
        peers.stragglers.push_back(ranks->ranks[straggler.rank].rank);
    peers.all = std::move(ranks);
    profile.peers = std::move(peers);
}

Profile openRankOfFolder(const std::filesystem::path& folder, const OpenOptions& options,
                         const Job& job, const RankChoice& choice) {
    const auto ranks = choice.known
                           ? choice.known
                           : std::make_shared<const Ranks>(readRanks(folder, options.rules, job));
    const RankStats& rank = chosenRank(*ranks, choice.rank);
    Profile profile = openInput(rank.file, options, job);
    attachPeers(profile, rank.file, ranks);
    if (profile.peers && !rank.device) {
        profile.peers->rank = rank.rank;
        profile.name = fmt::format("{}, rank {}", ranks->name, rank.rank);
    }
    return profile;
}

}  // namespace

std::shared_ptr<const Profile> openRun(const std::filesystem::path& path,
                                       const OpenOptions& options, const Job& job,
                                       const RankChoice& choice) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored) && !bundleFolderOf(path)) {
        return std::make_shared<const Profile>(openRankOfFolder(path, options, job, choice));
    }
    if (choice.rank && bundleFolderOf(path)) {
        throw UsageError(fmt::format(
            "{} is a category bundle, which has no ranks. Name a folder that holds only traces.",
            quotedPath(path)));
    }
    if (choice.rank) {
        throw UsageError(
            fmt::format("{} is not a folder of traces, so it has no ranks to choose from. "
                        "In a file of merged ranks, choose a device.",
                        quotedPath(path)));
    }
    Profile profile = openInput(path, options, job);
    if (profile.trace.devices.size() > 1) {
        auto ranks = std::make_shared<const Ranks>(ranksOf(profile, path));
        if (!ranks->collectives.empty()) attachPeers(profile, path, std::move(ranks));
    }
    return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace roofwalk
