#include "analysis/findings/idle_cover.h"

#include "analysis/findings/cover.h"

namespace roofwalk {
namespace {

FindingSite siteOfHostWork(const Profile& profile, const HostWork& work, const BusyFrame& blamed) {
    FindingSite where{.time = blamed.time};
    for (const BusyFrame& frame : std::span(work.chain.data(), &blamed + 1)) {
        const std::string_view name = profile.text(frame.name);
        if (frame.kind == FrameKind::Module)
            where.site.modules = where.site.modules.with(moduleClass(name));
        if (frame.kind == FrameKind::Python && !isFrameworkFrame(name)) where.site.frame = name;
    }
    return where;
}

}  // namespace

std::vector<IdleSlice> slicesOf(std::span<const IdleSlice> slices,
                                std::initializer_list<IdleCause> causes) {
    std::vector<IdleSlice> found;
    found.reserve(slices.size());  // unused room takes no memory, but growing would take double
    std::ranges::copy_if(slices, std::back_inserter(found), [&](const IdleSlice& slice) {
        return std::ranges::find(causes, slice.cause) != causes.end();
    });
    return found;
}

Finding coverIdle(const Breakdown& breakdown, std::span<const IdleSlice> all,
                  std::span<const IdleSlice> steady) {
    Finding finding = coverSlices(breakdown, all);
    finding.steadyTime = Nanos{};
    for (const IdleSlice& slice : steady) *finding.steadyTime += slice.range.duration();
    return finding;
}

Finding coverIdle(const Breakdown& breakdown, std::initializer_list<IdleCause> causes) {
    const Pace& pace = breakdown.pace;
    Finding finding = coverIdle(breakdown, slicesOf(pace.slices, causes), {});
    // Summed in place: there can be one for each GPU event.
    for (const IdleSlice& slice : pace.steadySlices) {
        if (std::ranges::count(causes, slice.cause) > 0)
            *finding.steadyTime += slice.range.duration();
    }
    return finding;
}

Change withoutHostTime(const Profile& profile, std::span<const IdleSlice> slices) {
    Change change;
    for (const IdleSlice& slice : slices)
        change.host.push_back({profile.links[slice.next].thread, slice.range});
    return change;
}

std::optional<BusyFrame> blameHost(Finding& finding, const Profile& profile,
                                   std::span<const IdleSlice> slices) {
    finding.hostWork = hostWorkDuring(profile, slices);
    // The op that happens to end a wait has nothing to do with its cause.
    finding.sites.clear();
    const BusyFrame* blamed = frameToBlame(profile, finding.hostWork);
    if (!blamed) return std::nullopt;
    FindingSite where = siteOfHostWork(profile, finding.hostWork, *blamed);
    if (!where.site.empty()) finding.sites = {std::move(where)};
    return *blamed;
}

Prose describeHostFrames(const Profile& profile, const HostWork& work) {
    constexpr std::ptrdiff_t kAbove = 2;
    const BusyFrame* blamed = frameToBlame(profile, work);
    std::vector<Prose> shown;
    for (const BusyFrame& frame : std::span(work.chain.data(), blamed)) {
        const std::string_view name = profile.text(frame.name);
        if (!isFrameworkFrame(name)) shown.push_back(code(frameText(name)));
    }
    shown.erase(shown.begin(), shown.end() - std::min(std::ssize(shown), kAbove));
    shown.push_back(code(frameText(profile.text(blamed->name))));
    return joinProse(shown, " > ");
}

}  // namespace roofwalk
