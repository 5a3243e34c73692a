#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// Whether the path's kernel is Triton that Inductor did not write.
bool isHandWrittenTriton(const Profile& profile, PathId path);

// Sets each group's `wrapsTriton`, for ops such as torch.library.triton_op defines.
void markTritonWrappers(Profile& profile);

// The reason and what to record next time, as sentences. Nothing if the group can be replayed.
// `recorder` changes only the words.
std::optional<std::string> whyNotReplayable(const OpGroup& group, const Recorder& recorder = {});

}  // namespace roofwalk
