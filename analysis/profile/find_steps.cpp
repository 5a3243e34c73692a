#include "analysis/profile/find_steps.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/glob.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/profile/infer_steps.h"
#include "analysis/profile/serving_marks.h"
#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

using StepsByProcess = std::map<StringId, std::vector<Step>>;

struct StepMark {
    StringId name{};
    TimeRange range;
};

// The annotations whose name `fits`, by process and then by start.
template <typename Predicate>
std::map<StringId, std::vector<StepMark>> marksWhere(const Trace& trace, Predicate fits) {
    std::map<StringId, std::vector<StepMark>> marks;
    Memo<1, bool> fitting;
    for (const Thread& thread : trace.threads) {
        for (std::size_t row = 0; row < thread.annotations.size(); ++row) {
            const StringId name = thread.annotations.name[row];
            if (fitting.get([&] { return static_cast<bool>(fits(trace.strings[name])); }, name))
                marks[thread.process].push_back({name, thread.annotations.range(row)});
        }
    }
    for (auto& [process, ofProcess] : marks)
        std::ranges::stable_sort(ofProcess, {},
                                 [](const StepMark& mark) { return mark.range.start; });
    return marks;
}

StepsByProcess profilerSteps(const Trace& trace) {
    StepsByProcess steps;
    for (const auto& [process, marks] : marksWhere(trace, stepNumber)) {
        for (const StepMark& mark : marks)
            steps[process].push_back(
                {.number = *stepNumber(trace.strings[mark.name]), .range = mark.range});
    }
    return steps;
}

Nanos lastLaunchEnd(const Profile& profile, StringId process) {
    Nanos last = Nanos::min();
    for (const Thread& thread : profile.trace.threads) {
        if (thread.process != process) continue;
        std::size_t row = thread.runtime.size();
        while (row > 0 && !startsGpuWork(profile.roles[thread.runtime.name[row - 1]])) --row;
        if (row > 0) last = std::max(last, thread.runtime.end[row - 1] + Nanos{1});
    }
    return last;
}

// Each owns the launches up to the next. A mark inside another starts no step, but may say more.
template <typename Predicate>
StepsByProcess stepsFromMarks(const Profile& profile, Predicate fits) {
    StepsByProcess all;
    for (const auto& [process, marks] : marksWhere(profile.trace, fits)) {
        std::vector<Step>& steps = all[process];
        int detail = -1;
        for (const StepMark& mark : marks) {
            if (steps.empty() || mark.range.start >= steps.back().range.end) {
                if (!steps.empty()) steps.back().range.end = mark.range.start;
                steps.push_back({.range = mark.range});
                detail = -1;
            }
            const std::optional<ServingMark> serving = parseServingMark(profile.text(mark.name));
            if (!serving || serving->detail <= detail) continue;
            detail = serving->detail;
            steps.back().batch = serving->batch;
            steps.back().hostTime = mark.range.duration();
        }
        steps.back().range.end = std::max(steps.back().range.end, lastLaunchEnd(profile, process));
    }
    return all;
}

[[noreturn]] void refuseWithoutLaunches(std::string_view option) {
    throw UsageError(fmt::format("The trace has no launches for {} to split.", option));
}

[[noreturn]] void refusePattern(const Trace& trace, const std::string& pattern) {
    constexpr std::size_t kMostListed = 8;
    std::vector<std::string> names;
    for (const auto& [name, count] : annotationCounts(trace))
        names.push_back(fmt::format("'{}' ({}×)", elide(name, 60), count));
    throw UsageError(fmt::format(
        "No annotation matches '{}'. {}", pattern,
        names.empty()
            ? "The trace has none; give the number of steps with --step-count instead."
            : fmt::format(
                  "A pattern must match the whole name, and * is any text. The trace has {}.",
                  listInWords(names, kMostListed))));
}

StepsByProcess annotatedSteps(const Profile& profile, const std::string& pattern) {
    const std::string lower = toLower(pattern);
    StepsByProcess steps = stepsFromMarks(
        profile, [&](std::string_view name) { return matchesGlob(lower, toLower(name)); });
    if (steps.empty() && launchSequences(profile).empty()) refuseWithoutLaunches("--step-by");
    if (steps.empty()) refusePattern(profile.trace, pattern);
    return steps;
}

StepsByProcess givenSteps(const Profile& profile, std::int64_t count) {
    if (count < 1) throw UsageError("--step-count takes a number of 1 or more.");
    StepsByProcess steps;
    for (const auto& [process, beats] : launchSequences(profile))
        steps[process] = splitIntoSteps(beats, count);
    if (steps.empty()) refuseWithoutLaunches("--step-count");
    return steps;
}

// Steps that differ, as when some of them log, still end with their optimiser's.
std::vector<Step> optimizerSteps(std::span<const Beat> beats, std::span<const StepMark> marks) {
    constexpr std::size_t kLeastMarks = 3;
    const auto isOfAnother = [&](const StepMark& mark) { return mark.name != marks.front().name; };
    if (marks.size() < kLeastMarks || std::ranges::any_of(marks, isOfAnother)) return {};
    std::vector<Step> steps;
    Nanos start = beats.front().range.start;
    for (const StepMark& mark : marks) {
        if (mark.range.end > start)
            steps.push_back({.range = {std::exchange(start, mark.range.end), mark.range.end}});
    }
    return steps;
}

// Only if every process has as many, as ranks do.
StepsByProcess inferredSteps(const Profile& profile) {
    auto marks = marksWhere(
        profile.trace, [](std::string_view name) { return name.starts_with("Optimizer.step"); });
    StepsByProcess all;
    for (const auto& [process, beats] : launchSequences(profile)) {
        std::vector<Step> steps = inferSteps(beats);
        if (steps.empty()) steps = optimizerSteps(beats, marks[process]);
        if (steps.empty() || (!all.empty() && steps.size() != all.begin()->second.size()))
            return {};
        all[process] = std::move(steps);
    }
    return all;
}

// A profiler that is stepped once for each forward pass has the engine's mark inside its own.
void addBatches(StepsByProcess& steps, const StepsByProcess& serving) {
    for (const auto& [process, passes] : serving) {
        if (!steps.contains(process)) continue;
        const auto firstFrom = [&all = passes](Nanos time) {
            return std::ranges::lower_bound(all, time, {},
                                            [](const Step& pass) { return pass.range.start; });
        };
        for (Step& step : steps[process]) {
            const auto first = firstFrom(step.range.start);
            if (firstFrom(step.range.end) - first == 1) step.batch = first->batch;
        }
    }
}

std::pair<StepSource, StepsByProcess> chooseSteps(const Profile& profile,
                                                  const StepChoice& choice) {
    if (choice.count && !choice.annotation.empty())
        throw UsageError("Choose --step-count or --step-by, not both.");
    if (choice.count) return {StepSource::Given, givenSteps(profile, *choice.count)};
    if (!choice.annotation.empty())
        return {StepSource::Annotation, annotatedSteps(profile, choice.annotation)};
    const StepsByProcess serving = stepsFromMarks(profile, parseServingMark);
    if (StepsByProcess marked = profilerSteps(profile.trace); !marked.empty()) {
        addBatches(marked, serving);
        return {StepSource::Profiler, marked};
    }
    if (!serving.empty()) return {StepSource::Serving, serving};
    const StepsByProcess inferred = inferredSteps(profile);
    return {inferred.empty() ? StepSource::None : StepSource::Inferred, inferred};
}

// Where marks overlap, a launch is in the one that started last.
void putCallsInSteps(Profile& profile) {
    std::map<StringId, std::vector<std::uint32_t>> rowsOfProcess;
    for (std::uint32_t row = 0; row < profile.steps.size(); ++row)
        rowsOfProcess[profile.steps[row].process].push_back(row);
    const auto startOf = [&](std::uint32_t row) { return profile.steps[row].range.start; };
    for (const CallId id : profile.calls.ids()) {
        Call& call = profile.calls[id];
        if (call.thread == kNone<ThreadId>) continue;
        const std::vector<std::uint32_t>& rows =
            rowsOfProcess[profile.trace.threads[call.thread].process];
        const Nanos time = launchRangeOf(profile, id).start;
        const auto later = std::ranges::upper_bound(rows, time, {}, startOf);
        if (later != rows.begin() && profile.steps[*(later - 1)].range.contains(time))
            call.step = *(later - 1);
    }
}

}  // namespace

std::string_view stepSourceKey(StepSource source) {
    constexpr std::string_view kKeys[] = {"none",     "given",   "annotation",
                                          "profiler", "serving", "inferred"};
    return kKeys[indexOf(source)];
}

std::string_view batchKindKey(BatchKind kind) {
    constexpr std::string_view kKeys[] = {"prefill", "decode", "mixed"};
    return kKeys[indexOf(kind)];
}

void findSteps(Profile& profile, const StepChoice& choice) {
    auto [source, byProcess] = chooseSteps(profile, choice);
    profile.stepSource = source;
    for (auto& [process, steps] : byProcess) {
        std::int64_t number = 0;
        for (Step& step : steps) {
            step.process = process;
            if (source != StepSource::Profiler) step.number = ++number;
            if (source != StepSource::Serving) step.hostTime = step.range.duration();
            profile.steps.push_back(step);
        }
    }
    std::ranges::stable_sort(profile.steps, {}, [](const Step& step) { return step.range.start; });
    putCallsInSteps(profile);
}

std::vector<std::pair<std::string, std::int64_t>> annotationCounts(const Trace& trace) {
    std::map<StringId, std::int64_t> byName;
    for (const Thread& thread : trace.threads) {
        for (const StringId name : thread.annotations.name) ++byName[name];
    }
    // "step 3" and "step 4" are listed as the one pattern "step *".
    std::map<std::string, std::int64_t> byPattern;
    for (const auto& [id, count] : byName) {
        const std::string_view name = trace.strings[id];
        const std::size_t stem = name.find_last_not_of("0123456789") + 1;
        byPattern[std::string(name.substr(0, stem)) + (stem < name.size() ? "*" : "")] += count;
    }
    std::vector<std::pair<std::string, std::int64_t>> counts(byPattern.begin(), byPattern.end());
    std::ranges::stable_sort(counts, std::greater(),
                             [](const auto& entry) { return entry.second; });
    return counts;
}

}  // namespace roofwalk
