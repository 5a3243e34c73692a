#pragma once

#include "analysis/report/pages/reported_run.h"

// Findings are named by their row in Findings::ranked, and numbered the same everywhere.
namespace roofwalk {

// One finding in full: evidence, call stack, the two paths and the saving.
doc::Blocks findingSection(const ReportedRun& run, std::size_t row);

// "finding 1 (unfused-attention)", linked to where it is written in full.
Prose findingLink(const Findings& findings, std::size_t row);

}  // namespace roofwalk
