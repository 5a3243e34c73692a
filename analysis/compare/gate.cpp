#include "analysis/compare/gate.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/compare/compare_text.h"
#include "analysis/profile/launch_links.h"
#include "analysis/profile/profile_warnings.h"

namespace roofwalk {
namespace {

// How far a run's times can be trusted, from best to worst.
enum class Trust : std::uint8_t { Whole, TooLow, None };

struct Damage {
    std::string_view kind;  // of warning
    std::string_view phrase;
    Trust trust = Trust::TooLow;
};

// Any other warning leaves the compared times as they were recorded.
constexpr Damage kDamages[] = {
    {"truncated", "is cut short"},
    {"corrupt-gzip", "has corrupt gzip data", Trust::None},
    {"corrupt-zstd", "has corrupt zstd data", Trust::None},
    {"skipped-event", "has lost damaged events"},
    {"bad-time", "has lost events with impossible times"},
    {"lost-duration", "has GPU events without a duration"},
    {"bundle-rows-skipped", "has lost rows"},
};

std::set<Category> categoriesIn(const Profile& profile) {
    std::set<Category> categories;
    for (const OpGroup& group : profile.groups) categories.insert(group.category);
    return categories;
}

// What is wrong with one of the two runs.
class RunDoubts {
public:
    RunDoubts(std::string_view side, const Profile& run, const Profile& other)
        : m_subject(fmt::format("the run {} ('{}')", side, run.name)) {
        for (const Damage& damage : kDamages) {
            if (warningOfKind(run, damage.kind)) add(damage.phrase, damage.trust);
        }
        // Exports of earlier releases left such events out.
        if (!run.supports(Capability::Timestamps) && warningOfKind(run, "lost-timestamp"))
            add("may lack events that lost their timestamp");
        // The same part of two runs is a fair thing to compare.
        const bool isSamePart =
            warningOfKind(other, "bundle-partial") && categoriesIn(run) == categoriesIn(other);
        if (warningOfKind(run, "bundle-partial") && !isSamePart) add("holds only part of its run");
    }

    void add(std::string_view phrase, Trust trust = Trust::TooLow) {
        m_phrases.emplace_back(phrase);
        m_trust = std::max(m_trust, trust);
    }
    Trust trust() const { return m_trust; }
    std::string text() const {
        return m_phrases.empty() ? "" : m_subject + " " + listInWords(m_phrases);
    }

private:
    std::string m_subject;
    std::vector<std::string> m_phrases;
    Trust m_trust = Trust::Whole;
};

struct Doubts {
    Doubts(const Profile& first, const Profile& second)
        : before("before", first, second), after("after", second, first) {}

    // Nothing if there are none.
    std::optional<std::string> text() const {
        std::vector<std::string> texts{before.text(), after.text()};
        std::erase(texts, "");
        if (texts.empty()) return std::nullopt;
        return fmt::format("--fail-above cannot judge: {}.", join(texts, "; "));
    }

    RunDoubts before;
    RunDoubts after;
};

std::optional<std::int64_t> rankOf(const Profile& profile) {
    return profile.peers && profile.peers->rank ? profile.peers->rank : profile.trace.rank;
}

// A folder opens at its lowest rank that can be read, which need not be the other run's.
void doubtRank(RunDoubts& doubts, const Profile& run, const Profile& other) {
    const bool lostFile = warningOfKind(run, "rank-unreadable") != nullptr;
    if (lostFile && warningOfKind(run, "rank-unknown")) {
        doubts.add("has an unreadable file among traces that do not say their rank", Trust::None);
    } else if ((lostFile || warningOfKind(run, "rank-missing")) && rankOf(other) &&
               rankOf(run) > rankOf(other)) {
        doubts.add(fmt::format("has no readable trace of rank {}", *rankOf(other)), Trust::None);
    }
}

void doubtEmptiness(RunDoubts& doubts, const Breakdown& run, Nanos time) {
    if (!run.profile->supports(Capability::GpuWork) &&
        warningOfKind(*run.profile, "launch-without-kernel")) {
        doubts.add("launched kernels but recorded none");
    } else if (time <= Nanos{}) {
        doubts.add(run.query.filters.empty()
                       ? fmt::format("has no {} in: {}", timeName(*run.profile), scopeText(run))
                       : fmt::format("has no {} that matches {}", timeName(*run.profile),
                                     filtersText(run.query)),
                   Trust::None);
    }
}

// On the host, from the first compared step to the last; nothing for all of a run.
std::optional<TimeRange> comparedStretch(const ComparedRun& run) {
    const std::vector<Step>& steps = run.breakdown.profile->steps;
    const std::optional<StepRange>& wanted = run.breakdown.query.window.steps;
    std::optional<TimeRange> stretch;
    for (std::size_t row = 0; row < steps.size(); ++row) {
        const bool isCompared = run.stepOfRow.empty()
                                    ? wanted && wanted->contains(steps[row].number)
                                    : run.stepOfRow[row] != kNone<std::uint32_t>;
        if (isCompared) stretch = hull(stretch.value_or(steps[row].range), steps[row].range);
    }
    return stretch;
}

// Of the launches in the compared steps.
double shareOfKernelsLost(const ComparedRun& compared) {
    const Breakdown& run = compared.breakdown;
    const Profile& profile = *run.profile;
    const Warning* warning = warningOfKind(profile, "launch-without-kernel");
    if (!warning) return 0;
    LaunchCount launches{.ran = run.activity.events, .lost = warning->count};
    if (profile.supports(Capability::Timestamps))
        launches = countLaunches(profile, comparedStretch(compared));
    const auto lost = static_cast<double>(launches.lost);
    return launches.lost == 0 ? 0 : lost / (lost + static_cast<double>(launches.ran));
}

bool grewBeyond(const TimePair& time, double percent) {
    return time.realGrowth() * 100 > percent;
}

// The profiler often loses the last few kernels. That counts only if the verdict would be another
// had they taken as long as the others.
void doubtLostKernels(Doubts& doubts, const Comparison& comparison, double percent) {
    const double before = shareOfKernelsLost(comparison.before);
    const double after = shareOfKernelsLost(comparison.after);
    if (before == after || std::max(before, after) == 1) return;
    // Means, as the share is one of all the steps together.
    const TimePair recorded{comparison.launched.before, comparison.launched.after};
    const TimePair whole{scaled(recorded.before, 1 / (1 - before)),
                         scaled(recorded.after, 1 / (1 - after))};
    if (grewBeyond(whole, percent) == grewBeyond(recorded, percent)) return;
    (before > after ? doubts.before : doubts.after)
        .add(fmt::format("has no kernel for {} of its launches",
                         formatPercent(std::max(before, after))));
}

Doubts doubtsAbout(const Comparison& comparison, double percent) {
    const Breakdown& before = comparison.before.breakdown;
    const Breakdown& after = comparison.after.breakdown;
    Doubts doubts(*before.profile, *after.profile);
    doubtRank(doubts.before, *before.profile, *after.profile);
    doubtRank(doubts.after, *after.profile, *before.profile);
    doubtEmptiness(doubts.before, before, comparison.time.before);
    doubtEmptiness(doubts.after, after, comparison.time.after);
    doubtLostKernels(doubts, comparison, percent);
    if (comparison.basis == Basis::UnlikeKinds)
        doubts.after.add("has no kind of step that the run before has", Trust::None);
    return doubts;
}

// In steps of the size that is compared.
double stepsRecorded(const ComparedRun& run) {
    const auto steps = static_cast<double>(run.breakdown.steps.size());
    return std::max(1.0, steps / static_cast<double>(run.joined));
}

// The second run's steps as a share of the first's; 1 for whole runs.
double lengthRatio(const Comparison& comparison) {
    const bool bothHaveSteps = comparison.isPerStep() && comparison.basis != Basis::RunAsStep;
    return bothHaveSteps ? stepsRecorded(comparison.after) / stepsRecorded(comparison.before) : 1;
}

struct GatedMeasure {
    std::string name;
    TimePair time;
};

// The times whose growth is beyond doubt.
std::vector<GatedMeasure> certainMeasures(const Comparison& comparison, const Doubts& doubts,
                                          double percent) {
    const bool isBeforeWhole = doubts.before.trust() == Trust::Whole;
    const bool isAfterWhole = doubts.after.trust() == Trust::Whole;
    const double length = lengthRatio(comparison);
    std::vector<GatedMeasure> measures;
    const auto addWork = [&](std::string name, TimePair work, std::optional<TimePair> elapsed) {
        // A graph adds copies, and overlap stretches kernels, yet the work is over sooner.
        const bool endsSooner = elapsed && elapsed->realGrowth() * 100 < -percent;
        // Steps that were lost may have taken no time at all.
        if (!isAfterWhole && length < 1) work.after = scaled(work.after, length);
        if (isBeforeWhole && !endsSooner) measures.push_back({std::move(name), work});
    };
    if (!comparison.isPerStep())
        addWork(comparedTimeName(comparison), comparison.launched, comparison.span);
    // Lost work spoils the median step only if whole steps went with it.
    const bool lostSteps = length < 1 ? !isAfterWhole : length > 1 && !isBeforeWhole;
    const bool standsIn = comparison.basis == Basis::RunAsStep;
    for (const StepChange& step : comparison.steps) {
        if (!lostSteps && (isBeforeWhole || !standsIn))
            measures.push_back({stepTimeName(step), step.time});
        addWork(stepWorkName(comparison, step), step.work,
                comparison.span ? std::optional(step.time) : std::nullopt);
    }
    return measures;
}

}  // namespace

GateResult gateOn(const Comparison& comparison, double percent) {
    const Doubts doubts = doubtsAbout(comparison, percent);
    if (std::max(doubts.before.trust(), doubts.after.trust()) == Trust::None)
        return {.cannotJudge = doubts.text()};
    for (const auto& [name, time] : certainMeasures(comparison, doubts, percent)) {
        if (!grewBeyond(time, percent)) continue;
        return {.regression = fmt::format("{} grew by {:.2f}%, from {} to {}; the limit is {}%.",
                                          name, time.realGrowth() * 100, formatTime(time.before),
                                          formatTime(time.after), percent)};
    }
    return {.cannotJudge = doubts.text()};
}

std::optional<GateResult> gateOnUnlikeRuns(const Breakdown& before, const Breakdown& after) {
    if (before.profile->supports(Capability::GpuWork) ==
        after.profile->supports(Capability::GpuWork))
        return std::nullopt;
    Doubts doubts(*before.profile, *after.profile);
    (before.profile->supports(Capability::GpuWork) ? doubts.after : doubts.before)
        .add("has no GPU work");
    return GateResult{.cannotJudge = doubts.text()};
}

}  // namespace roofwalk
