#pragma once

#include "analysis/base/job.h"
#include "analysis/trace/trace.h"

namespace roofwalk {

// Brings columns from file order into time order, with ties left in file order, and sets the
// trace's extent.
void sortColumns(Trace& trace, const Job& job);

}  // namespace roofwalk
