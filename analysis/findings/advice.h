#pragma once

#include "analysis/findings/rule.h"

// Advice that several rules give. Each is worded for what the run shows, so that it is neither
// applied already nor impossible there.
namespace roofwalk {

// A kernel of someone else's, which torch.compile calls as it is.
bool isLibraryWork(const Profile& profile, PathId path);

enum class Offer : std::uint8_t { First, Second };  // a second starts with "Or"

// "Wrap the module in `torch.compile`, which `gain`.", unless the work is compiled already.
Prose compileAdvice(const RuleInput& input, PathId path, std::string_view gain,
                    Offer offer = Offer::First);

// For a convolution or a norm of images.
Prose channelsLastAdvice(const RuleInput& input, GroupId group);
bool isChannelsLast(const OpGroup& group);
// A batch norm or a pooling of images, for which PyTorch has other kernels in that layout.
bool gainsFromChannelsLast(const OpGroup& group);

// Whether shapes show a batch so small that a larger one would fill the GPU better.
bool hasSmallBatch(const RuleInput& input, const GroupStats& stats);

// Some of its calls follow each other directly, as the Q, K and V projections do.
bool runsBackToBack(const GroupStats& stats);

// "Replay it with `roofwalk replay run.json --op ID -o replay`, `purpose`.", with the options in
// force. Where that command would refuse, this says why in its place.
Prose replayAdvice(const Breakdown& breakdown, const OpGroup& group, std::string_view purpose);

// Path B of a pattern whose fused form the replay script knows: both forms if its example can be
// replayed, and otherwise its longest op.
void adviseBothForms(Finding& finding, const RuleInput& input);
// Path B of any other pattern.
Prose replayLongestOp(const Breakdown& breakdown, const Finding& finding);

}  // namespace roofwalk
