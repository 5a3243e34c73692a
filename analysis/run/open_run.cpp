#include "analysis/run/open_run.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/kernel_sources.h"
#include "analysis/ranks/numbering.h"
#include "analysis/run/open_file.h"
#include "analysis/run/read_ranks.h"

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

Rules rulesOf(const Source& source) {
    return source.rulesFile.empty() ? Rules() : Rules::withUserFile(source.rulesFile);
}

Profile openRankOfFolder(Source source, const Rules& rules, const Job& job,
                         std::shared_ptr<const Ranks> ranks) {
    KeptTrace kept{.rank = source.rank};
    if (!ranks)
        ranks = std::make_shared<const Ranks>(readRankFolder(source.path, rules, job, &kept));
    const RankStats& rank = chosenRank(*ranks, source.rank);
    source.path = rank.file;
    if (kept.file != rank.file) kept.trace.reset();
    Profile profile = openFile(source, rules, job, std::move(kept.trace));
    attachPeers(profile, rank.file, ranks);
    if (rank.device) return profile;
    if (profile.peers) profile.peers->rank = rank.rank;
    // Every recording has a rank0, so that name alone would not tell two of them apart.
    if (profile.peers || traceStem(rank.file) == fmt::format("rank{}", rank.rank))
        profile.name = fmt::format("{}, rank {}", ranks->name, rank.rank);
    return profile;
}

Profile openInput(const Source& source, const Rules& rules, const Job& job,
                  std::shared_ptr<const Ranks> known) {
    const std::filesystem::path& path = source.path;
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored) && !bundleFolderOf(path))
        return openRankOfFolder(source, rules, job, std::move(known));
    if (source.rank && bundleFolderOf(path)) {
        throw UsageError(fmt::format(
            "{} is a category bundle, which has no ranks. Name a folder that holds only traces.",
            quotedPath(path)));
    }
    if (source.rank) {
        throw UsageError(
            fmt::format("{} is not a folder of traces, so it has no ranks to choose from. "
                        "In a file of merged ranks, choose a device.",
                        quotedPath(path)));
    }
    Profile profile = openFile(source, rules, job);
    if (profile.trace.devices.size() > 1) {
        auto ranks = std::make_shared<const Ranks>(ranksOf(profile, path));
        if (!ranks->collectives.empty()) attachPeers(profile, path, std::move(ranks));
    }
    return profile;
}

// Empty for the sample, standard input and a pipe.
std::filesystem::path folderAround(const std::filesystem::path& input) {
    std::error_code ignored;
    if (std::filesystem::is_directory(input, ignored)) return input;
    if (input == "-" || !std::filesystem::is_regular_file(input, ignored)) return {};
    return input.has_parent_path() ? input.parent_path() : ".";
}

// A name that starts with a dash would be taken for an option.
std::string inputWord(const std::filesystem::path& path) {
    if (path.empty()) return inputName(path);
    const std::string text = path.string();
    return shellWord(text.starts_with('-') && text != "-" ? "./" + text : text);
}

std::string argumentsOf(const Source& source) {
    std::string options = inputWord(source.path);
    if (source.rank) options += fmt::format(" --rank {}", *source.rank);
    if (!source.rulesFile.empty()) options += " --rules " + shellWord(source.rulesFile.string());
    if (!source.capture.empty()) options += " --capture " + shellWord(source.capture.string());
    if (!source.sourceDir.empty())
        options += " --source-dir " + shellWord(source.sourceDir.string());
    if (source.steps.count) options += fmt::format(" --step-count {}", *source.steps.count);
    if (!source.steps.annotation.empty())
        options += " --step-by " + shellWord(source.steps.annotation);
    return validUtf8(options);
}

}  // namespace

std::shared_ptr<const Profile> openRun(const Source& source, const Job& job,
                                       std::shared_ptr<const Ranks> known) {
    const Rules rules = rulesOf(source);
    Profile profile = openInput(source, rules, job, std::move(known));
    profile.sourcePlaces = {source.sourceDir, folderAround(source.path)};
    // A bundle states its costs.
    if (profile.supports(Capability::Timestamps))
        readKernelSources(profile, profile.sourcePlaces, rules, job);
    profile.openedWith = argumentsOf(source);
    return std::make_shared<const Profile>(std::move(profile));
}

Ranks openRanks(const Source& source, const Job& job) {
    const Rules rules = rulesOf(source);
    std::error_code ignored;
    if (std::filesystem::is_directory(source.path, ignored))
        return readRankFolder(source.path, rules, job);
    return ranksOf(openFile(source, rules, job), source.path);
}

}  // namespace roofwalk
