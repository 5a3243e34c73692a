#pragma once

#include "analysis/notes/placed_notes.h"

// The pages as markdown files: what each is called, and how they link to each other.
namespace roofwalk {

struct Comparison;
struct Ranks;

constexpr std::string_view kFindingsFolder = "category_findings";
constexpr std::string_view kMemoryChartFile = "memory.svg";  // beside the summary
std::string findingsFileName(Category category);             // "reduce_findings.md"
std::string rooflineFileName(Category category);

// Which other files a category's file can link to.
enum class Siblings { All, Categories, None };

std::string summaryMarkdown(const Breakdown& breakdown, const Findings& findings,
                            const PlacedNotes& notes = kNoNotes);
std::string categoryMarkdown(const Breakdown& breakdown, const Findings& findings,
                             Category category, Siblings siblings = Siblings::All,
                             const PlacedNotes& notes = kNoNotes);

// `mostRows` caps the long tables.
std::string compareMarkdown(const Comparison& comparison, std::size_t mostRows);
std::string ranksMarkdown(const Ranks& ranks, std::size_t mostRows);

}  // namespace roofwalk
