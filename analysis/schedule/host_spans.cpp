#include "analysis/schedule/host_spans.h"

#include <algorithm>

#include "analysis/base/text.h"
#include "analysis/schedule/device_use.h"

namespace roofwalk {
namespace {

using HostActivity = Ranges HostSpans::*;

// Only frames that run when something is compiled or tuned, and not on every launch.
bool namesCompilation(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> kFrames[] = {
        {"_dynamo/convert_frame.py", "): _compile"},
        {"triton/compiler/compiler.py", "): compile"},
        {"triton/runtime/autotuner.py", "): _bench"},
        {"triton_heuristics.py", "): benchmark_all_configs"},
    };
    return name.ends_with("(dynamo_timed)") || name == "entire_frame_compile" ||
           std::ranges::any_of(kFrames, [&](const auto& frame) {
               return name.ends_with(frame.second) && contains(name, frame.first);
           });
}

// By a span's name; null for most.
Table<StringId, HostActivity> activitiesByName(const StringPool& strings) {
    Table<StringId, HostActivity> activities(strings.size());
    for (const StringId name : activities.ids()) {
        if (namesCompilation(strings[name])) activities[name] = &HostSpans::compiling;
        if (isLoaderFrame(strings[name])) activities[name] = &HostSpans::loadingData;
    }
    return activities;
}

void addNamedSpans(HostSpans& host, const Spans& spans,
                   const Table<StringId, HostActivity>& activities) {
    for (std::size_t row = 0; row < spans.size(); ++row) {
        if (const HostActivity activity = activities[spans.name[row]])
            (host.*activity).push_back(spans.range(row));
    }
}

}  // namespace

Ranges mergedRanges(std::vector<TimeRange> ranges) {
    std::ranges::sort(ranges, {}, &TimeRange::start);
    Ranges merged;
    for (const TimeRange range : ranges) {
        if (merged.empty() || range.start > merged.back().end) merged.push_back(range);
        merged.back().end = std::max(merged.back().end, range.end);
    }
    return merged;
}

Nanos timeIn(const Ranges& ranges, TimeRange window) {
    Nanos time{};
    for (const TimeRange range : stretchesIn(ranges, window)) time += overlap(range, window);
    return time;
}

Table<ThreadId, HostSpans> hostSpansOf(const Profile& profile) {
    const Table<StringId, HostActivity> activities = activitiesByName(profile.trace.strings);
    const bool anyIsNamed =
        std::ranges::any_of(activities, [](HostActivity activity) { return activity != nullptr; });
    Table<ThreadId, HostSpans> threads;
    for (const Thread& thread : profile.trace.threads) {
        HostSpans& host = threads.emplace_back();
        if (anyIsNamed) {
            addNamedSpans(host, thread.frames, activities);
            addNamedSpans(host, thread.annotations, activities);
            addNamedSpans(host, thread.ops, activities);
        }
        for (std::size_t row = 0; row < thread.runtime.size(); ++row) {
            const RuntimeRole role = profile.roles[thread.runtime.name[row]];
            if (role == RuntimeRole::Allocate) host.allocating.push_back(thread.runtime.range(row));
            if (role == RuntimeRole::LoadModule)
                host.loadingModules.push_back(thread.runtime.range(row));
        }
        for (Ranges* ranges :
             {&host.compiling, &host.loadingModules, &host.allocating, &host.loadingData})
            *ranges = mergedRanges(std::move(*ranges));
    }
    return threads;
}

}  // namespace roofwalk
