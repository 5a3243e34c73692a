#pragma once

#include "analysis/findings/finding.h"
#include "tests/support/trace_builder.h"

// Short ways from a built trace to what a test wants to look at.
namespace roofwalk::test {

std::vector<std::string> warningKinds(std::span<const Warning> warnings);

const OpGroup& longestGroupOf(const Breakdown& breakdown);
// The longest group of this name. Throws if there is none.
const GroupStats& groupNamed(const Breakdown& breakdown, std::string_view name);

// Throws if there is none, so that a near miss of a misspelt rule cannot pass.
const FindingRule* ruleNamed(std::string_view name);

// The first finding of this rule, if it fires.
std::optional<Finding> findingOf(const TraceBuilder& trace, std::string_view rule);

// All that a finding says, as plain text.
std::string wordsOf(const Finding& finding);

}  // namespace roofwalk::test
