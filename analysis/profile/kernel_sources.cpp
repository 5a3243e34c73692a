#include "analysis/profile/kernel_sources.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/profile/profile_warnings.h"
#include "analysis/profile/tf32_evidence.h"
#include "analysis/triton/provenance.h"
#include "analysis/triton/source_reading.h"

namespace roofwalk {
namespace {

constexpr const char* kSourceWarning = "triton-source";

struct GeneratedGroup {
    std::vector<PathId> paths;
    std::vector<std::array<std::int64_t, 3>> grids;
};

std::map<GroupId, GeneratedGroup> generatedGroups(const Profile& profile) {
    std::map<GroupId, GeneratedGroup> groups;
    for (const PathId id : profile.paths.ids()) {
        const Path& path = profile.paths[id];
        if (path.kernel == kNone<KernelId>) continue;
        const Kernel& kernel = profile.kernels[path.kernel];
        // An op of another name, such as a compiled region, has no arguments of the kernel's.
        if (kernel.triton != TritonOrigin::Generated ||
            !profile.groups[path.group].name.starts_with("triton_"))
            continue;
        GeneratedGroup& group = groups[path.group];
        group.paths.push_back(id);
        if (kernel.launch && std::ranges::count(group.grids, kernel.launch->grid) == 0)
            group.grids.push_back(kernel.launch->grid);
    }
    return groups;
}

// Of each stack, the innermost frame that is the user's. The most frequent comes first.
std::vector<std::string> modelLinesOf(const std::vector<ModelStack>& stacks) {
    std::vector<std::string> lines;
    std::map<std::string, int> uses;
    for (const ModelStack& stack : stacks) {
        const auto frame = std::find_if_not(stack.rbegin(), stack.rend(), isFrameworkFrame);
        if (frame != stack.rend() && uses[*frame]++ == 0) lines.push_back(*frame);
    }
    std::ranges::stable_sort(lines, std::greater(),
                             [&](const std::string& line) { return uses[line]; });
    return lines;
}

// A compiled region has no frames of its own. Like an inlined function, the line goes below the op.
void addModelLine(Profile& profile, std::span<const PathId> paths, std::string_view frame) {
    const StringId name = profile.trace.strings.intern(frame);
    for (const PathId id : paths) {
        Path& path = profile.paths[id];
        StackId& stack = path.forwardStack == kNone<StackId> ? path.stack : path.forwardStack;
        stack = profile.stacks.child(stack, name, FrameKind::Python);
    }
}

class SourceReader {
public:
    SourceReader(Profile& profile, const Rules& rules, const SourceSearch& search)
        : m_profile(profile), m_rules(rules), m_provenance(search.jsonFiles) {}

    void read(GroupId id, const GeneratedGroup& generated, const SourceMatches& matches) {
        OpGroup& group = m_profile.groups[id];
        const std::string_view settings =
            group.triton ? group.triton->settings : std::string_view();
        FittedSource fitted = fitSource(matches, {group.args, settings, generated.grids});
        SourceReading reading;
        if (fitted.chosen) {
            const auto [known, isNew] = m_linesOf.try_emplace(fitted.chosen);
            if (isNew)
                known->second = modelLinesOf(m_provenance.stacksOf(group.name, *fitted.chosen));
            reading = {.file = fitted.chosen->file,
                       .sourceNodes = sourceNodesOf(*fitted.chosen),
                       .modelLines = known->second};
        }
        if (KernelWork* work = std::get_if<KernelWork>(&fitted.work)) {
            const CostResult cost = costFromSource(
                *work, {.name = group.name, .args = group.args, .vendor = m_profile.gpu.vendor});
            reading.gap = SourceGap::OtherForm;
            if (std::holds_alternative<Cost>(cost)) reading.work = std::move(*work);
            if (reading.work && !m_rules.userRules().matchCost(group.name)) group.cost = cost;
        } else {
            reading.gap = std::get<SourceGap>(fitted.work);
        }
        if (!reading.modelLines.empty())
            addModelLine(m_profile, generated.paths, reading.modelLines.front());
        group.source = std::make_shared<const SourceReading>(std::move(reading));
    }

private:
    Profile& m_profile;
    const Rules& m_rules;
    Provenance m_provenance;
    std::map<const TritonSource*, std::vector<std::string>> m_linesOf;
};

// Sentences, each after a space.
std::string unreadFilesText(const SourceSearch& search) {
    constexpr std::size_t kMostFiles = 3;
    std::vector<std::string> huge;
    for (const std::filesystem::path& file : search.tooLarge) huge.push_back(quotedPath(file));
    std::string text =
        huge.empty() ? "" : fmt::format(" Too large to read: {}.", listInWords(huge, kMostFiles));
    for (std::size_t at = 0; at < std::min(search.failures.size(), kMostFiles); ++at)
        text += " " + search.failures[at];
    return text;
}

void warnOfSourceGaps(Profile& profile, const SourceSearch& search) {
    std::map<SourceGap, std::int64_t> groupsWith;
    std::int64_t all = 0, unread = 0;
    for (const OpGroup& group : profile.groups) {
        all += group.source != nullptr;
        if (!group.source || group.source->work) continue;
        ++groupsWith[group.source->gap];
        ++unread;
    }
    if (unread == 0) return;
    std::vector<std::string> reasons;
    for (const auto& [gap, count] : groupsWith)
        reasons.push_back(fmt::format("for {}, {}", formatCount(count), sourceGapText(gap)));
    profile.warnings.push_back(
        {kSourceWarning,
         fmt::format("The figures of {} of {} come from shapes alone, where there are any: {}.{}",
                     formatCount(unread), counted(all, "generated Triton kernel"),
                     join(reasons, "; "), unreadFilesText(search)),
         unread});
}

}  // namespace

TritonSourceQuery tritonSourceQuery(const Profile& profile, PathId path) {
    const OpGroup& group = profile.groups[profile.paths[path].group];
    const KernelId kernel = profile.paths[path].kernel;
    const TritonLaunch launch = group.triton.value_or(TritonLaunch());
    return {group.name, kernel == kNone<KernelId> ? group.name : profile.nameOf(kernel).shortName,
            launch.sourceFile, launch.hash};
}

void readKernelSources(Profile& profile, const SourcePlaces& places, const Rules& rules,
                       const Job& job) {
    std::error_code ignored;
    const bool hasFolder = std::filesystem::is_directory(places.sourceDir, ignored);
    if (!places.sourceDir.empty() && !hasFolder) {
        profile.warnings.push_back(
            {kSourceWarning, fmt::format("No Triton source was read from {}: it is not a folder.",
                                         quotedPath(places.sourceDir))});
    }
    const std::map<GroupId, GeneratedGroup> groups = generatedGroups(profile);
    if (groups.empty()) return;
    job.report({"Reading Triton source"});
    std::vector<TritonSourceQuery> queries;
    for (const auto& [id, group] : groups)
        queries.push_back(tritonSourceQuery(profile, group.paths.front()));
    std::ranges::sort(queries);
    queries.erase(std::unique(queries.begin(), queries.end()), queries.end());

    const SourceSearch search = searchSources(queries, places, job);
    // Most traces come without source, and that deserves no note.
    const auto isFound = [](const SourceMatches& matches) { return !matches.sources.empty(); };
    if (!hasFolder && !search.hadFiles && search.tooLarge.empty() && search.failures.empty() &&
        std::ranges::none_of(search.matches, isFound))
        return;

    SourceReader reader(profile, rules, search);
    for (const auto& [id, group] : groups) {
        job.checkStop();
        const auto query =
            std::ranges::lower_bound(queries, tritonSourceQuery(profile, group.paths.front()));
        reader.read(id, group, search.matches[query - queries.begin()]);
    }
    warnOfSourceGaps(profile, search);
    restateMissingOps(profile);
    recogniseTf32(profile);
    profile.sites = CallSites(profile.stacks, profile.trace.strings);
    // Single lines are not the stacks that rules ask for.
    profile.capabilities.set(Capability::Shapes, capabilitiesOf(profile).has(Capability::Shapes));
}

}  // namespace roofwalk
