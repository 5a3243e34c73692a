#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// What a run shows of the program behind it. Advice rests on these: it must not be applied already,
// and must suit the program. False means only that the run does not show it.
struct RunFacts {
    bool trains = false;
    bool tracksGradients = false;  // autograd built a graph
    bool compiles = false;         // some of it, with Inductor
    bool autotunes = false;
    bool serves = false;  // under an inference engine
    bool replaysGraphs = false;
    bool onlyCaptures = false;  // graphs, and replays none
    bool predatesTorch2 = false;
    bool usesTorch = false;
    bool hasLoader = false;
    bool usesAdam = false;
    bool usesDdp = false;
    bool usesFsdp = false;
    bool hasCudaApi = false;  // so `torch.cuda` applies, as it does on ROCm
};

RunFacts runFactsOf(const Profile& profile);

// Whether a frame, annotation or op on the path's stack has one of these in its name.
bool isUnder(const Profile& profile, PathId path, std::initializer_list<std::string_view> parts);

// For every stack, its innermost node with one of these in its name, or none.
Table<StackId, StackId> innermostNamed(const Profile& profile,
                                       std::initializer_list<std::string_view> parts);

}  // namespace roofwalk
