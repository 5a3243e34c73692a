#pragma once

#include "analysis/bundle/bundle_row.h"
#include "analysis/classify/rules.h"

namespace roofwalk::bundle {

// What a CSV says of a row, which our own rules may overrule.
struct RowClaims {
    bool isOurs = false;
    bool hasDetail = false;  // the row was filled in by parseRowDetail
    std::string category;    // in lower case
    std::string kind;
    std::optional<Cost> cost;
};

// Gives a row that has its name, arguments and routes a category and a cost.
void placeRow(Row& row, const RowClaims& claims, const Rules& rules, Vendor vendor);

}  // namespace roofwalk::bundle
