#pragma once

#include "analysis/findings/finding.h"

// What the findings' fixes would do to the step, by replaying it with them.
namespace roofwalk {

// Sets `prediction`, `gainPerTenth` and `hiddenBy`, as far as the model and the finding allow.
void addPrediction(Finding& finding, const Breakdown& breakdown);

// The fixes of these rows as one change. A row without a fix adds nothing.
Change changeOfFixes(std::span<const Finding> ranked, std::span<const std::size_t> rows);

// The first few fixes that each shorten the step further. Nothing if none does.
std::optional<FixesTogether> firstFixesOf(const Breakdown& breakdown,
                                          std::span<const Finding> ranked);

// What can be said of a fix's gain. A step is the same if it prints the same.
enum class GainKind : std::uint8_t { Hidden, SameStep, OtherStep, Saving, None };
GainKind gainKind(const Breakdown& breakdown, const Finding& finding);
// A few words for a list: "step 383 ms → 270 ms", or else "saves 114–124 ms". May be empty.
std::string gainText(const Breakdown& breakdown, const Finding& finding);

// A sentence on the step after the fix. Empty if nothing is predicted.
std::string stepAfterText(const Breakdown& breakdown, const Finding& finding);

// "as other gaps close too", where the step gains more than the finding covers. Else empty.
std::string_view whyGainExceedsSize(const Breakdown& breakdown, const Finding& finding);
// A sentence, where the headline's fixes together do not save the sum of their own gains.
std::string whyGainsDoNotAdd(const Breakdown& breakdown, const Findings& findings);

}  // namespace roofwalk
