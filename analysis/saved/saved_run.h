#pragma once

#include "analysis/breakdown/tree.h"
#include "analysis/notes/note.h"
#include "analysis/run/source.h"

// What File > Save keeps. Rows differ between two readings of a trace, so all is by name or by
// printed id.
namespace roofwalk {

struct SavedWork {
    std::string finding;             // its id
    std::vector<std::string> ops;    // OpGroup::id
    std::vector<std::string> parts;  // if any, only these paths of those; see saved_work.h

    bool operator==(const SavedWork&) const = default;
};

struct SavedSelection {
    SavedWork work;  // without ops where `subject` names just those
    std::string title;
    std::optional<Filter> subject;
    std::optional<Nanos> launch;  // the start of one GPU event in particular
    bool isWholeCall = false;     // of that event

    bool operator==(const SavedSelection&) const = default;
};

// A ticked fix, or another "what if".
struct SavedSupposition {
    enum class Kind : std::uint8_t { Fixed, Faster, Removed };

    Kind kind = Kind::Fixed;
    SavedWork work;
    std::vector<Filter> filters;
    std::string subject;

    bool operator==(const SavedSupposition&) const = default;
};

struct SavedRun {
    Source source;
    std::string fingerprint;
    Query query;
    Grouping grouping = Grouping::Category;
    std::string view;
    SavedSelection selection;
    std::vector<SavedSupposition> suppositions;
    std::optional<Source> baseline;
    bool isBaselineAfter = false;  // the two runs are swapped
    Notes notes;

    bool operator==(const SavedRun&) const = default;
};

}  // namespace roofwalk
