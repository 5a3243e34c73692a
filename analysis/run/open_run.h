#pragma once

#include "analysis/base/job.h"
#include "analysis/ranks/ranks.h"
#include "analysis/run/source.h"

// The one way in, for the command line and the window alike. Both functions throw Error, UsageError
// for a rank that is not there, or Cancelled.
namespace roofwalk {

// Of a folder it opens one rank, with Profile::peers set; a file of merged ranks gets those too.
// Ranks that are `known` from an earlier opening save reading the folder again.
std::shared_ptr<const Profile> openRun(const Source& source, const Job& job = {},
                                       std::shared_ptr<const Ranks> known = {});

// All the ranks of a folder of traces, or of one file of merged ranks.
Ranks openRanks(const Source& source, const Job& job = {});

}  // namespace roofwalk
