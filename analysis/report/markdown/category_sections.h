#pragma once

#include "analysis/report/markdown/category_facts.h"

// The parts of a category's file that have a source file to themselves.
namespace roofwalk {

std::string categoryConclusion(const CategoryFacts& facts);
std::string categorySignificance(const CategoryFacts& facts);

// What three categories' files say beyond the table of operations. Each is one or more sections.
std::string reduceSections(const Page& page);
std::string tritonSections(const Page& page);
std::string otherSections(const Page& page);

}  // namespace roofwalk
