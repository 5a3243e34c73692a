#pragma once

#include "analysis/breakdown/category_details.h"
#include "analysis/findings/coverage.h"
#include "analysis/report/pages/reported_run.h"

namespace roofwalk {

constexpr double kWorthMentioning = 0.01;  // of a category's time

// What the sections of one category's page are written from.
struct CategoryFacts : ReportedRun {
    Category category;
    std::vector<const GroupStats*> groups;  // longest first, as is `related`
    Tally total;
    Nanos time{};
    Standing standing;
    std::vector<std::size_t> own;  // rows of Findings::ranked, as are the next
    std::vector<std::size_t> dismissed;
    std::vector<Covered> related;  // open findings filed elsewhere
    bool isInDismissed = false;    // some of its time is in a dismissed finding, wherever filed

    bool isSignificant() const;
    std::string partText(Nanos part) const;  // "43%", of this category
    // "at least 38%", where `best` is what the part that a roof limits could take.
    std::string reachedText(Nanos best) const;
};

CategoryFacts categoryFactsOf(const ReportedRun& run, Category category);

}  // namespace roofwalk
