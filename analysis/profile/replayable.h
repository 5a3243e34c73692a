#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// The reason and what to record next time, as sentences. Nothing if the group can be replayed.
std::optional<std::string> whyNotReplayable(const OpGroup& group);

}  // namespace roofwalk
