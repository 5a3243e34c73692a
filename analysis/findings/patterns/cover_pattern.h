#pragma once

#include "analysis/findings/cover.h"
#include "analysis/findings/patterns/matcher.h"
#include "analysis/findings/wording.h"

// Turning the occurrences of a pattern of ops into a finding.
namespace roofwalk {

// Covers the occurrences' calls, keeps the longest as the example, and lists them as evidence by
// shape and call site. With no shapes to confirm it, the finding is only likely.
Finding coverPattern(const Breakdown& breakdown, std::span<const Occurrence> occurrences,
                     std::string_view noun);

// The same for a bundle, which has no order of ops: `covered` is guessed from shapes and stacks,
// and each call of `anchors` counts as an occurrence. The rule adds the evidence.
Finding coverLikelyPattern(const Breakdown& breakdown, const Groups& covered, const Groups& anchors,
                           std::string_view noun);

// What fusing saves if the fused kernel reaches `worst` to `best` of the achievable roof.
std::optional<Saving> savingByFusing(const Breakdown& breakdown,
                                     std::span<const Occurrence> occurrences, double worst,
                                     double best);

// For a pattern that is matched only going forward: says so if the run has a backward pass.
void noteUncoveredBackward(Finding& finding, const Profile& profile);

// "`pow`, `mean`, `add`".
Prose listOps(const Profile& profile, std::span<const CallId> calls);

// The innermost module on a stack whose class name holds any of these lower-case words.
std::string moduleNamed(const CallSite& site, std::initializer_list<std::string_view> words);

}  // namespace roofwalk
