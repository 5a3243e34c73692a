#include "analysis/breakdown/breakdown.h"

#include <map>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/caveats.h"
#include "analysis/breakdown/group_stats.h"
#include "analysis/hardware/gpu_figures.h"
#include "analysis/memory/memory_text.h"
#include "analysis/profile/host_run.h"
#include "analysis/query/filters.h"
#include "analysis/query/window.h"

namespace roofwalk {
namespace {

std::vector<Warning> warningsUnder(const Profile& profile, const Query& query) {
    std::vector<Warning> warnings = profile.warnings;
    warnOfUnusedRules(profile.unusedRules, warnings);
    if (!profile.supports(Capability::GpuWork)) return warnings;
    if (!query.gpu) {
        warnings.insert(warnings.end(), profile.gpu.warnings.begin(), profile.gpu.warnings.end());
    } else if (const auto contradiction = checkGpuChoice(profile.gpu, *query.gpu)) {
        warnings.push_back(*contradiction);
    }
    if (const std::optional<GpuSpec>& gpu = query.gpu ? query.gpu : profile.gpu.spec) {
        if (const auto slips = checkGpuFigures(*gpu)) warnings.push_back(*slips);
    }
    return warnings;
}

void addActivityAndPace(Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    if (!profile.supports(Capability::Timestamps)) {
        breakdown.activity = statedActivity(profile);
        breakdown.pace = statedPace(breakdown.activity);
        return;
    }
    const Table<DeviceId, DeviceUse> devices = deviceUseOf(profile);
    breakdown.activity = activityOf(profile, devices, breakdown.calls);
    breakdown.pace = paceOf(profile, devices, breakdown.query.window, breakdown.activity);
    if (!breakdown.query.window.warmOnly) return;
    std::erase_if(breakdown.calls,
                  [&](CallId call) { return !breakdown.pace.judges(profile.calls[call]); });
    breakdown.activity = activityOf(profile, devices, breakdown.calls);
}

void addSteps(Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    std::map<std::uint32_t, StepStats> byRow;
    for (const CallId id : breakdown.calls) {
        const Call& call = profile.calls[id];
        if (call.step == kNone<std::uint32_t>) continue;
        StepStats& step = byRow[call.step];
        step.time += call.time;
        step.byCategory[indexOf(profile.groups[profile.groupOf(id)].category)] += call.time;
    }
    // Merged ranks each have their own annotation of one step.
    std::map<std::int64_t, StepStats> byNumber;
    std::vector<Nanos> durations;
    for (const auto& [row, part] : byRow) {
        const Step& annotation = profile.steps[row];
        StepStats& step = byNumber[annotation.number];
        step.number = annotation.number;
        step.batch = annotation.batch;
        step.duration = std::max(step.duration, durations.emplace_back(annotation.hostTime));
        step.time += part.time;
        std::ranges::transform(step.byCategory, part.byCategory, step.byCategory.begin(),
                               std::plus());
    }
    for (const StepTiming& timing : breakdown.pace.steps) {
        const auto step = byNumber.find(profile.steps[timing.row].number);
        if (step == byNumber.end()) continue;
        std::optional<StepTiming>& longest = step->second.timing;
        if (!longest || timing.window.duration() > longest->window.duration()) longest = timing;
    }
    for (const auto& [number, step] : byNumber) breakdown.steps.push_back(step);
    std::ranges::sort(durations);
    if (!durations.empty()) breakdown.stepTime = durations[(durations.size() - 1) / 2];
}

void addRunRates(Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    if (breakdown.activity.span <= Nanos{}) return;
    std::map<Math, double> flops;
    bool allHaveRoofs = true;
    const auto add = [&](GroupId group, std::int64_t calls) {
        const Cost* cost = profile.groups[group].knownCost();
        if (cost && breakdown.gpu && !hasRoof(*cost, *breakdown.gpu)) allHaveRoofs = false;
        if (cost && cost->flops > 0) flops[cost->math] += *cost->flops * static_cast<double>(calls);
    };
    for (const CallId call : breakdown.calls) add(profile.groupOf(call), 1);
    for (const PathId path : profile.stated.paths.ids())
        add(profile.paths[path].group, profile.stated.paths[path].calls);
    for (const auto& [math, count] : flops) {
        const double rate = count / toSeconds(breakdown.activity.span);
        breakdown.flopRate = breakdown.flopRate.value_or(0) + rate;
        if (const auto peak = breakdown.gpu ? peakRate(*breakdown.gpu, math) : std::nullopt) {
            breakdown.peakShare = breakdown.peakShare.value_or(0) + rate / *peak;
        }
    }
    if (!allHaveRoofs) breakdown.peakShare.reset();
}

GroupStats& statsFor(Breakdown& breakdown, GroupId group) {
    std::uint32_t& row = breakdown.rowOfGroup[group];
    if (row == kNone<std::uint32_t>) {
        row = static_cast<std::uint32_t>(breakdown.groups.size());
        breakdown.groups.emplace_back().id = group;
    }
    return breakdown.groups[row];
}

Nanos weightOfCall(const Breakdown& breakdown, CallId id) {
    const Call& call = breakdown.profile->calls[id];
    return breakdown.weight({.time = call.time, .cpuTime = call.cpuTime});
}

void tallyCall(Breakdown& breakdown, CallId id) {
    const Profile& profile = *breakdown.profile;
    const Call& call = profile.calls[id];
    GroupStats& stats = statsFor(breakdown, profile.groupOf(id));
    stats.callIds.push_back(id);
    stats.callTimes.push_back(weightOfCall(breakdown, id));
    breakdown.paths[call.path] += {.calls = 1, .cpuTime = call.cpuTime};
    for (const EventId event : profile.eventsOf(id)) {
        breakdown.paths[profile.links[event].path] +=
            {.events = 1, .time = profile.trace.gpu.duration(event)};
    }
}

void tallyCalls(Breakdown& breakdown, const Table<CallId, bool>& matches) {
    for (const CallId id : breakdown.calls) {
        breakdown.wholeWeight += weightOfCall(breakdown, id);
        if (matches[id]) tallyCall(breakdown, id);
    }
}

void tallyStated(Breakdown& breakdown, const Table<GroupId, bool>& matches) {
    const Profile& profile = *breakdown.profile;
    for (const PathId path : profile.paths.ids()) {
        breakdown.wholeWeight += profile.stated.paths[path].time;
        if (!matches[profile.paths[path].group]) continue;
        statsFor(breakdown, profile.paths[path].group);
        breakdown.paths[path] = profile.stated.paths[path];
    }
}

// Sorted.
std::vector<CallId> callsLaunchedIn(const Profile& profile, const HostRun& run) {
    const LaunchedWork launched(profile, {&run, 1});
    std::vector<CallId> calls;
    for (const EventLinks& event : profile.links) {
        if (launched.holds(event)) calls.push_back(event.call);
    }
    if (!profile.supports(Capability::GpuWork)) {
        for (const CallId call : profile.calls.ids()) {
            if (launched.holds(profile.calls[call])) calls.push_back(call);
        }
    }
    std::ranges::sort(calls);
    calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
    return calls;
}

void sumGroups(Breakdown& breakdown, const Job& job) {
    const Profile& profile = *breakdown.profile;
    for (const PathId path : profile.paths.ids()) {
        const Tally& tally = breakdown.paths[path];
        if (tally.calls == 0 && tally.events == 0 && tally.time == Nanos{}) continue;
        GroupStats& stats = statsFor(breakdown, profile.paths[path].group);
        stats += tally;
        stats.paths.push_back(path);
    }
    const auto weightOfPath = [&](PathId path) { return breakdown.weight(breakdown.paths[path]); };
    for (GroupStats& stats : breakdown.groups) {
        job.checkStop();
        std::ranges::stable_sort(stats.paths, std::greater(), weightOfPath);
        if (!stats.callIds.empty()) stats.spread = spreadOf(stats);
        setRates(stats, breakdown.group(stats), breakdown.gpu);
    }
    std::ranges::sort(breakdown.groups, [&](const GroupStats& a, const GroupStats& b) {
        const Nanos first = breakdown.weight(a), second = breakdown.weight(b);
        return first != second ? first > second : breakdown.group(a).id < breakdown.group(b).id;
    });
    for (std::uint32_t row = 0; row < breakdown.groups.size(); ++row) {
        breakdown.rowOfGroup[breakdown.groups[row].id] = row;
    }
}

void sumCategories(Breakdown& breakdown) {
    std::map<std::pair<Category, Kind>, Tally> totals;
    for (const GroupStats& stats : breakdown.groups) {
        const OpGroup& group = breakdown.group(stats);
        totals[{group.category, group.kind}] += stats;
        breakdown.total += stats;
        if (group.knownCost()) breakdown.modelledTime += stats.time;
    }
    for (const auto& [key, tally] : totals)
        breakdown.categories.push_back({tally, key.first, key.second});
    std::ranges::stable_sort(breakdown.categories, std::greater(),
                             [&](const CategoryStats& stats) { return breakdown.weight(stats); });
}

void addMemoryUse(Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    if (profile.trace.pools.empty()) return;
    Table<PathId, bool> listed;
    if (!breakdown.query.filters.empty()) {
        for (const Tally& tally : breakdown.paths) listed.add(tally.calls + tally.events > 0);
    }
    breakdown.memory =
        memoryUseOf(profile, breakdown.query.window, breakdown.pace, std::move(listed));
    for (const PoolUse& use : breakdown.memory.pools) {
        if (const auto lost = lossWarning(profile, use.pool)) breakdown.warnings.push_back(*lost);
    }
}

}  // namespace

Breakdown breakDown(std::shared_ptr<const Profile> shared, const Query& query, const Job& job) {
    const Profile& profile = *shared;
    Breakdown breakdown{
        .profile = std::move(shared),
        .query = query,
        .gpu = query.gpu ? query.gpu : profile.gpu.spec,
        .capabilities = profile.capabilities,
        .warnings = warningsUnder(profile, query),
        .calls = callsIn(profile, query.window),
        .paths = Table<PathId, Tally>(profile.paths.size()),
        .rowOfGroup = Table<GroupId, std::uint32_t>(profile.groups.size(), kNone<std::uint32_t>),
    };
    if (query.gpu) breakdown.capabilities.set(Capability::Peaks, true);
    job.checkStop();
    addActivityAndPace(breakdown);
    job.checkStop();
    breakdown.stepModel =
        stepModelOf(breakdown.profile, query.window, breakdown.activity, breakdown.pace);
    addSteps(breakdown);
    addRunRates(breakdown);

    job.checkStop();
    profile.supports(Capability::Timestamps)
        ? tallyCalls(breakdown, matchingCalls(profile, query.filters))
        : tallyStated(breakdown, matchingGroups(profile, query.filters));
    sumGroups(breakdown, job);
    sumCategories(breakdown);
    addMemoryUse(breakdown);
    if (const auto missing = checkPeaksInUse(breakdown)) breakdown.warnings.push_back(*missing);
    return breakdown;
}

Breakdown narrowedTo(const Breakdown& breakdown, const HostRun& run) {
    const Profile& profile = *breakdown.profile;
    Breakdown narrowed{
        .profile = breakdown.profile,
        .query = breakdown.query,
        .gpu = breakdown.gpu,
        .capabilities = breakdown.capabilities,
        .wholeWeight = breakdown.wholeWeight,
        .paths = Table<PathId, Tally>(profile.paths.size()),
        .rowOfGroup = Table<GroupId, std::uint32_t>(profile.groups.size(), kNone<std::uint32_t>),
    };
    for (const CallId call : callsLaunchedIn(profile, run)) {
        const GroupStats* stats = breakdown.find(profile.groupOf(call));
        if (stats && std::ranges::binary_search(stats->callIds, call)) tallyCall(narrowed, call);
    }
    sumGroups(narrowed, {});
    sumCategories(narrowed);
    return narrowed;
}

Breakdown retallied(Breakdown breakdown, const Table<CallId, bool>& calls,
                    const Table<GroupId, bool>& groups) {
    breakdown.wholeWeight = breakdown.modelledTime = {};
    breakdown.total = {};
    breakdown.categories.clear();
    breakdown.groups.clear();
    std::ranges::fill(breakdown.paths, Tally{});
    std::ranges::fill(breakdown.rowOfGroup, kNone<std::uint32_t>);
    breakdown.supports(Capability::Timestamps) ? tallyCalls(breakdown, calls)
                                               : tallyStated(breakdown, groups);
    sumGroups(breakdown, {});
    sumCategories(breakdown);
    return breakdown;
}

Tally categoryTotal(const Breakdown& breakdown, Category category) {
    Tally total;
    for (const CategoryStats& stats : breakdown.categories) {
        if (stats.category == category) total += stats;
    }
    return total;
}

std::string scopeText(const Breakdown& breakdown) {
    const Window& window = breakdown.query.window;
    std::vector<std::string> parts;
    if (const auto& steps = window.steps) {
        parts.push_back(steps->first == steps->last
                            ? fmt::format("step {}", steps->first)
                            : fmt::format("steps {} to {}", steps->first, steps->last));
    }
    if (window.warmOnly) parts.emplace_back("warm steps");
    if (window.range) {
        parts.push_back(
            fmt::format("{} from {}", formatTime(window.range->duration()),
                        formatTime(window.range->start - breakdown.profile->trace.extent.start)));
    }
    if (window.device) parts.push_back(fmt::format("device {}", *window.device));
    if (parts.empty()) return fmt::format("whole {}", breakdown.profile->noun());
    return join(parts, ", ");
}

std::string runTitle(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    std::vector<std::string> parts{profile.name + (profile.trace.synthetic ? " (synthetic)" : "")};
    if (profile.supports(Capability::GpuWork)) {
        parts.push_back(breakdown.gpu              ? breakdown.gpu->name
                        : profile.gpu.name.empty() ? "unknown GPU"
                                                   : profile.gpu.name);
    }
    parts.push_back(scopeText(breakdown));
    return join(parts, " · ");
}

}  // namespace roofwalk
