#include "analysis/compare/compare.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/compare/pieces.h"
#include "analysis/findings/rule_list.h"

namespace roofwalk {
namespace {

// A single call has no spread to go by, and clocks drift by about this much between runs.
constexpr double kLeastNoise = 0.02;
constexpr double kLeastCommonShare = 0.1;

template <typename Row>
void sortByDifference(std::vector<Row>& rows) {
    std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) {
        return std::pair(std::chrono::abs(row.difference()), row.after);
    });
}

ComparedRun comparedRun(const Breakdown& breakdown, bool perStep, const Job& job) {
    if (!perStep) return {breakdown};
    Query query = breakdown.query;
    query.window.steps = StepRange{breakdown.steps.front().number, breakdown.steps.back().number};
    return {breakDown(breakdown.profile, query, job), std::ssize(breakdown.steps)};
}

Change changeOf(const Pairing& pairing, const TimePair& time) {
    if (pairing.before.empty()) return Change::Appeared;
    if (pairing.after.empty()) return Change::Vanished;
    if (time.difference() == Nanos{}) return Change::Same;
    Nanos noise = scaled(time.before, kLeastNoise);
    for (const auto& side : {pairing.before, pairing.after}) {
        Nanos jitter{};
        for (const Piece* piece : side) jitter += piece->jitter;
        noise = std::max(noise, jitter);
    }
    // More or fewer calls is a change in the program, however small.
    const bool sameCalls = std::abs(callsOf(pairing.before) - callsOf(pairing.after)) < 1e-6;
    if (sameCalls && std::chrono::abs(time.difference()) <= noise) return Change::Noise;
    return time.difference() < Nanos{} ? Change::Faster : Change::Slower;
}

OpChange::Side sideOf(const std::vector<const Piece*>& pieces) {
    OpChange::Side side{.calls = callsOf(pieces)};
    std::set<GroupId> seen;
    for (const Piece* piece : pieces) {
        if (seen.insert(piece->id).second) side.groups.push_back(piece->id);
    }
    return side;
}

// What one side's pieces have in common, or their longest's with a count of the others.
template <typename TextOf>
std::string sideText(const std::vector<const Piece*>& pieces, TextOf textOf) {
    std::set<std::string_view> distinct;
    for (const Piece* piece : pieces) distinct.insert(textOf(*piece));
    if (distinct.empty()) return {};
    const std::string& longest = textOf(*pieces.front());
    return distinct.size() == 1 || longest.empty()
               ? longest
               : fmt::format("{} (+{})", longest, distinct.size() - 1);
}

template <typename TextOf>
std::string pairText(const Pairing& pairing, TextOf textOf) {
    const std::string before = sideText(pairing.before, textOf);
    const std::string after = sideText(pairing.after, textOf);
    if (before.empty() || after.empty() || before == after) return after.empty() ? before : after;
    return before + " → " + after;
}

OpChange opChangeOf(const Pairing& pairing) {
    const Piece& latest = *(pairing.after.empty() ? pairing.before : pairing.after).front();
    const bool onlyBeforeHasSite = latest.site.empty() && !pairing.before.empty();
    const TimePair time{timeOf(pairing.before), timeOf(pairing.after)};
    return {
        time,
        pairText(pairing,
                 [](const Piece& piece) -> const std::string& { return piece.group->name; }),
        pairText(pairing, [](const Piece& piece) -> const std::string& { return piece.arguments; }),
        onlyBeforeHasSite ? pairing.before.front()->site : latest.site,
        latest.group->category,
        latest.group->kind,
        changeOf(pairing, time),
        pairing.matchedBy,
        sideOf(pairing.before),
        sideOf(pairing.after)};
}

bool isPaired(const Pairing& pairing) {
    return !pairing.matchedBy.empty();
}

bool keptItsShapes(const Pairing& pairing) {
    return isPaired(pairing) &&
           pairing.before.front()->arguments == pairing.after.front()->arguments;
}

// Of the time that has ops.
double shareWhere(const std::vector<Pairing>& pairings, bool (*counts)(const Pairing&)) {
    Nanos part{}, withOps{};
    for (const Pairing& pairing : pairings) {
        for (const auto& side : {pairing.before, pairing.after}) {
            for (const Piece* piece : side) {
                if (piece->group->owner != Owner::Op) continue;
                withOps += piece->time;
                if (counts(pairing)) part += piece->time;
            }
        }
    }
    return withOps == Nanos{} ? 1 : share(part, withOps);
}

template <typename KeyOf>
auto timesBy(const std::vector<Piece>& before, const std::vector<Piece>& after, KeyOf keyOf) {
    std::map<std::invoke_result_t<KeyOf, const Piece&>, TimePair> times;
    for (const Piece& piece : before) times[keyOf(piece)].before += piece.time;
    for (const Piece& piece : after) times[keyOf(piece)].after += piece.time;
    return times;
}

void addCategoriesAndModules(Comparison& comparison, const std::vector<Piece>& before,
                             const std::vector<Piece>& after) {
    const auto categoryOf = [](const Piece& piece) {
        return std::pair(piece.group->category, piece.group->kind);
    };
    for (const auto& [key, time] : timesBy(before, after, categoryOf)) {
        comparison.categories.push_back({time, key.first, key.second});
        comparison.time.before += time.before;
        comparison.time.after += time.after;
    }
    const auto lacksModule = [](const Piece& piece) { return piece.site.modules.empty(); };
    if (std::ranges::all_of(before, lacksModule) || std::ranges::all_of(after, lacksModule)) return;
    const auto moduleOf = [](const Piece& piece) {
        const ModulePath& path = piece.site.modules;
        const std::string inner(path.innermost());
        return path.outer().empty() ? inner : std::string(path.outer().innermost()) + " > " + inner;
    };
    for (const auto& [module, time] : timesBy(before, after, moduleOf))
        comparison.modules.push_back({time, module});
}

void addFindingChanges(Comparison& comparison, const Job& job) {
    std::map<std::string_view, FindingChange> byRule;
    for (const bool isAfter : {false, true}) {
        const ComparedRun& run = isAfter ? comparison.after : comparison.before;
        const Findings findings = findingsOf(run.breakdown, job);
        // From the least important up, so that the top finding's title is the one kept.
        for (auto finding = findings.ranked.rbegin(); finding != findings.ranked.rend();
             ++finding) {
            const FindingFate first = isAfter ? FindingFate::New : FindingFate::Resolved;
            FindingChange& change =
                byRule.try_emplace(finding->rule->name, FindingChange{{}, finding->rule, first})
                    .first->second;
            if (change.fate != first) change.fate = FindingFate::Remains;
            (isAfter ? change.after : change.before) += run.scale(finding->time);
            change.title = finding->title;
            change.onlyInforms = finding->onlyInforms;
        }
    }
    for (const auto& [rule, change] : byRule) {
        if (change.fate != FindingFate::Remains &&
            !findsAlike(*change.rule, comparison.before.breakdown.capabilities,
                        comparison.after.breakdown.capabilities)) {
            comparison.rulesNotCompared.emplace_back(rule);
        } else {
            comparison.findings.push_back(change);
        }
    }
    sortByDifference(comparison.findings);
    std::ranges::stable_sort(comparison.findings, {}, &FindingChange::fate);
}

void addCollectiveChanges(Comparison& comparison, const std::vector<Piece>& before,
                          const std::vector<Piece>& after) {
    std::map<std::tuple<std::string, std::optional<double>, std::optional<std::int64_t>>,
             CollectiveChange>
        byType;
    const auto count = [&](const std::vector<Piece>& pieces, double CollectiveChange::*calls) {
        for (const Piece& piece : pieces) {
            const std::optional<Collective>& collective = piece.group->collective;
            // What was launched before recording began is an accident of timing.
            if (!collective || piece.group->owner == Owner::NoLaunch) continue;
            CollectiveChange& change =
                byType[{collective->name, collective->bytes, collective->groupSize}];
            change.collective =
                piece.arguments +
                (collective->groupSize ? ", " + counted(*collective->groupSize, "rank") : "");
            change.*calls += piece.calls;
        }
    };
    count(before, &CollectiveChange::beforeCalls);
    count(after, &CollectiveChange::afterCalls);
    comparison.hasCollectives = !byType.empty();
    for (const auto& [type, change] : byType) {
        if (std::abs(change.beforeCalls - change.afterCalls) > 1e-6)
            comparison.collectives.push_back(change);
    }
}

Nanos replayedTime(const ComparedRun& run) {
    const Profile& profile = *run.breakdown.profile;
    Nanos time{};
    for (const CallId call : run.breakdown.calls) {
        for (const EventId event : profile.eventsOf(call)) {
            if (profile.launchRoleOf(event) == RuntimeRole::GraphLaunch)
                time += profile.trace.gpu.duration(event);
        }
    }
    return run.scale(time);
}

// Of the ops that the search leaves, like the time that it is taken from.
Nanos unlaunchedTime(const ComparedRun& run) {
    Nanos time{};
    for (const GroupStats& stats : run.breakdown.groups) {
        if (run.breakdown.group(stats).owner == Owner::NoLaunch) time += stats.time;
    }
    return run.scale(time);
}

void addRunTimes(Comparison& comparison) {
    const ComparedRun& before = comparison.before;
    const ComparedRun& after = comparison.after;
    const Activity& first = before.breakdown.activity;
    const Activity& second = after.breakdown.activity;
    if (first.span > Nanos{} && second.span > Nanos{}) {
        comparison.span = TimePair{before.scale(first.span), after.scale(second.span)};
        comparison.idle = TimePair{before.scale(first.idle), after.scale(second.idle)};
    }
    if (before.breakdown.stepTime && after.breakdown.stepTime) {
        comparison.stepTime = TimePair{*before.breakdown.stepTime, *after.breakdown.stepTime};
    }
    comparison.launched = {comparison.time.before - unlaunchedTime(before),
                           comparison.time.after - unlaunchedTime(after)};
    // A trace without launch calls has nothing else to go by.
    if (comparison.launched.before <= Nanos{} || comparison.launched.after <= Nanos{})
        comparison.launched = comparison.time;
    comparison.replayed = {replayedTime(before), replayedTime(after)};
}

}  // namespace

std::string_view changeKey(Change change) {
    constexpr std::string_view kKeys[] = {"same",   "noise",    "faster",
                                          "slower", "appeared", "vanished"};
    return kKeys[indexOf(change)];
}

std::string_view findingFateKey(FindingFate fate) {
    constexpr std::string_view kKeys[] = {"resolved", "new", "remains"};
    return kKeys[indexOf(fate)];
}

Comparison compareRuns(const Breakdown& before, const Breakdown& after, const Job& job) {
    if (before.profile->supports(Capability::GpuWork) !=
        after.profile->supports(Capability::GpuWork)) {
        throw UsageError(fmt::format(
            "'{}' has no GPU work, so it cannot be compared with a run that has.",
            (before.profile->supports(Capability::GpuWork) ? after : before).profile->name));
    }
    const bool perStep =
        !before.steps.empty() && !after.steps.empty() && before.steps.size() != after.steps.size();
    Comparison comparison{comparedRun(before, perStep, job), comparedRun(after, perStep, job),
                          perStep};

    const std::vector<Piece> first = piecesOf(comparison.before);
    const std::vector<Piece> second = piecesOf(comparison.after);
    const std::vector<Pairing> pairings = pairPieces(first, second);
    job.checkStop();
    for (const Pairing& pairing : pairings) comparison.ops.push_back(opChangeOf(pairing));
    comparison.pairedShare = shareWhere(pairings, isPaired);
    comparison.replacements = replacementsIn(pairings);
    // With no place and hardly a shape in common, these are two programs and nothing was replaced.
    if (shareWhere(pairings, keptItsShapes) < kLeastCommonShare) {
        std::erase_if(comparison.replacements,
                      [](const Replacement& swap) { return swap.site.empty(); });
    }
    addCategoriesAndModules(comparison, first, second);
    addCollectiveChanges(comparison, first, second);
    addRunTimes(comparison);
    addFindingChanges(comparison, job);

    sortByDifference(comparison.categories);
    sortByDifference(comparison.modules);
    sortByDifference(comparison.ops);
    sortByDifference(comparison.replacements);
    return comparison;
}

std::string comparedTimeName(const Comparison& comparison) {
    return timeName(*comparison.after.breakdown.profile);
}

}  // namespace roofwalk
