#pragma once

#include <climits>
#include <functional>

#include "analysis/findings/rule.h"

// Declaring a pattern of ops, and finding where it occurs. An activation before dropout could be:
//
//     const pattern::Form form{.anchor = {Trait::Activation},
//                              .after = maybe(Trait::Copy) + one(Trait::Dropout, sameSize)};
namespace roofwalk {

struct Occurrence {
    std::vector<CallId> calls;  // in order
    CallId anchor{};            // the call whose site and shape stand for the whole
    Traits traits;              // of all the calls
    bool adjoinsLast = false;   // no call lies between the occurrence before it and this one

    // For the rule to fill in.
    std::string shape;          // empty without shapes
    std::optional<Cost> fused;  // of one kernel that does it all
    bool isBackward = false;
};

namespace pattern {

// A call that is offered to a part of a pattern.
struct Candidate {
    const OpOutline& op;
    const OpOutline& anchor;
    CallId call{};
    const Occurrence& soFar;
};
using Fit = std::function<bool(const Candidate&)>;

// What may lie between the anchor and a part that need not be next to it.
struct Between {
    std::ptrdiff_t reach = 0;  // in calls from the anchor
    Fit joins;                 // becomes part of the occurrence
    Fit isPassed;              // is left out of it; anything else ends the search
};

constexpr int kAnyNumber = INT_MAX;

// From `least` to `most` calls that each have one of the traits, if any are given, and fit.
struct Part {
    Traits anyOf;
    Fit fits;
    int least = 1;
    int most = 1;
    std::optional<Between> between;
};
using Parts = std::vector<Part>;  // in the order in which they run

Parts one(Traits anyOf, Fit fits = {});
Parts maybe(Traits anyOf, Fit fits = {});
Parts many(Traits anyOf, Fit fits = {});  // none or more
Parts operator+(Parts first, const Parts& then);

// As many elements as the anchor, as far as shapes are known.
bool sameSize(const Candidate& candidate);

// A matmul or anything else that counts under Category::Gemm.
bool isGemm(const Candidate& candidate);

struct Anchor {
    Traits anyOf;
    std::function<bool(const OpOutline&)> fits;  // asked once per op group
};

// One way of writing a pattern. Its parts are matched outwards from the anchor, those before it
// first. Each takes all the calls that it can, and never gives one back.
struct Form {
    Parts before;
    Anchor anchor;
    Parts after;
};

}  // namespace pattern

// In order. At each call, the first form that matches is taken. An occurrence lies on one thread,
// and shares no call with another, or with a finding that outranks the rule.
std::vector<Occurrence> occurrencesOf(const RuleInput& input,
                                      const std::vector<pattern::Form>& forms);

}  // namespace roofwalk
