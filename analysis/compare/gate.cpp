#include "analysis/compare/gate.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/profile/launch_links.h"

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
    {"skipped-event", "has lost damaged events"},
    {"bad-time", "has lost events with impossible times"},
    {"lost-duration", "has GPU events without a duration"},
    {"bundle-rows-skipped", "has lost rows"},
};

const Warning* warningOfKind(const Profile& profile, std::string_view kind) {
    const auto found = std::ranges::find(profile.warnings, kind, &Warning::kind);
    return found == profile.warnings.end() ? nullptr : &*found;
}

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
                       : fmt::format("has no {} that matches '{}'", timeName(*run.profile),
                                     run.query.search()));
    }
}

// Of the launches in the compared steps.
double shareOfKernelsLost(const Breakdown& run) {
    const Profile& profile = *run.profile;
    const Warning* warning = warningOfKind(profile, "launch-without-kernel");
    if (!warning) return 0;
    LaunchCount launches{.ran = run.activity.events, .lost = warning->count};
    if (profile.supports(Capability::Timestamps)) {
        std::optional<TimeRange> during;
        for (const Step& step : profile.steps) {
            const auto& wanted = run.query.window.steps;
            if (!wanted || step.number < wanted->first || step.number > wanted->last) continue;
            during = {during.value_or(step.range).start,
                      std::max(during.value_or(step.range).end, step.range.end)};
        }
        launches = countLaunches(profile, during);
    }
    const auto lost = static_cast<double>(launches.lost);
    return launches.lost == 0 ? 0 : lost / (lost + static_cast<double>(launches.ran));
}

bool grewBeyond(const TimePair& time, double percent) {
    return time.growth().value_or(0) * 100 > percent;
}

// The profiler often loses the last few kernels. That counts only if the verdict would be another
// had they taken as long as the others.
void doubtLostKernels(Doubts& doubts, const Comparison& comparison, double percent) {
    const double before = shareOfKernelsLost(comparison.before.breakdown);
    const double after = shareOfKernelsLost(comparison.after.breakdown);
    if (before == after || std::max(before, after) == 1) return;
    const TimePair& recorded = comparison.launched;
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
    return doubts;
}

// The pair of launched times whose growth is beyond doubt, if there is one.
std::optional<TimePair> certainLaunchedTime(const Comparison& comparison, const Doubts& doubts,
                                            double percent) {
    // A graph adds copies, and overlap stretches kernels, yet the run is over sooner.
    const bool endsSooner =
        comparison.span && comparison.span->growth().value_or(0) * 100 < -percent;
    if (endsSooner || doubts.before.trust() != Trust::Whole) return std::nullopt;
    TimePair time = comparison.launched;
    // Steps that were lost may have taken no time at all.
    const std::int64_t steps = comparison.after.divisor, expected = comparison.before.divisor;
    if (doubts.after.trust() != Trust::Whole && steps < expected)
        time.after = time.after * steps / expected;
    return time;
}

// Steps are timed on the host, so lost work spoils their median only if whole steps went with it.
std::optional<TimePair> certainStepTime(const Comparison& comparison, const Doubts& doubts) {
    const bool afterHasFewer = comparison.after.divisor < comparison.before.divisor;
    const RunDoubts& shorter = afterHasFewer ? doubts.after : doubts.before;
    if (comparison.perStep && shorter.trust() != Trust::Whole) return std::nullopt;
    return comparison.stepTime;
}

}  // namespace

GateResult gateOn(const Comparison& comparison, double percent) {
    const Doubts doubts = doubtsAbout(comparison, percent);
    if (std::max(doubts.before.trust(), doubts.after.trust()) == Trust::None)
        return {.cannotJudge = doubts.text()};
    const std::pair<std::string, std::optional<TimePair>> measures[] = {
        {comparedTimeName(comparison), certainLaunchedTime(comparison, doubts, percent)},
        {"Step time", certainStepTime(comparison, doubts)}};
    for (const auto& [name, time] : measures) {
        if (!time || !grewBeyond(*time, percent)) continue;
        return {.regression = fmt::format("{} grew by {:.2f}%, from {} to {}; the limit is {}%.",
                                          name, *time->growth() * 100, formatTime(time->before),
                                          formatTime(time->after), percent)};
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
