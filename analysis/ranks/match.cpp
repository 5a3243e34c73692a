#include "analysis/ranks/match.h"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/ranks/numbering.h"

namespace roofwalk {
namespace {

// Below this share of matched time, waiting is jitter and nobody is to blame.
constexpr double kWaitingThatMatters = 0.1;
// A straggler causes this share of all waiting, and this many times what chance would give it.
constexpr double kStragglerShare = 0.1;
constexpr double kStragglerOverChance = 1.5;

// One rank's collectives in one process group and step.
struct RankSequence {
    std::uint32_t rank = 0;
    std::vector<const CollectiveRun*> runs;
    std::vector<StringId> signatures;  // equal where two runs can be the same collective
};

struct GroupIdentity {
    std::int64_t replica = 0;
    std::string name;
    std::string ranks;

    bool operator<(const GroupIdentity& other) const {
        return std::tie(replica, name, ranks) < std::tie(other.replica, other.name, other.ranks);
    }
};

struct SequenceKey {
    std::optional<std::int64_t> step;
    GroupIdentity group;

    bool operator<(const SequenceKey& other) const {
        return std::tie(step, group) < std::tie(other.step, other.group);
    }
};

// A send's partner is a receive on one other rank, not the same call on every rank.
bool mayBePointToPoint(const Collective& collective) {
    const CollectiveKind kind = collective.kind();
    return kind == CollectiveKind::SendReceive || kind == CollectiveKind::Coalesced;
}

// Nothing if the trace does not say which group ran the collective, and several can have.
std::optional<GroupIdentity> groupThatRan(const Collective& collective, const RankDigest& digest) {
    const bool isRecorded = !collective.processGroup.empty() || !collective.ranks.empty();
    const bool spansWorld = collective.groupSize
                                ? collective.groupSize >= digest.worldSize.value_or(0)
                                : digest.subgroups.empty();
    if (isRecorded || spansWorld)
        return GroupIdentity{digest.replica, collective.processGroup, collective.ranks};
    const auto fits = [&](const Subgroup& group) { return group.size == collective.groupSize; };
    if (digest.device || std::ranges::count_if(digest.subgroups, fits) != 1) return std::nullopt;
    return GroupIdentity{digest.replica, "", std::ranges::find_if(digest.subgroups, fits)->ranks};
}

std::string signatureText(const Collective& collective) {
    std::string name = toLower(collective.name);
    std::erase(name, '_');
    // Only in these does every rank pass the same size.
    const bool isSymmetric =
        containsAny(name, {"allreduce", "broadcast", "allgather", "reducescatter"});
    return isSymmetric && collective.bytes ? fmt::format("{} {}", name, *collective.bytes) : name;
}

// The ranks of an all-to-all can each send another amount.
std::optional<double> meanBytes(const MatchedCollective& matched) {
    double sum = 0;
    for (const MatchedCollective::Part& part : matched.parts) {
        if (!part.bytes) return std::nullopt;
        sum += *part.bytes;
    }
    return std::round(sum / static_cast<double>(matched.parts.size()));
}

// Process groups interleave, so the lowest rank's own order stands for the run's. Groups that it is
// not in go with their step, if everything has one.
void putInRunOrder(std::vector<MatchedCollective>& collectives) {
    const bool byStep = std::ranges::all_of(
        collectives, [](const MatchedCollective& matched) { return matched.step.has_value(); });
    std::ranges::stable_sort(collectives, {}, [&](const MatchedCollective& matched) {
        return std::tuple(byStep ? *matched.step : 0, matched.parts.front().rank,
                          matched.parts.front().event);
    });
}

class CollectiveMatcher {
public:
    CollectiveMatcher(const std::vector<RankDigest>& digests, Ranks& ranks)
        : m_digests(digests), m_ranks(ranks) {}

    void run() {
        // Matching step by step keeps a mismatch from spoiling the steps after it.
        const bool byStep = std::ranges::all_of(m_digests, [](const RankDigest& digest) {
            return digest.runs.empty() ||
                   std::ranges::any_of(
                       digest.runs, [](const CollectiveRun& run) { return run.step.has_value(); });
        });
        for (std::uint32_t rank = 0; rank < m_digests.size(); ++rank) addSequences(rank, byStep);
        for (const auto& [key, sequences] : m_sequences) matchSequences(key, sequences);
        putInRunOrder(m_ranks.collectives);
        warn();
    }

private:
    void addSequences(std::uint32_t rank, bool byStep) {
        const RankDigest& digest = m_digests[rank];
        std::vector<StringId> signatureOfType;
        std::vector<std::optional<GroupIdentity>> groupOfType;  // none for what is not matched
        for (const Collective& type : digest.types) {
            signatureOfType.push_back(m_signatures.intern(signatureText(type)));
            groupOfType.emplace_back();
            if (mayBePointToPoint(type)) continue;
            groupOfType.back() = groupThatRan(type, digest);
            if (!groupOfType.back()) m_ungrouped.insert(*digest.rank);
        }
        for (const CollectiveRun& run : digest.runs) {
            const std::optional<GroupIdentity>& group = groupOfType[run.type];
            if (!group) continue;
            auto& sequences = m_sequences[{byStep ? run.step : std::nullopt, *group}];
            if (sequences.empty() || sequences.back().rank != rank) sequences.push_back({rank});
            sequences.back().runs.push_back(&run);
            sequences.back().signatures.push_back(signatureOfType[run.type]);
            m_membersOfGroup[*group].insert(rank);
        }
    }

    // The sequence that most ranks have; of equally common ones, the longest.
    static std::vector<StringId> usualSequence(const std::vector<RankSequence>& sequences) {
        std::map<std::vector<StringId>, int> votes;
        for (const RankSequence& sequence : sequences) ++votes[sequence.signatures];
        return std::ranges::max_element(
                   votes, {},
                   [](const auto& vote) { return std::pair(vote.second, vote.first.size()); })
            ->first;
    }

    // A rank that departs from the usual sequence is matched up to that point and no further:
    // guessing where it rejoins could pair different collectives.
    void matchSequences(const SequenceKey& key, const std::vector<RankSequence>& sequences) {
        const std::vector<StringId> usual = usualSequence(sequences);
        std::vector<MatchedCollective> matched(usual.size());
        std::set<std::uint32_t> astray = m_membersOfGroup[key.group];
        for (const RankSequence& sequence : sequences) {
            if (sequence.signatures == usual) astray.erase(sequence.rank);
            const auto agreed =
                std::ranges::mismatch(sequence.signatures, usual).in2 - usual.begin();
            for (std::ptrdiff_t at = 0; at < agreed; ++at) {
                const CollectiveRun& run = *sequence.runs[at];
                const Collective& type = m_digests[sequence.rank].types[run.type];
                if (matched[at].parts.empty()) matched[at] = {type, run.step};
                matched[at].parts.push_back({sequence.rank, run.event, run.duration, type.bytes});
            }
        }
        for (const std::uint32_t rank : astray) m_astray.insert(m_ranks.ranks[rank].rank);
        if (!astray.empty() && key.step) m_astraySteps.insert(*key.step);
        for (MatchedCollective& collective : matched) {
            if (collective.parts.size() < 2) continue;
            collective.collective.bytes = meanBytes(collective);
            collective.collective.ranks = key.group.ranks;
            const auto last =
                std::ranges::min_element(collective.parts, {}, &MatchedCollective::Part::duration);
            collective.last = last - collective.parts.begin();
            m_ranks.collectives.push_back(std::move(collective));
        }
    }

    void warn() {
        if (!m_astray.empty()) {
            std::vector<std::string> steps;
            for (const std::int64_t step : m_astraySteps) steps.push_back(std::to_string(step));
            m_ranks.warnings.push_back(
                {"rank-mismatch",
                 fmt::format("The collectives of {} differ from the others' in number, type or "
                             "size{}, and are matched only up to the first difference. Check that "
                             "all traces come from one job and cover the same steps.",
                             rankListText({m_astray.begin(), m_astray.end()}),
                             steps.empty() ? "" : fmt::format(" (step {})", listInWords(steps, 4))),
                 std::ssize(m_astray)});
        }
        if (!m_ungrouped.empty() && m_digests.size() > 1) {
            m_ranks.warnings.push_back(
                {"rank-group-unknown",
                 fmt::format("Some collectives of {} name no process group, and the job has "
                             "several. They are not matched, so their waiting is unknown.",
                             rankListText({m_ungrouped.begin(), m_ungrouped.end()})),
                 std::ssize(m_ungrouped)});
        }
        std::vector<std::int64_t> silent;
        for (const RankDigest& digest : m_digests) {
            if (digest.runs.empty()) silent.push_back(*digest.rank);
        }
        if (silent.empty() || silent.size() == m_digests.size()) return;
        m_ranks.warnings.push_back(
            {"rank-silent",
             fmt::format("No collective is recorded for {}, so nothing can be "
                         "matched there.",
                         rankListText(silent)),
             std::ssize(silent)});
    }

    const std::vector<RankDigest>& m_digests;
    Ranks& m_ranks;
    StringPool m_signatures;
    std::map<SequenceKey, std::vector<RankSequence>> m_sequences;
    std::map<GroupIdentity, std::set<std::uint32_t>> m_membersOfGroup;
    std::set<std::int64_t> m_astray;
    std::set<std::int64_t> m_astraySteps;
    std::set<std::int64_t> m_ungrouped;
};

void sumCollectives(Ranks& ranks) {
    std::map<std::tuple<std::string, std::optional<double>, std::optional<std::int64_t>>,
             TransferStats>
        bySize;
    for (const MatchedCollective& matched : ranks.collectives) {
        Nanos waiting{};
        for (const MatchedCollective::Part& part : matched.parts) {
            ranks.ranks[part.rank].transfer += matched.transfer();
            ranks.ranks[part.rank].waiting += part.duration - matched.transfer();
            waiting += part.duration - matched.transfer();
        }
        RankStats& last = ranks.ranks[matched.parts[matched.last].rank];
        last.timesLast += waiting > Nanos{};
        last.causedWaiting += waiting;

        Collective type = matched.collective;
        if (!type.groupSize && ranks.complete) type.groupSize = std::ssize(matched.parts);
        TransferStats& stats = bySize[{type.name, type.bytes, type.groupSize}];
        stats.collective = std::move(type);
        ++stats.count;
        stats.transfer += matched.transfer();
        stats.waiting += waiting / std::ssize(matched.parts);
    }
    for (auto& [key, stats] : bySize) {
        const std::optional<double> factor = busFactor(stats.collective);
        if (factor && stats.collective.bytes && stats.transfer > Nanos{}) {
            stats.busBandwidth = *stats.collective.bytes * *factor *
                                 static_cast<double>(stats.count) / toSeconds(stats.transfer);
        }
        ranks.transfers.push_back(stats);
    }
    std::ranges::stable_sort(ranks.transfers, std::greater{}, [](const TransferStats& stats) {
        return stats.transfer + stats.waiting;
    });
}

void findStragglers(Ranks& ranks) {
    const Nanos waiting = ranks.total(&RankStats::waiting);
    if (share(waiting, waiting + ranks.total(&RankStats::transfer)) < kWaitingThatMatters) return;
    const double least =
        std::max(kStragglerShare, kStragglerOverChance / static_cast<double>(ranks.ranks.size()));
    for (std::uint32_t rank = 0; rank < ranks.ranks.size(); ++rank) {
        if (share(ranks.ranks[rank].causedWaiting, waiting) >= least)
            ranks.stragglers.push_back({rank});
    }
    std::ranges::stable_sort(ranks.stragglers, std::greater{}, [&](const Straggler& straggler) {
        return ranks.ranks[straggler.rank].causedWaiting;
    });
}

}  // namespace

Ranks matchRanks(std::vector<RankDigest> digests) {
    Ranks ranks;
    numberRanks(digests, ranks);
    CollectiveMatcher(digests, ranks).run();
    sumCollectives(ranks);
    findStragglers(ranks);
    ranks.unusedRules = digests.front().unusedRules;
    for (const RankDigest& digest : digests)
        keepUnusedInBoth(ranks.unusedRules, digest.unusedRules);
    warnOfUnusedRules(ranks.unusedRules, ranks.warnings);
    return ranks;
}

Nanos MatchedCollective::longestWait() const {
    return std::ranges::max(parts, {}, &Part::duration).duration - transfer();
}

Nanos Ranks::total(Nanos RankStats::*figure) const {
    Nanos sum{};
    for (const RankStats& rank : ranks) sum += rank.*figure;
    return sum;
}

}  // namespace roofwalk
