#pragma once

#include "analysis/findings/finding.h"

namespace roofwalk {

// Whether a finding is about idle time of this cause.
bool isAboutCause(const Finding& finding, IdleCause cause);

}  // namespace roofwalk
