#pragma once

#include "analysis/report/pages/reported_run.h"

// Findings are named by their row in Findings::ranked, and numbered the same everywhere.
namespace roofwalk {

// In a file, a finding is headed by its rule, so that links to it last, and carries its call stack.
// On a screen it is headed by its title, and its call sites must do. A web page has title and
// stack.
enum class Medium : std::uint8_t { File, Screen, Page };

// One finding in full, as one section: its note, evidence, call sites, the two paths and the
// saving.
doc::Blocks findingSection(const ReportedRun& run, std::size_t row, Medium medium = Medium::File);
// These rows: the open ones in full, and then the dismissed ones in a line each.
doc::Blocks findingSections(const ReportedRun& run, std::span<const std::size_t> rows,
                            Medium medium = Medium::File);
// Only a finding's evidence and paths.
doc::Blocks findingAdvice(const Finding& finding);

// The large parts of the time that have no finding.
doc::Blocks unflaggedSection(const Findings& findings);

// What the findings' predictions rest on, or why there are none.
std::string predictionLimits(const ReportedRun& run);

// "finding 1 (unfused-attention)", linked to where it is written in full.
Prose findingLink(const Findings& findings, std::size_t row);

// A title to follow a finding's number. One that starts with a count gets its subject first.
Prose titleAfterNumber(const Finding& finding);

}  // namespace roofwalk
