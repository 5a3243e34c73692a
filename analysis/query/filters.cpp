#include "analysis/query/filters.h"

#include <map>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/glob.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/profile/find_steps.h"
#include "analysis/profile/host_run.h"
#include "analysis/profile/stack_walker.h"
#include "analysis/query/matching_paths.h"

namespace roofwalk {
namespace {

// Steps are on no stack, so their annotations are matched run by run.
std::vector<HostRun> stepRunsFitting(const Profile& profile, std::string_view pattern) {
    std::vector<HostRun> runs;
    for (const ThreadId thread : profile.trace.threads.ids()) {
        for (std::uint32_t row = 0; row < profile.trace.threads[thread].annotations.size(); ++row) {
            const HostSpan span{thread, SpanKind::Annotation, row};
            const std::string_view name = nameOfSpan(profile.trace, span);
            if (stepNumber(name) && matchesGlob(pattern, name))
                runs.push_back(runOfSpan(profile, span));
        }
    }
    return runs;
}

std::vector<HostRun> runsOfFilter(const Profile& profile, const Filter& filter) {
    if (filter.kind == FilterKind::Inside) return stepRunsFitting(profile, filter.text);
    std::vector<HostRun> runs;
    if (filter.kind == FilterKind::Step) {
        for (const Step& step : profile.steps) {
            if (step.number == parseInteger(filter.text)) runs.push_back(runOfStep(profile, step));
        }
    } else if (filter.kind == FilterKind::Run) {
        const std::vector<HostSpan> named = runsNamed(profile.trace, filter.text);
        if (filter.run < named.size()) runs.push_back(runOfSpan(profile, named[filter.run]));
    }
    return runs;
}

// The work that a filter names, whether to keep it or to leave it out.
class NamedWork {
public:
    NamedWork(const Profile& profile, const Filter& filter)
        : m_paths(pathsNamedBy(profile, filter)),
          m_launched(profile, runsOfFilter(profile, filter)) {}

    template <typename EventOrCall>
    bool holds(const EventOrCall& work) const {
        return m_paths[work.path] || m_launched.holds(work);
    }

private:
    Table<PathId, bool> m_paths;
    LaunchedWork m_launched;
};

bool hasPlaceFitting(const Profile& profile, std::string_view pattern) {
    const auto fits = [&](StringId name) { return matchesGlob(pattern, profile.text(name)); };
    const auto moduleFits = [&](StringId name) {
        return isModuleFitting(pattern, profile.text(name));
    };
    for (const StackId id : profile.stacks.ids()) {
        if (moduleFits(profile.stacks[id].name)) return true;
    }
    return std::ranges::any_of(profile.trace.threads, [&](const Thread& thread) {
        return std::ranges::any_of(thread.annotations.name, fits) ||
               std::ranges::any_of(thread.frames.name, moduleFits);
    });
}

// "the annotations 'step' and 'loss*', and the modules 'Block' and 'Linear'"
std::string placesText(const Profile& profile) {
    constexpr std::size_t kMostPlaces = 8;
    const auto quoted = [](std::string_view name) { return fmt::format("'{}'", elide(name, 60)); };
    std::vector<std::string> annotations;
    for (const auto& [name, count] : annotationCounts(profile.trace))
        annotations.push_back(quoted(name));
    std::vector<std::string> modules;  // outermost first, by an instance of each class
    std::map<std::string_view, StackId> seen;
    for (const StackId id : profile.stacks.ids()) {
        const std::string_view name = profile.text(profile.stacks[id].name);
        if (isModuleFrame(name) && seen.try_emplace(moduleClass(name), id).second)
            modules.push_back(quoted(moduleInstance(name)));
    }
    return fmt::format("The {} has {}, and {}.", profile.noun(),
                       annotations.empty()
                           ? "no annotations"
                           : "the annotations " + listInWords(annotations, kMostPlaces),
                       modules.empty() ? "no modules, which need Python stacks"
                                       : "modules such as " + listInWords(modules, kMostPlaces));
}

}  // namespace

Table<CallId, bool> matchingCalls(const Profile& profile, std::span<const Filter> filters) {
    Table<CallId, bool> passing(profile.calls.size(), true);
    for (const Filter& filter : filters) {
        const NamedWork named(profile, filter);
        const auto holdsEvent = [&](EventId event) { return named.holds(profile.links[event]); };
        for (const CallId id : profile.calls.ids()) {
            const Call& call = profile.calls[id];
            const bool matches = call.eventCount == 0
                                     ? named.holds(call)
                                     : std::ranges::any_of(profile.eventsOf(id), holdsEvent);
            if (matches == filter.excludes) passing[id] = false;
        }
    }
    return passing;
}

Table<GroupId, bool> matchingGroups(const Profile& profile, std::span<const Filter> filters) {
    Table<GroupId, bool> passing(profile.groups.size(), true);
    for (const Filter& filter : filters) {
        const Table<PathId, bool> named = pathsNamedBy(profile, filter);
        Table<GroupId, bool> matches(profile.groups.size());
        for (const PathId path : named.ids()) {
            if (named[path]) matches[profile.paths[path].group] = true;
        }
        for (const GroupId group : passing.ids()) {
            if (matches[group] == filter.excludes) passing[group] = false;
        }
    }
    return passing;
}

std::vector<EventId> matchingEvents(const Profile& profile, std::span<const Filter> filters) {
    std::vector<EventId> events;
    for (const EventId event : profile.links.ids()) events.push_back(event);
    for (const Filter& filter : filters) {
        const NamedWork named(profile, filter);
        std::erase_if(events, [&](EventId event) {
            return named.holds(profile.links[event]) == filter.excludes;
        });
    }
    return events;
}

void requireNamedPlaces(std::span<const Profile* const> profiles, std::span<const Filter> filters) {
    for (const Filter& filter : filters) {
        const auto hasIt = [&](const Profile* run) { return hasPlaceFitting(*run, filter.text); };
        if (filter.kind != FilterKind::Inside || std::ranges::any_of(profiles, hasIt)) continue;
        throw UsageError(
            fmt::format("No annotation or module matches '{}'. A pattern must match the whole "
                        "name, and * is any text. {}",
                        filter.text, placesText(*profiles.back())));
    }
}

}  // namespace roofwalk
