#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace roofwalk {

// What a search looks for, case-blind: literal text, or a regular expression. RE2 runs the latter,
// as it takes linear time and no stack whatever the pattern and the text.
class SearchPattern {
public:
    // Throws UsageError, naming the mistake, for an expression that is not valid.
    SearchPattern(std::string_view text, bool isRegex);

    bool isIn(std::string_view text) const;
    bool isAllOf(std::string_view text) const;

private:
    std::string m_literal;  // in lower case
    std::shared_ptr<const re2::RE2> m_regex;
};

}  // namespace roofwalk
