#pragma once

#include "analysis/schedule/host_work.h"
#include "model/document.h"

// The call stack that stands for a selection.
namespace roofwalk {

// Whether the host's work stands for this finding: idle time belongs to no op.
bool blamesHost(const Finding& finding);

// What the host did while the GPU waited, outermost first. The finding must blame the host.
std::vector<BusyFrame> hostFramesOf(const Breakdown& breakdown, const Finding& finding);

// As a traceback has it: a frame a line.
std::string framesText(const Profile& profile, std::span<const BusyFrame> frames);

// The frames of the selection's longest path, or of the host.
std::string callStackText(const Document& document);

}  // namespace roofwalk
