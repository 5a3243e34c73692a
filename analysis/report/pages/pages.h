#pragma once

#include "analysis/report/pages/reported_run.h"

// Whole pages, for any renderer.
namespace roofwalk {

struct Comparison;
struct Ranks;
struct ReplayFolder;
struct ReplayPlan;

doc::Blocks summaryPage(const ReportedRun& run);
doc::Blocks categoryPage(const ReportedRun& run, Category category);

// What `roofwalk summary` and `roofwalk findings` print; the second, these rows of the findings.
doc::Blocks briefSummaryPage(const ReportedRun& run);
doc::Blocks findingsPage(const ReportedRun& run, std::span<const std::size_t> rows);

// `mostRows` caps the long tables. The page ends in `warnings`, for a reader who sees them nowhere
// else.
doc::Blocks comparePage(const Comparison& comparison, std::size_t mostRows,
                        std::span<const Warning> warnings = {});
doc::Blocks ranksPage(const Ranks& ranks, std::size_t mostRows,
                      std::span<const Warning> warnings = {});
// Only its headline and sections, for use inside another page.
doc::Blocks ranksSections(const Ranks& ranks, std::size_t mostRows);

// The README of a replay's folder.
doc::Blocks replayPage(const Breakdown& breakdown, const ReplayPlan& plan,
                       const ReplayFolder& folder);

}  // namespace roofwalk
