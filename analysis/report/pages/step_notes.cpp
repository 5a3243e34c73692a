#include "analysis/report/pages/step_notes.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/profile/find_steps.h"
#include "analysis/profile/profile_warnings.h"

namespace roofwalk {
namespace {

constexpr double kWorthTelling = 0.1;  // of the step
constexpr std::size_t kMostStepsNamed = 5;

// "step 4", "steps 4 and 7"; empty for none.
template <typename Predicate>
std::string stepsWhere(const Breakdown& breakdown, Predicate holds) {
    std::set<std::int64_t> numbers;
    for (const StepTiming& step : breakdown.pace.steps) {
        if (holds(step)) numbers.insert(breakdown.profile->steps[step.row].number);
    }
    std::vector<std::string> texts;
    for (const std::int64_t number : numbers) texts.push_back(std::to_string(number));
    if (texts.empty()) return {};
    return (texts.size() == 1 ? "step " : "steps ") + listInWords(texts, kMostStepsNamed);
}

template <typename Predicate>
Verdict verdictOfSteps(const Breakdown& breakdown, Predicate counts) {
    TimeSplit split;
    for (const StepTiming& step : breakdown.pace.steps) {
        if (step.isJudged && counts(step)) split += step.split;
    }
    return verdictOf(split, breakdown.supports(Capability::Launches));
}

std::int64_t optimizerStepsIn(const Trace& trace) {
    std::int64_t most = 0;
    for (const auto& [name, count] : annotationCounts(trace)) {
        if (name.starts_with("Optimizer.step")) most = std::max(most, count);
    }
    return most;
}

std::string sourceNote(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    const Pace& pace = breakdown.pace;
    if (!pace.step() && profile.supports(Capability::Steps))
        return breakdown.query.window.range
                   ? "No whole step with GPU work lies in this range, so the range stands in for "
                     "one."
                   : "No GPU work could be tied to a step, so the whole run stands in for one.";
    if (!pace.step() && !profile.supports(Capability::Launches))
        return "Steps cannot be told apart without launch calls, so the whole run stands in for "
               "one.";
    if (!pace.step()) {
        return "No steps were found, so the whole run stands in for one. If it has several, say so "
               "with --step-count or --step-by.";
    }
    if (profile.stepSource == StepSource::Inferred) {
        return "The steps are inferred from launches that repeat. If those are layers, correct "
               "that with --step-count or --step-by.";
    }
    const std::int64_t updates = profile.steps.size() == 1 ? optimizerStepsIn(profile.trace) : 0;
    if (updates < 3) return {};
    return fmt::format(
        "This one step holds {0} optimiser steps. To time those, give --step-count {0}.", updates);
}

// The profiler writes events by buffer and not by time, so a cut can take work from every step.
std::string cutShortNote(const Breakdown& breakdown) {
    if (!warningOfKind(*breakdown.profile, "truncated")) return {};
    return "The file is cut short, so any step may lack GPU work, and seem to wait for the host.";
}

std::string leftOutNote(const Breakdown& breakdown) {
    constexpr std::pair<StepState, std::string_view> kReasons[] = {
        {StepState::First, "the first"},
        {StepState::Cold, "warm-up"},
        {StepState::CutOff, "less work, so perhaps cut off"}};
    const StepTime* typical = breakdown.pace.step();
    if (!typical) return {};
    const bool noneIsWarm = typical->warm == 0;
    std::vector<std::string> parts;
    for (const auto& reason : kReasons) {
        const std::string steps = stepsWhere(
            breakdown, [&](const StepTiming& step) { return step.state == reason.first; });
        if (!steps.empty()) parts.push_back(fmt::format("{} ({})", steps, reason.second));
    }
    if (parts.empty()) return {};
    return noneIsWarm ? fmt::format("No step is warm, so this rests on {}.", listInWords(parts))
                      : fmt::format("Left out: {}.", listInWords(parts));
}

std::string outsideStepsNote(const Breakdown& breakdown) {
    if (!breakdown.pace.step()) return {};
    Nanos inSteps{};
    for (const StepStats& step : breakdown.steps) inSteps += step.time;
    const Nanos launched = breakdown.activity.time - breakdown.activity.noLaunch;
    const double part = share(launched - inSteps, launched);
    if (part < kWorthTelling) return {};
    return fmt::format(
        "The verdict and findings leave out {} of the launched GPU time, which is in no step.",
        formatPercent(part));
}

std::string slowStepsNote(const Breakdown& breakdown) {
    const std::string steps =
        stepsWhere(breakdown, [](const StepTiming& step) { return step.isSlow; });
    if (steps.empty()) return {};
    Nanos longest{};
    for (const StepTiming& step : breakdown.pace.steps) {
        if (step.isSlow) longest = std::max(longest, step.window.duration());
    }
    const Verdict verdict =
        verdictOfSteps(breakdown, [](const StepTiming& step) { return !step.isSlow; });
    return fmt::format("Far above the median: {}, at {}{}.{}", steps,
                       steps.starts_with("steps") ? "up to " : "", formatTime(longest),
                       verdict == breakdown.pace.verdict
                           ? ""
                           : fmt::format(" The rest are {}.", verdictInSentence(verdict)));
}

// Long prefills can hide that decoding waits for the host.
std::string kindsNote(const Breakdown& breakdown) {
    const Pace& pace = breakdown.pace;
    std::vector<std::string> unlike;
    for (const StepTime& typical : pace.times) {
        if (!typical.kind || typical.warm == 0) continue;
        const Verdict verdict = verdictOfSteps(breakdown, [&](const StepTiming& step) {
            const std::optional<Batch>& batch = breakdown.profile->steps[step.row].batch;
            return batch && batch->kind == typical.kind;
        });
        if (verdict == pace.verdict) continue;
        unlike.push_back(fmt::format("the {} steps are {}", batchKindKey(*typical.kind),
                                     verdictInSentence(verdict)));
    }
    if (unlike.empty()) return {};
    return fmt::format("By themselves, {}. Choose some with --step to see their findings.",
                       listInWords(unlike));
}

std::string emptyStepsNote(const Breakdown& breakdown) {
    const Window& window = breakdown.query.window;
    const Pace& pace = breakdown.pace;
    if (!pace.step() || window.range || window.steps || window.device) return {};
    std::set<std::uint32_t> rows;
    for (const StepTiming& step : pace.steps) rows.insert(step.row);
    Tally empty;
    for (std::uint32_t row = 0; row < breakdown.profile->steps.size(); ++row) {
        if (!rows.contains(row))
            empty += {.calls = 1, .time = breakdown.profile->steps[row].range.duration()};
    }
    if (share(empty.time, pace.steady.whole) < kWorthTelling) return {};
    return fmt::format(
        "Step time and the verdict leave out {} with no GPU work, in which the host spends {}.",
        counted(empty.calls, "step"), formatTime(empty.time));
}

std::string setAsideNote(const Breakdown& breakdown) {
    const Pace& pace = breakdown.pace;
    const double part = share(pace.steady.idle.setAside(), pace.steady.whole);
    if (part < kWorthTelling) return {};
    return fmt::format("The verdict leaves out {}: {}, {} of the {}.",
                       setAsideName(pace.steady.idle),
                       formatTime(pace.steady.idle.setAside() / pace.steadySteps),
                       formatPercent(part), pace.step() ? "step" : "span");
}

std::string queuedNote(const Breakdown& breakdown) {
    const TimeSplit& steady = breakdown.pace.steady;
    const double part = share(steady.idle[IdleCause::Queued], steady.whole);
    if (part < kVerdictShare) return {};
    if (!breakdown.supports(Capability::Launches))
        return fmt::format(
            "The GPU idles for {} of the time, and without launch calls the trace cannot tell why.",
            formatPercent(part));
    return fmt::format(
        "For {} of the time the GPU idles though the host is not late: between short kernels, or "
        "for another stream, device or process.",
        formatPercent(part));
}

std::string onlyTransfersNote(const Breakdown& breakdown) {
    if (!breakdown.pace.steady.onlyTransfers()) return {};
    return "The GPU only copies to or from the host here, and runs no kernel, so there is no "
           "verdict.";
}

std::string profilingNote(const Breakdown& breakdown) {
    const Pace& pace = breakdown.pace;
    const bool blamesHost =
        pace.verdict == Verdict::HostBound || pace.verdict == Verdict::LaunchBound;
    if (!blamesHost || !couldBeProfilersDoing(pace.steady)) return {};
    return "Profiling can slow the host by enough to overturn this verdict. Time the step without "
           "the profiler: if that is close to its GPU time, the GPU is the limit.";
}

std::string devicesNote(const Breakdown& breakdown) {
    const auto devices = std::ranges::count_if(breakdown.activity.spans,
                                               [](const auto& span) { return span.has_value(); });
    if (devices < 2) return {};
    return breakdown.pace.step() ? fmt::format(
                                       "The work ran on {} devices. Each process's step is judged "
                                       "by its busiest; choose one with --device.",
                                       devices)
                                 : fmt::format(
                                       "The work ran on {} devices, whose times are summed. Choose "
                                       "one with --device.",
                                       devices);
}

}  // namespace

std::string stepBasisText(const StepTime& step) {
    const std::int64_t judged = step.warm > 0 ? step.warm : step.count;
    const std::string steps = counted(judged, step.warm > 0 ? "warm step" : "step");
    if (judged == 1) return steps;
    if (formatTime(step.low) == formatTime(step.high)) return "median of " + steps;
    return fmt::format("median of {}, {}{} to {}", steps,
                       judged > kMostForFullSpread ? "half of them " : "", formatTime(step.low),
                       formatTime(step.high));
}

std::string servingRateText(const StepTime& step) {
    if (!step.tokensPerSecond) return {};
    const std::string rate = formatNumber(*step.tokensPerSecond) + " tokens/s";
    // Each request gets one token in a decode step.
    return step.kind == BatchKind::Decode
               ? fmt::format("{}, {} per output token", rate, formatTime(step.time))
               : rate;
}

std::string stepStateText(const StepTiming& step) {
    if (step.isSlow) return "slow";
    constexpr std::string_view kTexts[] = {"warm", "first", "cold", "cut off"};
    return std::string(kTexts[indexOf(step.state)]) + (step.isJudged ? "" : ", so left out");
}

std::vector<std::string> stepNotes(const Breakdown& breakdown) {
    if (!breakdown.supports(Capability::Timestamps) || breakdown.activity.events == 0) return {};
    std::vector<std::string> notes;
    for (const auto noteOf :
         {cutShortNote, sourceNote, leftOutNote, emptyStepsNote, outsideStepsNote, slowStepsNote,
          kindsNote, setAsideNote, queuedNote, onlyTransfersNote, profilingNote, devicesNote}) {
        if (std::string note = noteOf(breakdown); !note.empty()) notes.push_back(std::move(note));
    }
    return notes;
}

}  // namespace roofwalk
