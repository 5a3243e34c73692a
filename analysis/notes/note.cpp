#include "analysis/notes/note.h"

#include <fmt/format.h>

#include "analysis/base/first_of.h"
#include "analysis/base/hash.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostNotedOps = 8;
constexpr std::size_t kMostNotedSites = 4;
constexpr std::size_t kLongestNoteTitle = 200;  // characters

// SplitMix64's finaliser. Fingerprints are stored in users' files, so this must never change.
std::uint64_t foldedIn(std::uint64_t hash, std::int64_t value) {
    hash += static_cast<std::uint64_t>(value) + 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
    hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
    return hash ^ (hash >> 31);
}

std::uint64_t hashOfShapes(const OpArgs& args) {
    std::uint64_t hash = 0;
    for (const Argument& slot : args.slots) {
        hash = foldedIn(hash + stableHash(slot.type), 0);
        for (const std::int64_t extent : slot.tensor.dims) hash = foldedIn(hash, extent);
    }
    return hash;
}

Note noteHere(const Breakdown& breakdown, Note::On on, std::string id) {
    return {.on = on,
            .id = std::move(id),
            .scope = noteScope(breakdown),
            .rank = noteRank(*breakdown.profile),
            .run = fingerprintOf(*breakdown.profile)};
}

}  // namespace

std::string fingerprintOf(const Profile& profile) {
    const Trace& trace = profile.trace;
    Table<StringId, std::uint64_t> names(trace.strings.size());
    Table<OpFactsId, std::uint64_t> inputs;
    for (const OpFacts& facts : trace.opFacts) inputs.add(hashOfShapes(facts.inputs));

    std::uint64_t sum = 0;  // so that the order of events does not matter
    const auto add = [&](StringId name, TimeRange range, std::uint64_t shapes = 0) {
        if (names[name] == 0) names[name] = stableHash(trace.strings[name]);
        sum += foldedIn(foldedIn(names[name] + shapes, range.start.count()), range.end.count());
    };
    for (const EventId event : trace.gpu.ids()) add(trace.gpu.name[event], trace.gpu.range(event));
    for (const Thread& thread : trace.threads) {
        for (std::size_t row = 0; row < thread.ops.size(); ++row)
            add(thread.ops.name[row], thread.ops.range(row), inputs[thread.ops.facts[row]]);
        for (const Spans* spans :
             std::array<const Spans*, 2>{&thread.frames, &thread.annotations}) {
            for (std::size_t row = 0; row < spans->size(); ++row)
                add(spans->name[row], spans->range(row));
        }
    }
    // A bundle has only totals.
    for (const PathId path : profile.stated.paths.ids()) {
        const OpGroup& group = profile.groups[profile.paths[path].group];
        sum += foldedIn(stableHash(group.name) + hashOfShapes(group.args),
                        profile.stated.paths[path].time.count());
    }
    return fmt::format("{:016x}", sum);
}

Note noteOn(const Breakdown& breakdown, const Finding& finding) {
    Note note = noteHere(breakdown, Note::On::Finding, finding.id);
    note.title = validUtf8(finding.title.plain());
    note.category = finding.category;
    note.time = finding.time;
    for (const FindingSite& at : firstOf(finding.sites, kMostNotedSites)) {
        std::string site = noteSite(at.site);
        if (!site.empty() && std::ranges::count(note.sites, site) == 0)
            note.sites.push_back(std::move(site));
    }
    // The ops that end a gap say little of its cause.
    if (finding.coversIdle && !note.sites.empty()) return note;
    for (const GroupId group : firstOf(finding.groups, kMostNotedOps))
        note.ops.push_back(breakdown.profile->groups[group].id);
    return note;
}

Note noteOn(const Breakdown& breakdown, GroupId id) {
    const OpGroup& group = breakdown.profile->groups[id];
    Note note = noteHere(breakdown, Note::On::Op, group.id);
    note.title = noteTitle(group);
    note.category = group.category;
    if (const GroupStats* stats = breakdown.find(id)) note.time = breakdown.weight(*stats);
    return note;
}

std::string noteScope(const Breakdown& breakdown) {
    const std::optional<GpuSpec>& gpu = breakdown.query.gpu;
    return scopeText(breakdown) + (gpu ? ", with the peaks of " + gpu->name : "");
}

std::optional<std::int64_t> noteRank(const Profile& profile) {
    return profile.peers ? profile.peers->rank : std::nullopt;
}

std::string noteTitle(const OpGroup& group) {
    return std::string(
        trim(elide(validUtf8(opLabel(group) + " " + opDetail(group)), kLongestNoteTitle)));
}

std::string noteSite(const CallSite& site) {
    // A class such as Linear is in every model.
    if (site.frame.empty()) return elide(validUtf8(modulePath(site)), kLongestNoteTitle);
    std::vector<Prose> parts{site.modules.innermost(), site.frame};
    if (const auto line = parseSourceLine(site.frame)) {
        parts.back() =
            fmt::format("{} {}", line->file.substr(line->file.rfind('/') + 1), line->function);
    }
    return std::string(trim(validUtf8(joinProse(parts, ", ").plain())));
}

std::string tidyNoteText(std::string_view typed) {
    std::string text(trim(typed));
    for (std::size_t at = 0; (at = text.find("\r\n", at)) != std::string::npos;) text.erase(at, 1);
    std::ranges::replace(text, '\r', '\n');
    return text;
}

}  // namespace roofwalk
