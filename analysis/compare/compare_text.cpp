#include "analysis/compare/compare_text.h"

#include <map>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

constexpr double kAboutTheSame = 0.02;
constexpr double kMostToldAsPercent = 1;   // a doubling
constexpr double kMostToldAsFactor = 999;  // beyond it, the time before was next to nothing
constexpr std::size_t kMostReplacementsTold = 5;

// Without a sign: "12%" or "19.1×".
std::string growthSize(double growth) {
    return growth <= kMostToldAsPercent ? formatPercent(std::abs(growth))
                                        : formatNumber(growth + 1) + "×";
}

std::optional<double> growthWorthTelling(const TimePair& time) {
    const std::optional<double> growth = time.growth();
    return growth && *growth <= kMostToldAsFactor ? growth : std::nullopt;
}

// "fell by 12%, from 45.6 ms to 40.1 ms"
std::string movementText(const TimePair& time) {
    if (time.difference() == Nanos{})
        return fmt::format("is unchanged at {}", formatTime(time.after));
    if (time.isNoise) {
        return fmt::format("is within noise, at {} before and {} after", formatTime(time.before),
                           formatTime(time.after));
    }
    const std::optional<double> growth = growthWorthTelling(time);
    return fmt::format(
        "{}{} from {} to {}", time.difference() < Nanos{} ? "fell" : "rose",
        growth ? (*growth <= kMostToldAsPercent ? " by " : " ") + growthSize(*growth) + "," : "",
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
    const double growth = replacement.realGrowth();
    const char* answer =
        growth < 0 ? "The fused kernel is worth it" : "The fused kernel is not worth it";
    if (std::abs(growth) < kAboutTheSame) answer = "The fused kernel changes little";
    return fmt::format("{}{}: {} replaced {}, and their time {}.", answer,
                       replacement.site.empty() ? "" : " in " + replacement.site,
                       shortNameList(replacement.added), shortNameList(replacement.removed),
                       movementText(replacement));
}

// "allreduce on 4 ranks (2 × 1.00 MB and 17.6 MB)", for the calls that `more` has beyond `fewer`.
std::string surplusCollectives(const Comparison& comparison, double CollectiveChange::*more,
                               double CollectiveChange::*fewer) {
    std::map<std::string, std::vector<std::string>> sizesByType;
    for (const CollectiveChange& change : comparison.collectives) {
        const double calls = change.*more - change.*fewer;
        if (calls <= 0) continue;
        const Collective& type = change.type;
        sizesByType[type.name + (type.groupSize ? " on " + counted(*type.groupSize, "rank") : "")]
            .push_back((calls == 1 ? "" : callCountText(calls) + " × ") +
                       (type.bytes ? formatBytes(*type.bytes) : "size unknown"));
    }
    std::vector<std::string> types;
    for (const auto& [type, sizes] : sizesByType)
        types.push_back(fmt::format("{} ({})", type, listInWords(sizes, 3)));
    return types.empty() ? "" : listInWords(types, 3);
}

std::string collectivesText(const Comparison& comparison) {
    if (comparison.collectives.empty())
        return "Both runs use the same collectives and message sizes.";
    constexpr auto kBefore = &CollectiveChange::beforeCalls, kAfter = &CollectiveChange::afterCalls;
    const std::string dropped = surplusCollectives(comparison, kBefore, kAfter);
    const std::string added = surplusCollectives(comparison, kAfter, kBefore);
    std::vector<std::string> changes;
    if (!dropped.empty()) changes.push_back("drops " + dropped);
    if (!added.empty()) changes.push_back("adds " + added);
    return fmt::format("The collectives differ: the run after {}.", join(changes, ", and "));
}

std::string graphText(const Comparison& comparison) {
    // The verdict is on all of a step, and a filter leaves only part of its GPU time.
    if (!comparison.span || !comparison.isOneProgram ||
        !comparison.after.breakdown.query.filters.empty())
        return {};
    const double before = share(comparison.replayed.before, comparison.time.before);
    const double after = share(comparison.replayed.after, comparison.time.after);
    constexpr double kDifferentUse = 0.1;  // of GPU time
    if (std::abs(after - before) < kDifferentUse) return {};
    const double growth = comparison.stepTime()->realGrowth();
    const bool isShorter = growth < -kAboutTheSame;
    const bool isLonger = growth > kAboutTheSame;
    const char* verdict = isShorter ? "Graph mode paid off" : "Graph mode did not pay off";
    if (after < before)
        verdict = isLonger ? "Using graphs less cost time" : "Using graphs less cost nothing";
    const char* length = isShorter ? "shorter" : "about as long";
    return fmt::format("{}: graphs replay {} of GPU time before and {} after, and the {} is {}.",
                       verdict, formatPercent(before), formatPercent(after),
                       comparison.isPerStep() ? "step" : "span", isLonger ? "longer" : length);
}

std::string unlaunchedText(const Comparison& comparison) {
    const Nanos byChance = comparison.time.difference() - comparison.launched.difference();
    if (share(std::chrono::abs(byChance), comparison.time.before) < 0.01) return {};
    return fmt::format("Without the work launched before recording began, it {}.",
                       movementText(comparison.launched));
}

// "step", "decode step"
std::string stepNounOf(const StepChange& step) {
    return step.kind ? fmt::format("{} step", batchKindKey(*step.kind)) : "step";
}

bool isEveryOpSame(const Comparison& comparison) {
    return std::ranges::all_of(comparison.ops,
                               [](const OpChange& op) { return op.change == Trend::Same; });
}

std::string perStepHeadline(const Comparison& comparison) {
    std::vector<std::string> sentences;
    bool isSame = isEveryOpSame(comparison), moved = false;
    for (const StepChange& step : comparison.steps) {
        sentences.push_back(fmt::format("{} {}. {} {}.", stepTimeName(step),
                                        movementText(step.time), stepWorkName(comparison, step),
                                        movementText(step.work)));
        for (const TimePair& time : {step.time, step.work}) {
            if (time.difference() == Nanos{}) continue;
            isSame = false;
            moved = moved || !time.isNoise;
        }
    }
    if (!moved)
        sentences.insert(sentences.begin(), isSame ? "No change." : "No change beyond noise.");
    return join(sentences, " ");
}

std::string wholeRunHeadline(const Comparison& comparison) {
    std::string headline =
        fmt::format("{} {}.", comparedTimeName(comparison), movementText(comparison.time));
    if (const std::string more = unlaunchedText(comparison); !more.empty()) headline += " " + more;
    // The time that passes is what a change is for, so it comes first.
    if (comparison.span && std::abs(comparison.span->realGrowth()) >= kAboutTheSame)
        return fmt::format("The span {}. {}", movementText(*comparison.span), headline);
    if (isEveryOpSame(comparison)) return "No change. " + headline;
    const auto isQuiet = [](const OpChange& op) { return op.change == Trend::Same || op.isNoise; };
    return std::ranges::all_of(comparison.ops, isQuiet) ? "No change beyond noise. " + headline
                                                        : headline;
}

std::vector<ComparedTotal> perStepTotals(const Comparison& comparison) {
    const StepChange& main = comparison.steps.front();
    std::vector<ComparedTotal> totals;
    for (const StepChange& step : comparison.steps) {
        totals.push_back({stepTimeName(step), step.time, "The median of the compared steps."});
        totals.push_back({stepWorkName(comparison, step), step.work,
                          "The median of the work that a step launches."});
    }
    if (comparison.idle) {
        totals.push_back({"Idle per " + stepNounOf(main), main.idle,
                          "The median of the time in a step in which the GPU ran nothing."});
    }
    const auto isApart = [](Nanos mean, Nanos median) {
        return std::chrono::abs(mean - median) * 100 > median;
    };
    if (isApart(comparison.time.before, main.work.before) ||
        isApart(comparison.time.after, main.work.after)) {
        totals.push_back({"Mean " + stepWorkName(comparison, main), comparison.time,
                          "Every list below adds up to this difference."});
    }
    return totals;
}

}  // namespace

std::string stepTimeName(const StepChange& step) {
    return capitalised(stepNounOf(step)) + " time";
}

std::string stepWorkName(const Comparison& comparison, const StepChange& step) {
    return fmt::format("{} per {}", comparedTimeName(comparison), stepNounOf(step));
}

std::string differenceText(Nanos difference) {
    if (difference == Nanos{}) return formatTime(difference);
    return (difference < Nanos{} ? "−" : "+") + formatTime(std::chrono::abs(difference));
}

std::string growthText(const TimePair& time) {
    const std::optional<double> growth = growthWorthTelling(time);
    if (!growth) return {};
    if (time.isNoise && *growth != 0) return "noise";
    const std::string size = growthSize(*growth);
    if (*growth == 0 || *growth > kMostToldAsPercent || size.starts_with('<')) return size;
    return (*growth < 0 ? "−" : "+") + size;
}

std::string changeText(const OpChange& op) {
    const bool moved = op.change == Trend::Faster || op.change == Trend::Slower;
    return moved ? growthText(op) : std::string(changeKey(op.change));
}

std::string callsText(const OpChange& op) {
    const std::string before = callCountText(op.beforeSide.calls);
    const std::string after = callCountText(op.afterSide.calls);
    return before == after ? after : before + " → " + after;
}

std::vector<ComparedTotal> comparedTotals(const Comparison& comparison) {
    if (comparison.isPerStep()) return perStepTotals(comparison);
    std::vector<ComparedTotal> totals{{comparedTimeName(comparison), comparison.time,
                                       "Every list below adds up to this difference."}};
    if (comparison.span && comparison.idle) {
        totals.push_back(
            {"Idle", *comparison.idle, "The part of the span in which the GPU ran nothing."});
        totals.push_back({"Span", *comparison.span, "From the first GPU event to the last."});
    }
    return totals;
}

std::string compareHeadline(const Comparison& comparison) {
    return comparison.isPerStep() ? perStepHeadline(comparison) : wholeRunHeadline(comparison);
}

std::vector<std::string> compareAnswers(const Comparison& comparison) {
    std::vector<std::string> answers;
    const bool canJudge =
        otherDifferences(comparison).empty() && comparison.basis != Basis::UnlikeKinds;
    for (const Replacement& replacement : comparison.replacements) {
        const bool matters =
            share(std::max(replacement.before, replacement.after), comparison.time.before) >= 0.005;
        if (canJudge && matters && answers.size() < kMostReplacementsTold)
            answers.push_back(replacementText(replacement));
    }
    if (canJudge) answers.push_back(graphText(comparison));
    if (comparison.hasCollectives) answers.push_back(collectivesText(comparison));
    std::erase(answers, "");
    return answers;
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

bool promisesGain(const Comparison& comparison, const std::optional<Estimate<Nanos>>& predicted) {
    return predicted && share(predicted->low, comparison.stepTime()->before) < 1 - kAboutTheSame;
}

std::string predictedAgainstMeasured(const Comparison& comparison) {
    if (!promisesGain(comparison, comparison.predicted) || !otherDifferences(comparison).empty())
        return {};
    const Estimate<Nanos>& predicted = *comparison.predicted;
    std::vector<std::string> subjects;
    for (const FindingChange& finding : comparison.findings) {
        if (finding.predicted) subjects.push_back("“" + finding.subject + "”");
    }
    const Nanos measured = comparison.stepTime()->after;
    const std::string_view standing = measured < predicted.low    ? "better than"
                                      : measured > predicted.high ? "worse than"
                                                                  : "within";
    return fmt::format(
        "With {} fixed, the {} was predicted to take {}. It takes {}, which is {} that range. "
        "Whatever else changed is in that figure too.",
        listInWords(subjects), comparison.isPerStep() ? "step" : "run", estimateText(predicted),
        formatTime(measured), standing);
}

}  // namespace roofwalk
