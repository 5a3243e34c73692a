#pragma once

#include "analysis/report/pages/reported_run.h"

// The parts of the summary that the shared page has too.
namespace roofwalk {

// What stands in for the findings of a run that has GPU work and none.
doc::Blocks noFindingsParagraph(const ReportedRun& run);
// What all the fixes would do. May be empty.
Prose allTogether(const ReportedRun& run);

doc::Blocks criticalPathSection(const StepModel& model);
doc::Blocks allRanksSection(const Profile& profile);
doc::Blocks summaryLimits(const ReportedRun& run);

}  // namespace roofwalk
