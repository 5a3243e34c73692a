#include "analysis/compare/compare_text.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

constexpr double kAboutTheSame = 0.02;
constexpr double kGrowthToldAsFactor = 9;
constexpr std::size_t kMostReplacementsTold = 5;

// Without a sign: "12%", or "19.1×" for a growth that few could read as a percentage.
std::string growthSize(double growth) {
    return growth < kGrowthToldAsFactor ? formatPercent(std::abs(growth))
                                        : formatNumber(growth + 1) + "×";
}

// "fell by 12%, from 45.6 ms to 40.1 ms"
std::string movementText(const TimePair& time) {
    if (time.difference() == Nanos{})
        return fmt::format("is unchanged at {}", formatTime(time.after));
    const std::optional<double> growth = time.growth();
    return fmt::format(
        "{}{} from {} to {}", time.difference() < Nanos{} ? "fell" : "rose",
        growth ? (*growth < kGrowthToldAsFactor ? " by " : " ") + growthSize(*growth) + "," : "",
        formatTime(time.before), formatTime(time.after));
}

std::string callCountText(double calls) {
    return calls == std::round(calls) ? formatCount(std::llround(calls)) : formatNumber(calls);
}

std::string shortNameList(std::vector<std::string> names) {
    for (std::string& name : names) name = elide(name, 60);
    return listInWords(names, 3);
}

std::string replacementText(const Replacement& replacement) {
    const double growth = replacement.growth().value_or(0);
    const char* answer =
        growth < 0 ? "The fused kernel is worth it" : "The fused kernel is not worth it";
    if (std::abs(growth) < kAboutTheSame) answer = "The fused kernel changes little";
    return fmt::format("{}{}: {} replaced {}, and their time {}.", answer,
                       replacement.site.empty() ? "" : " in " + replacement.site,
                       shortNameList(replacement.added), shortNameList(replacement.removed),
                       movementText(replacement));
}

std::string collectivesText(const Comparison& comparison) {
    if (comparison.collectives.empty())
        return "Both runs use the same collectives and message sizes.";
    std::vector<std::string> changes;
    for (const CollectiveChange& change : comparison.collectives) {
        changes.push_back(fmt::format("{} → {} of ({})", callCountText(change.beforeCalls),
                                      callCountText(change.afterCalls), change.collective));
    }
    return fmt::format("The runs' collectives differ: {}.", listInWords(changes, 4));
}

std::string graphText(const Comparison& comparison) {
    const double before = share(comparison.replayed.before, comparison.time.before);
    const double after = share(comparison.replayed.after, comparison.time.after);
    constexpr double kDifferentUse = 0.1;  // of GPU time
    if (std::abs(after - before) < kDifferentUse || !comparison.span) return {};
    const double growth = comparison.span->growth().value_or(0);
    const bool paidOff = (after > before ? -growth : growth) > kAboutTheSame;
    return fmt::format(
        "Graph mode {}: graphs replay {} of GPU time before and {} after, and the span {}. Idle "
        "time {}.",
        paidOff ? "paid off" : "did not pay off", formatPercent(before), formatPercent(after),
        movementText(*comparison.span), movementText(*comparison.idle));
}

std::string gpuNameOf(const ComparedRun& run) {
    return run.breakdown.gpu ? run.breakdown.gpu->name : run.breakdown.profile->gpu.name;
}

std::string stepsText(const Comparison& comparison) {
    const std::size_t before = comparison.before.breakdown.steps.size();
    const std::size_t after = comparison.after.breakdown.steps.size();
    if (comparison.perStep) {
        return fmt::format(
            "The runs have {} and {} steps, so every figure is per step, and work launched "
            "outside the steps is left out.",
            before, after);
    }
    if (before == after) return {};
    return "Only one run marks its steps, so whole runs are compared; check that they do the same "
           "amount of work.";
}

std::string unlaunchedText(const Comparison& comparison) {
    const Nanos byChance = comparison.time.difference() - comparison.launched.difference();
    if (share(std::chrono::abs(byChance), comparison.time.before) < 0.01) return {};
    return fmt::format("Without the work launched before recording began, it {}.",
                       movementText(comparison.launched));
}

}  // namespace

std::string differenceText(Nanos difference) {
    if (difference == Nanos{}) return formatTime(difference);
    return (difference < Nanos{} ? "−" : "+") + formatTime(std::chrono::abs(difference));
}

std::string growthText(const TimePair& time) {
    const std::optional<double> growth = time.growth();
    if (!growth) return {};
    const std::string size = growthSize(*growth);
    if (*growth == 0 || *growth >= kGrowthToldAsFactor || size.starts_with('<')) return size;
    return (*growth < 0 ? "−" : "+") + size;
}

std::string changeText(const OpChange& op) {
    const bool moved = op.change == Change::Faster || op.change == Change::Slower;
    return moved ? growthText(op) : std::string(changeKey(op.change));
}

std::string callsText(const OpChange& op) {
    const std::string before = callCountText(op.beforeSide.calls);
    const std::string after = callCountText(op.afterSide.calls);
    return before == after ? after : before + " → " + after;
}

std::vector<ComparedTotal> comparedTotals(const Comparison& comparison) {
    std::vector<ComparedTotal> totals;
    const auto add = [&](std::string name, const std::optional<TimePair>& time, bool isPerStep,
                         const char* meaning) {
        if (time) totals.push_back({std::move(name), *time, isPerStep, meaning});
    };
    add(comparedTimeName(comparison), comparison.time, comparison.perStep,
        "Every list below adds up to this difference.");
    add("Idle", comparison.idle, comparison.perStep,
        "The part of the span in which the GPU ran nothing.");
    add("Span", comparison.span, comparison.perStep, "From the first GPU event to the last.");
    add("Host step time", comparison.stepTime, false,
        "The median, from the profiler's step annotations. A step that does not wait for the GPU "
        "is only the time to launch it.");
    return totals;
}

std::string compareHeadline(const Comparison& comparison) {
    const auto isSame = [](const OpChange& op) { return op.change == Change::Same; };
    const auto isNoise = [&](const OpChange& op) {
        return isSame(op) || op.change == Change::Noise;
    };
    const std::optional<TimePair>& elapsed =
        comparison.span ? comparison.span : comparison.stepTime;
    const bool elapsedMoved = elapsed && std::abs(elapsed->growth().value_or(0)) >= kAboutTheSame;

    std::string headline;
    if (!elapsedMoved && std::ranges::all_of(comparison.ops, isNoise)) {
        headline = std::ranges::all_of(comparison.ops, isSame) ? "No change. "
                                                               : "No change beyond noise. ";
    }
    headline += fmt::format("{}{} {}.", comparedTimeName(comparison),
                            comparison.perStep ? " per step" : "", movementText(comparison.time));
    if (const std::string more = unlaunchedText(comparison); !more.empty()) headline += " " + more;
    if (!elapsedMoved) return headline;
    // The time that passes is what a change is for, so it comes first.
    return fmt::format("The {} {}. {}", comparison.span ? "span" : "step time",
                       movementText(*elapsed), headline);
}

std::vector<std::string> compareAnswers(const Comparison& comparison) {
    std::vector<std::string> answers;
    for (const Replacement& replacement : comparison.replacements) {
        const bool matters =
            share(std::max(replacement.before, replacement.after), comparison.time.before) >= 0.005;
        if (matters && answers.size() < kMostReplacementsTold)
            answers.push_back(replacementText(replacement));
    }
    answers.push_back(graphText(comparison));
    if (comparison.hasCollectives) answers.push_back(collectivesText(comparison));
    std::erase(answers, "");
    return answers;
}

std::vector<std::string> compareBasis(const Comparison& comparison) {
    std::vector<std::string> notes{stepsText(comparison)};
    const std::string before = gpuNameOf(comparison.before);
    const std::string after = gpuNameOf(comparison.after);
    if (before != after && !before.empty() && !after.empty()) {
        notes.push_back(fmt::format("The GPUs differ: {} before, {} after.", before, after));
    }
    if (comparison.pairedShare < 1) {
        notes.push_back(
            fmt::format("{} of the time that has ops is paired; the rest appeared or vanished.",
                        formatPercent(comparison.pairedShare)));
    }
    if (!comparison.rulesNotCompared.empty()) {
        notes.push_back(
            fmt::format("Not compared, as the runs give these rules different things to go on: {}.",
                        listInWords(comparison.rulesNotCompared)));
    }
    std::erase(notes, "");
    return notes;
}

std::vector<Warning> compareWarnings(const Breakdown& before, const Breakdown& after) {
    std::vector<Warning> warnings;
    for (const auto& [side, run] : {std::pair("Before", &before), std::pair("After", &after)}) {
        for (Warning warning : run->warnings) {
            if (warning.kind == kUnusedRuleKind) continue;
            warning.message = fmt::format("{} ({}): {}", side, run->profile->name, warning.message);
            warnings.push_back(std::move(warning));
        }
    }
    std::vector<UnusedRule> unused = after.profile->unusedRules;
    keepUnusedInBoth(unused, before.profile->unusedRules);
    warnOfUnusedRules(unused, warnings);
    return warnings;
}

std::vector<Warning> compareWarnings(const Comparison& comparison) {
    return compareWarnings(comparison.before.breakdown, comparison.after.breakdown);
}

}  // namespace roofwalk
