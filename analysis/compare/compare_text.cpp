#include "analysis/compare/compare_text.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/schedule/whatif/prediction_text.h"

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
    if (time.isNoise) {
        return fmt::format("is within noise, at {} before and {} after", formatTime(time.before),
                           formatTime(time.after));
    }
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
    const double growth = replacement.realGrowth();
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
    const StepChange* step = comparison.isPerStep() ? &comparison.steps.front() : nullptr;
    const TimePair& elapsed = step ? step->time : *comparison.span;
    const double growth = elapsed.realGrowth();
    const bool paidOff = (after > before ? -growth : growth) > kAboutTheSame;
    return fmt::format(
        "Graph mode {}: graphs replay {} of GPU time before and {} after, and the {} {}. Idle "
        "time {}.",
        paidOff ? "paid off" : "did not pay off", formatPercent(before), formatPercent(after),
        step ? "step time" : "span", movementText(elapsed),
        movementText(step ? step->idle : *comparison.idle));
}

std::string gpuNameOf(const ComparedRun& run) {
    return run.breakdown.gpu ? run.breakdown.gpu->name : run.breakdown.profile->gpu.name;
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
    if (comparison.time.before != main.work.before || comparison.time.after != main.work.after) {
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
    const std::optional<double> growth = time.growth();
    if (!growth) return {};
    if (time.isNoise && *growth != 0) return "noise";
    const std::string size = growthSize(*growth);
    if (*growth == 0 || *growth >= kGrowthToldAsFactor || size.starts_with('<')) return size;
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
    std::vector<std::string> notes = basisNotes(comparison);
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

std::string predictedAgainstMeasured(const Comparison& comparison) {
    if (!comparison.predicted) return {};
    const Estimate<Nanos>& predicted = *comparison.predicted;
    std::vector<std::string> rules;
    for (const FindingChange& finding : comparison.findings) {
        if (finding.predicted) rules.emplace_back(finding.rule->name);
    }
    const Nanos measured = comparison.stepTime()->after;
    const std::string_view standing = measured < predicted.low    ? "better than"
                                      : measured > predicted.high ? "worse than"
                                                                  : "within";
    return fmt::format(
        "With {} fixed, the {} was predicted to take {}. It takes {}, which is {} that range. "
        "Whatever else changed is in that figure too.",
        listInWords(rules), comparison.isPerStep() ? "step" : "run", estimateText(predicted),
        formatTime(measured), standing);
}

}  // namespace roofwalk
