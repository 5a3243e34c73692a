#include "analysis/compare/compare.h"

#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/base/median.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/compare/finding_changes.h"
#include "analysis/compare/pieces.h"
#include "analysis/findings/memory_cover.h"
#include "analysis/schedule/step_spread.h"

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

TimePair timesOf(const Pairing& pairing) {
    PairSum sum;
    for (const Piece* piece : pairing.before) sum.add(PairSum::Before, piece->time, piece->byStep);
    for (const Piece* piece : pairing.after) sum.add(PairSum::After, piece->time, piece->byStep);
    return sum.total();
}

// The least difference that counts. The spread of single calls stands in for that of steps.
Nanos leastChangeOf(const Pairing& pairing, const TimePair& time) {
    Nanos least = scaled(time.before, kLeastNoise);
    if (pairing.before.front()->byStep.size() > 1 && pairing.after.front()->byStep.size() > 1)
        return least;
    for (const auto& side : {pairing.before, pairing.after}) {
        Nanos jitter{};
        for (const Piece* piece : side) jitter += piece->jitter;
        least = std::max(least, jitter);
    }
    return least;
}

Trend changeOf(const Pairing& pairing, const TimePair& time) {
    if (pairing.before.empty()) return Trend::Appeared;
    if (pairing.after.empty()) return Trend::Vanished;
    if (time.difference() == Nanos{}) return Trend::Same;
    // More or fewer calls is a change in the program, however small.
    const auto [before, after] = pairing.counts();
    if (std::abs(before - after) < kLeastCallsChanged &&
        (time.isNoise || std::chrono::abs(time.difference()) <= leastChangeOf(pairing, time)))
        return Trend::Noise;
    return time.difference() < Nanos{} ? Trend::Faster : Trend::Slower;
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
    std::set<std::string> distinct;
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
    TimePair time = timesOf(pairing);
    const Trend change = changeOf(pairing, time);
    time.isNoise = change == Trend::Noise;
    return {
        time,
        pairText(pairing,
                 [](const Piece& piece) -> const std::string& { return piece.group->name; }),
        pairText(pairing, [](const Piece& piece) -> const std::string& { return piece.arguments; }),
        onlyBeforeHasSite ? pairing.before.front()->site : latest.site,
        latest.group->category,
        latest.group->kind,
        change,
        pairing.matchedBy,
        sideOf(pairing.before),
        sideOf(pairing.after),
        pairText(pairing, [](const Piece& piece) { return opLabel(*piece.group); }),
        pairText(pairing, [](const Piece& piece) { return opDetail(*piece.group); })};
}

// Of the time of the pieces that `counts`, the share in pairings that `holds`.
template <typename Counts, typename Holds>
double shareWhere(const std::vector<Pairing>& pairings, Counts counts, Holds holds) {
    Nanos part{}, whole{};
    for (const Pairing& pairing : pairings) {
        for (const auto& side : {pairing.before, pairing.after}) {
            for (const Piece* piece : side) {
                if (!counts(piece->group->owner)) continue;
                whole += piece->time;
                if (holds(pairing)) part += piece->time;
            }
        }
    }
    return whole == Nanos{} ? 1 : share(part, whole);
}

double pairedShareOf(const std::vector<Pairing>& pairings) {
    return shareWhere(
        pairings, [](Owner owner) { return owner == Owner::Op; },
        [](const Pairing& pairing) { return !pairing.matchedBy.empty(); });
}

// With hardly a shape or a kernel in common, these are two programs.
bool areOneProgram(const std::vector<Pairing>& pairings) {
    return shareWhere(
               pairings, [](Owner owner) { return owner != Owner::NoLaunch; }, keptItsSizes) >=
           kLeastCommonShare;
}

template <typename KeyOf>
auto timesBy(const std::vector<Piece>& before, const std::vector<Piece>& after, KeyOf keyOf) {
    std::map<std::invoke_result_t<KeyOf, const Piece&>, PairSum> sums;
    for (const Piece& piece : before)
        sums[keyOf(piece)].add(PairSum::Before, piece.time, piece.byStep);
    for (const Piece& piece : after)
        sums[keyOf(piece)].add(PairSum::After, piece.time, piece.byStep);
    return sums;
}

void addCategoriesAndModules(Comparison& comparison, const std::vector<Piece>& before,
                             const std::vector<Piece>& after) {
    const auto categoryOf = [](const Piece& piece) {
        return std::pair(piece.group->category, piece.group->kind);
    };
    for (const auto& [key, sum] : timesBy(before, after, categoryOf)) {
        const TimePair time = sum.total();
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
    for (const auto& [module, sum] : timesBy(before, after, moduleOf))
        comparison.modules.push_back({sum.total(), module});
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
            change.type = *collective;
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
        if (run.stepOf(call) == kNone<std::uint32_t>) continue;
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
    return time;
}

void addWholeRunTimes(Comparison& comparison) {
    const Activity& first = comparison.before.breakdown.activity;
    const Activity& second = comparison.after.breakdown.activity;
    if (first.span > Nanos{} && second.span > Nanos{}) {
        comparison.span = TimePair{first.span, second.span};
        comparison.idle = TimePair{first.idle, second.idle};
    }
    comparison.launched = {comparison.time.before - unlaunchedTime(comparison.before),
                           comparison.time.after - unlaunchedTime(comparison.after)};
    // A trace without launch calls has nothing else to go by.
    if (comparison.launched.before <= Nanos{} || comparison.launched.after <= Nanos{})
        comparison.launched = comparison.time;
}

template <typename Value>
std::vector<Value> ofEachStep(const ComparedRun& run, Value ComparedStep::*field) {
    std::vector<Value> values;
    for (const ComparedStep& step : run.steps) values.push_back(step.*field);
    return values;
}

TimePair mediansOf(const StepSeries& before, const StepSeries& after) {
    return {medianOf(before), medianOf(after), isWithinSpread(before, after)};
}

StepChange stepChangeOf(const ComparedRun& before, const ComparedRun& after,
                        std::optional<BatchKind> kind) {
    const StepSeries first = ofEachStep(before, &ComparedStep::window);
    const StepSeries second = ofEachStep(after, &ComparedStep::window);
    return {.kind = kind,
            .isWarm = before.isWarm && after.isWarm,
            .time = mediansOf(first, second),
            .work = mediansOf(workByStep(before), workByStep(after)),
            .idle = mediansOf(ofEachStep(before, &ComparedStep::idle),
                              ofEachStep(after, &ComparedStep::idle)),
            .beforeSpread = spreadOfSteps(first),
            .afterSpread = spreadOfSteps(second),
            .beforeTokens = medianOf(ofEachStep(before, &ComparedStep::tokens)),
            .afterTokens = medianOf(ofEachStep(after, &ComparedStep::tokens))};
}

void addStepTimes(Comparison& comparison) {
    const ComparedRun& before = comparison.before;
    const ComparedRun& after = comparison.after;
    comparison.steps.push_back(stepChangeOf(before, after, comparison.kind));
    for (const BatchKind kind : sharedKinds(before.breakdown, after.breakdown)) {
        if (kind == comparison.kind) continue;
        const StepChange other = stepChangeOf(runInSteps(before.breakdown, {kind}),
                                              runInSteps(after.breakdown, {kind}), kind);
        if (other.isWarm) comparison.steps.push_back(other);
    }
    comparison.time.isNoise = comparison.steps.front().work.isNoise;
    comparison.launched = comparison.time;
    if (!before.breakdown.supports(Capability::GpuWork)) return;
    const auto meansOf = [&](Nanos ComparedStep::*field) {
        const StepSeries first = ofEachStep(before, field), second = ofEachStep(after, field);
        return TimePair{before.scale(std::reduce(first.begin(), first.end())),
                        after.scale(std::reduce(second.begin(), second.end())),
                        isWithinSpread(first, second)};
    };
    comparison.span = meansOf(&ComparedStep::window);
    comparison.idle = meansOf(&ComparedStep::idle);
}

}  // namespace

std::string_view changeKey(Trend change) {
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
    Comparison comparison{alignRuns(before, after)};
    filterByPairs(comparison);
    job.checkStop();

    const std::vector<Piece> first = piecesOf(comparison.before);
    const std::vector<Piece> second = piecesOf(comparison.after);
    const std::vector<Pairing> pairings = pairPieces(first, second);
    job.checkStop();
    for (const Pairing& pairing : pairings) comparison.ops.push_back(opChangeOf(pairing));
    comparison.pairedShare = pairedShareOf(pairings);
    comparison.replacements = replacementsIn(pairings);
    comparison.isOneProgram = areOneProgram(pairings);
    if (!comparison.isOneProgram) {
        std::erase_if(comparison.replacements,
                      [](const Replacement& swap) { return swap.site.empty(); });
    }
    addCategoriesAndModules(comparison, first, second);
    addCollectiveChanges(comparison, first, second);
    comparison.isPerStep() ? addStepTimes(comparison) : addWholeRunTimes(comparison);
    comparison.replayed = {replayedTime(comparison.before), replayedTime(comparison.after)};
    addFindingChanges(comparison, job);
    if (measuredPool(before) && measuredPool(after))
        comparison.peak = {measuredPool(before)->peak.allocated,
                           measuredPool(after)->peak.allocated};

    sortByDifference(comparison.findings);
    std::ranges::stable_sort(comparison.findings, {}, &FindingChange::fate);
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
