#pragma once

#include "analysis/report/pages/category_facts.h"

// The parts of a category's page that have a source file to themselves.
namespace roofwalk {

doc::Blocks categoryConclusion(const CategoryFacts& facts);
doc::Blocks categorySignificance(const CategoryFacts& facts);

// What three categories' pages say beyond the table of operations. Each is one or more sections.
doc::Blocks reduceSections(const ReportedRun& run);
doc::Blocks tritonSections(const ReportedRun& run);
doc::Blocks otherSections(const ReportedRun& run);

}  // namespace roofwalk
