#pragma once

#include "analysis/findings/wording.h"

namespace roofwalk {

// An empty kernel takes 1 to 2 µs.
constexpr Nanos kBriefTritonCall = std::chrono::microseconds(4);

struct TritonCause {
    Prose evidence;
    Prose advice;
};

// Not known to be near its roof, nor so short that only latency matters.
bool isWorthExplaining(const Breakdown& breakdown, const GroupStats& stats);

// What a Triton kernel's source, tiles and launch show that would slow it, the weightiest first.
// None of it says that the kernel is slow.
std::vector<TritonCause> tritonCauses(const Breakdown& breakdown, const GroupStats& stats);
Prose evidenceOf(const std::vector<TritonCause>& causes);

// The same fusion, where it does much better with other tiles. Empty if there is none.
Prose fasterSibling(const Breakdown& breakdown, const GroupStats& stats);

// Why the kernel need not exist, if its name shows that.
Prose whyAvoidable(const Breakdown& breakdown, const GroupStats& stats);

}  // namespace roofwalk
