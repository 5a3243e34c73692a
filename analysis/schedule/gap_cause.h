#pragma once

#include "analysis/schedule/activity.h"

namespace roofwalk {

// Whether the next launch call began after the GPU had gone quiet. Nothing if it was not recorded.
std::optional<bool> isHostLate(const Profile& profile, const Gap& gap);

struct BusyFrame {
    StringId name{};
    FrameKind kind = FrameKind::Python;
    Nanos time{};  // inside the gaps
};

// What the launching threads did during these gaps: the chain of frames and ops, outermost
// first, that follows the most time down. Other threads are never blamed.
std::vector<BusyFrame> hostWorkDuring(const Profile& profile, std::span<const Gap> gaps);

// The frame of such a chain that best names the work: the innermost of the user's own code, else
// the innermost. Null for an empty chain.
const BusyFrame* frameToBlame(const Profile& profile, std::span<const BusyFrame> chain);

}  // namespace roofwalk
