#pragma once

#include "analysis/report/pages/reported_run.h"

// The pages that stand alone, for a reader with only a browser.
namespace roofwalk {

struct Comparison;

// The most that such a page lists. What it leaves out, it counts.
struct PageRoom {
    std::size_t findings = 60;
    std::size_t rows = 500;      // of a table of ops or modules
    std::size_t treeRows = 800;  // of each tree
    std::size_t bars = 10'000;   // of the timeline
};

doc::Blocks sharedRunPage(const ReportedRun& run, const PageRoom& room);
doc::Blocks sharedComparePage(const Comparison& comparison, const PageRoom& room);

// Their parts that have a source file to themselves. Each says why, if it has nothing to show.

// A typical step.
doc::Blocks timelineBlocks(const Breakdown& breakdown, std::size_t mostBars);
// A typical step of each run, one above the other.
doc::Blocks timelineBlocks(const Comparison& comparison, std::size_t mostBars);
// Of the ops among the `mostRows` longest, each linked to its row.
doc::Blocks rooflineBlocks(const Breakdown& breakdown, std::size_t mostRows);
doc::Blocks opsTableBlocks(const ReportedRun& run, std::size_t mostRows);

}  // namespace roofwalk
