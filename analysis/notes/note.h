#pragma once

#include "analysis/findings/finding.h"

namespace roofwalk {

// What a user has said of a finding or an op group. It names its subject by printed ids, so it
// outlasts the reading that it was written in.
struct Note {
    enum class On : std::uint8_t { Finding, Op };

    On on = On::Finding;
    std::string id;    // Finding::id or OpGroup::id
    std::string text;  // plain, of any number of lines; a dismissal may have none
    bool isDismissed = false;

    // The subject as it was then, which gives the note its meaning once nothing matches it.
    std::string title;
    std::optional<Category> category;  // none: the whole run
    Nanos time{};                      // over `scope`
    std::string scope;                 // "whole trace", "step 3, with the peaks of A100"
    std::optional<std::int64_t> rank;  // of a folder of traces
    std::string run;                   // its fingerprint

    // A finding's id is little more than its rule, so in another trace these say whether it is the
    // same one: the ids of its longest ops, and its call sites without their line numbers.
    std::vector<std::string> ops;
    std::vector<std::string> sites;

    bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

// Sixteen hex digits for what a run recorded: its events' names, shapes and times. They do not
// depend on the file's name, date or compression, nor on rules, captures or the choice of steps.
std::string fingerprintOf(const Profile& profile);

// Each has no text yet. The breakdown must be without filters.
Note noteOn(const Breakdown& breakdown, const Finding& finding);
Note noteOn(const Breakdown& breakdown, GroupId group);

// What a note written now would hold.
std::string noteScope(const Breakdown& breakdown);
std::optional<std::int64_t> noteRank(const Profile& profile);
std::string noteTitle(const OpGroup& group);
std::string noteSite(const CallSite& site);

// With plain line ends, and no blank lines or spaces around it.
std::string tidyNoteText(std::string_view typed);

}  // namespace roofwalk
