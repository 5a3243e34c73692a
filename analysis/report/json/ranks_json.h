#pragma once

#include "analysis/ranks/ranks.h"

namespace roofwalk {

// What `roofwalk ranks --json` prints.
std::string ranksJson(const Ranks& ranks);

}  // namespace roofwalk
