#pragma once

#include "analysis/schedule/device_use.h"
#include "analysis/schedule/host_spans.h"

namespace roofwalk {

// When each thread did something that a steady run does not: compiling, tuning, loading a module,
// or a slow first use of a kernel. Whatever recurs in later steps is left out, as it is no warm-up.
Table<ThreadId, Ranges> warmUpOf(const Profile& profile, const Table<ThreadId, HostSpans>& host,
                                 const Table<DeviceId, DeviceUse>& devices);

}  // namespace roofwalk
