#pragma once

#include "analysis/findings/finding.h"

// What the rules on idle time share.
namespace roofwalk {

// The share of the step from which a kind of waiting is a finding of its own.
constexpr double kWaitingShare = 0.15;

std::vector<IdleSlice> slicesOf(std::span<const IdleSlice> slices,
                                std::initializer_list<IdleCause> causes);

// Idle time, with the sites of the launches that ended it. `all` is over the range, and `steady`
// is the part of it in the judged steps.
Finding coverIdle(const Breakdown& breakdown, std::span<const IdleSlice> all,
                  std::span<const IdleSlice> steady);
// All that has these causes.
Finding coverIdle(const Breakdown& breakdown, std::initializer_list<IdleCause> causes);

// The host no longer does what it did in these slices.
Change withoutHostTime(const Profile& profile, std::span<const IdleSlice> slices);

// Makes the host's frames in `slices` the finding's, and returns the one to blame, if there is one.
std::optional<BusyFrame> blameHost(Finding& finding, const Profile& profile,
                                   std::span<const IdleSlice> slices);
// "`train` > `load` > `resize`": down to the blamed frame, which there must be.
Prose describeHostFrames(const Profile& profile, const HostWork& work);

}  // namespace roofwalk
