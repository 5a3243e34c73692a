#pragma once

#include "analysis/saved/saved_run.h"
#include "model/selection.h"
#include "model/snapshot.h"

namespace roofwalk {

// The GPU work that a supposition is about: a finding's, or else all that passes the other three.
struct SupposedWork {
    std::string finding;          // its id
    std::vector<GroupId> groups;  // sorted; none for all
    std::vector<PathId> paths;    // sorted; none for the whole groups
    std::vector<Filter> filters;

    bool operator==(const SupposedWork&) const = default;
};

// One "what if". It names work, and not events, so it means the same under any range or peaks.
struct Supposition {
    using Kind = SavedSupposition::Kind;

    Kind kind = Kind::Fixed;
    SupposedWork work;
    std::string subject;  // "Unfused attention", "aten::mm"

    std::string label() const;  // "aten::mm 2× faster"
    bool isSameAs(const Supposition& other) const {
        return kind == other.kind && work == other.work;
    }
};

// That a finding's Path A is taken.
Supposition fixOf(const Finding& finding);

// That the selected work, as far as it matches the search, is faster or removed. With no selection
// it is all that matches. One call stands for all with its stack and kernels, as one launch cannot
// move the median step. Nothing if that is no GPU work.
std::optional<Supposition> suppositionOn(const Snapshot& snapshot, const Selection& selection,
                                         Supposition::Kind kind);

// Nothing if it is about a finding that this snapshot lacks, or has no fix for.
std::optional<Change> changeOf(const Supposition& supposition, const Snapshot& snapshot);

// The same in another reading of the run. Nothing for a part of an op group, which has no lasting
// name, or for groups that have all gone.
std::optional<Supposition> carriedOver(Supposition supposition, const Profile& before,
                                       const Profile& after);

}  // namespace roofwalk
