#pragma once

#include "analysis/schedule/idle.h"

namespace roofwalk {

// Whether the next launch call began after the GPU had gone quiet. Nothing if it was not recorded.
std::optional<bool> isHostLate(const Profile& profile, const Gap& gap);

struct BusyFrame {
    StringId name{};
    FrameKind kind = FrameKind::Python;
    Nanos time{};  // that it covers of the idle time
};

// What the launching threads did while a GPU was idle. Other threads are never blamed.
struct HostWork {
    std::vector<BusyFrame> chain;  // frames and ops, outermost first, following the most time down
    Nanos idle{};

    bool coversMost(const BusyFrame& frame) const { return frame.time * 2 > idle; }
};

HostWork hostWorkDuring(const Profile& profile, std::span<const IdleSlice> slices);

// The frame that best names the work, among those that cover most of it: the innermost of the
// user's own code, else the innermost. Null if none does.
const BusyFrame* frameToBlame(const Profile& profile, const HostWork& work);

}  // namespace roofwalk
