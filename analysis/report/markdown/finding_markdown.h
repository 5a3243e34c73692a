#pragma once

#include "analysis/report/markdown/page.h"

// Findings are named by their row in Findings::ranked, and numbered the same in every file.
namespace roofwalk {

// One finding in full: evidence, call stack, the two paths and the saving.
std::string findingMarkdown(const Page& page, std::size_t row);

// "finding 1 (unfused attention)", linked to where it is written in full.
std::string findingLink(const Page& page, std::size_t row);
// The same under another label.
std::string findingLink(const Page& page, std::size_t row, std::string_view label);

// The finding's title as a sentence.
std::string titleSentence(const Finding& finding);

// Which rules this input cannot feed; empty if all ran.

// How much of each op group's time a finding covers.
std::map<GroupId, Nanos> coverageOf(const Breakdown& breakdown, const Finding& finding);

}  // namespace roofwalk
