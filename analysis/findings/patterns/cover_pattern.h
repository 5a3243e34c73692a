#pragma once

#include "analysis/findings/advice.h"
#include "analysis/findings/kernel_fix.h"
#include "analysis/findings/listing.h"
#include "analysis/findings/patterns/matcher.h"

// Turning the occurrences of a pattern of ops into a finding.
namespace roofwalk {

// Covers the occurrences' calls, keeps the longest as the example, and lists them by shape and call
// site. Backward passes are not counted as occurrences. With no shapes to confirm it, the finding
// is only likely.
Finding coverPattern(const Breakdown& breakdown, std::span<const Occurrence> occurrences,
                     std::string_view noun);

// The same for a bundle, which has no order of ops: `covered` is guessed from shapes and stacks,
// and each call of `anchors` counts as an occurrence. The rule adds the evidence.
Finding coverLikelyPattern(const Breakdown& breakdown, const Groups& covered, const Groups& anchors,
                           std::string_view noun);

// Makes each occurrence one kernel at `reach`. Without a cost for that kernel, it takes as long as
// the occurrence's matmuls or else its longest op, and up to half of the rest.
void fuseOccurrences(Finding& finding, const Breakdown& breakdown,
                     std::span<const Occurrence> occurrences, Reach reach = {});

// "49 RMS norms in `Norm` run as 8 ops each".
Prose runsAsOps(const Finding& finding, std::string_view noun);

// "`pow`, `mean`, `add`".
Prose listOps(const OpSequence& ops, std::span<const CallId> calls);

// The innermost module on a stack whose class name holds any of these lower-case words.
std::string moduleNamed(const CallSite& site, std::initializer_list<std::string_view> words);

}  // namespace roofwalk
