#pragma once

#include "analysis/saved/saved_run.h"

// From a saved run to an open one, for the command line and the window alike.
namespace roofwalk {

// With each part that options give in place of the saved one. Their filters replace all that were
// saved, and their steps the saved range too.
SavedRun withOptions(SavedRun saved, const Source& source, const Query& query);

// A sentence, if the trace is at neither of its saved paths.
std::optional<std::string> whyTraceIsMissing(const SavedRun& saved);

struct ReopenedRun {
    std::shared_ptr<const Profile> profile;
    SavedRun saved;                 // less what no longer exists
    std::vector<Warning> warnings;  // on that, and on a trace that has changed
};

// Nothing but the trace itself must still be there. Throws as openRun does.
ReopenedRun reopenRun(SavedRun saved, const Job& job = {});

}  // namespace roofwalk
