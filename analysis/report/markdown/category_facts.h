#pragma once

#include "analysis/report/markdown/page.h"

namespace roofwalk {

constexpr double kWorthMentioning = 0.01;  // of a category's time

// A category's time by what limits it.
struct Standing {
    Nanos compute{}, memory{}, latency{}, unjudged{};
    // What the first two would take at data-sheet rates, and at achievable ones.
    Nanos ideal{}, achievable{};
    bool bytesInDoubt = false;

    std::string reached(Nanos best) const;  // "at least 38%"
};

// What the sections of one category's file are written from.
struct CategoryFacts {
    // A finding filed elsewhere that covers some of this category's kernels.
    struct Related {
        std::size_t row = 0;
        Nanos time{};
    };

    const Page& page;
    Category category;
    std::vector<const GroupStats*> groups;  // longest first, as is `related`
    Tally total;
    Nanos time{};
    Standing standing;
    std::vector<std::size_t> own;  // rows of Findings::ranked
    std::vector<Related> related;

    const Breakdown& breakdown() const { return page.breakdown; }
    const Profile& profile() const { return page.profile(); }
    const std::vector<Finding>& ranked() const { return page.findings.ranked; }
    bool isSignificant() const;
    std::string partText(Nanos part) const;  // "43%", of this category
};

// The page must have a category.
CategoryFacts categoryFactsOf(const Page& page);

}  // namespace roofwalk
