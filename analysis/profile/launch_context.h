#pragma once

#include "analysis/profile/profile.h"

namespace roofwalk {

// What the host was doing when it launched a GPU event. Its ids are the profile's.
struct LaunchContext {
    Owner owner = Owner::NoLaunch;
    StringId launchName{};
    LaunchFactsId launchFacts{};
    StringId opName{};  // of the owner, if that is an op
    OpFactsId opFacts{};
    StringId annotationName{};
    OpFactsId annotationFacts{};
    StackId stack = kNone<StackId>;
    StackId forwardStack = kNone<StackId>;  // of the forward op, as are the next two
    StringId forwardName{};
    OpFactsId forwardFacts{};
    bool isBackward = false;
    bool isBorrowed = false;  // the op or its shapes are another trace's
};

}  // namespace roofwalk
