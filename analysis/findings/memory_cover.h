#pragma once

#include "analysis/findings/rule.h"

// What rules share when they speak of memory. All of it is of the GPU with the highest peak.
namespace roofwalk {

// However large their share, fewer bytes than this are not worth a finding.
constexpr Bytes kLeastHeldBytes = 100'000'000;

// Null unless the run has that GPU's totals.
const PoolUse* measuredPool(const Breakdown& breakdown);
// The same, but null in a time range too. Kernels run later than their blocks are asked for, so
// the ops of a range are not those of its peak.
const PoolUse* poolOfOps(const Breakdown& breakdown);
// Twice the peak would still fit, so memory is not what limits the run.
bool hasAmpleRoom(const PoolUse& use);
// A sentence after a space, to follow any advice to raise the batch. Empty if nothing can say.
Prose roomForBatch(const Breakdown& breakdown);

// Starts a finding that is only about memory, and lists who holds these blocks. Their shares are of
// `whole`. The rule sets the gist and the sentence.
Finding coverBlocks(const Profile& profile, const OriginTallies& blocks, MemoryPoint point,
                    Bytes whole);

// How many elements the tensors have that each path allocates and a fix would not.
using TensorsByPath = std::map<PathId, double>;
void addTensorsOf(TensorsByPath& tensors, const Profile& profile, CallId call, double elements);
PeakRelief reliefOfTensors(const Profile& profile, const PoolUse& use,
                           const TensorsByPath& tensors);

// "`what` hold 3.78 GB, 84% of the 4.49 GB peak. Without them it would be 710 MB."
FindingMemory memoryOfRelief(const Profile& profile, const PoolUse& use, const PeakRelief& relief,
                             std::string_view what);
// Adds that to a finding about time, if it is a fair part of the peak.
void addPeakRelief(Finding& finding, const Breakdown& breakdown, const TensorsByPath& tensors,
                   std::string_view what);

}  // namespace roofwalk
