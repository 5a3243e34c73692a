#pragma once

#include "analysis/report/report.h"

// What the summary and the category files share.
namespace roofwalk {

// What every part of a markdown file is written from.
struct Page {
    const Breakdown& breakdown;
    const Findings& findings;
    std::optional<Category> category;  // none for the summary
    Siblings siblings = Siblings::All;

    const Profile& profile() const { return *breakdown.profile; }
    // "43%", of all GPU time.
    std::string shareText(Nanos time) const;
};

// The categories that get a file: those with time, longest first, then those with only a finding.
std::vector<Category> reportedCategories(const Breakdown& breakdown, const Findings& findings);
// Longest first.
std::vector<const GroupStats*> groupsIn(const Breakdown& breakdown, Category category);

std::string findingsFileName(Category category);  // "reduce_findings.md"
std::string rooflineFileName(Category category);

// `label` as a link to a category's file or the summary; bare if that file is not written.
std::string linkTo(const Page& page, std::optional<Category> file, std::string_view label,
                   std::string_view anchor = {});

// The input, GPU, peaks and range, and the label of a synthetic run.
std::string runBlock(const Page& page);
std::string syntheticNote(const Profile& profile);
std::vector<std::string> warningItems(std::span<const Warning> warnings);

// For files with no room for more: "Synthetic data. Warnings: truncated." Empty if neither holds.
std::string cautionText(const Breakdown& breakdown);

// Cells of a table of op groups.
std::string opCell(const OpGroup& group);
std::string argumentsCell(const OpGroup& group);
std::string rateCell(const GroupStats& stats);
std::string efficiencyCell(const GroupStats& stats);  // "20%", or "38–57%" where bytes are in doubt
std::string boundCell(const GroupStats& stats);
std::string siteCell(const Breakdown& breakdown, std::span<const PathId> paths);

}  // namespace roofwalk
