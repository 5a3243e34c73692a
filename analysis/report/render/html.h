#pragma once

#include <string>

#include "analysis/report/blocks.h"

namespace roofwalk {

// Caps on what a page leaves uncapped. A list that is cut says so, and a text ends in "…".
struct HtmlLimits {
    std::size_t mostItems = 200;  // of a list, of a run of blocks, or of a table that cannot sort
    std::size_t longestText = 16'000;  // characters
};

// A whole web page that loads nothing, and in which no text can become markup. `page` is one
// section, whose own sections make the menu. A link whose target is not on it stays a bare label.
std::string renderHtml(const doc::Blocks& page, const HtmlLimits& limits = {});

// The id of the element that a link leads to: "finding-1".
std::string htmlAnchor(const Link& link);

}  // namespace roofwalk
