#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// The trace's damage, then what is missing or suspect for totals, owners and the roofline.
std::vector<Warning> profileWarnings(const Profile& profile, std::int64_t ambiguousLaunches);

// Brings the warnings of missing ops and shapes up to date, once source has given kernels a cost.
void restateMissingOps(Profile& profile);

// Null if the run has none of that kind.
const Warning* warningOfKind(const Profile& profile, std::string_view kind);

}  // namespace roofwalk
