#include "analysis/base/search_pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {

SearchPattern::SearchPattern(std::string_view text, bool isRegex) : m_literal(toLower(trim(text))) {
    if (!isRegex) return;
    re2::RE2::Options options(re2::RE2::Quiet);
    options.set_case_sensitive(false);
    options.set_never_capture(true);
    m_regex = std::make_shared<const re2::RE2>(std::string(text), options);
    if (m_regex->ok()) return;
    const std::string& why = m_regex->error();
    throw UsageError(fmt::format("'{}' is no regular expression: {}.", elide(text, 60),
                                 why.substr(0, why.find(':'))));
}

bool SearchPattern::isIn(std::string_view text) const {
    return m_regex ? re2::RE2::PartialMatch({text.data(), text.size()}, *m_regex)
                   : contains(toLower(text), m_literal);
}

bool SearchPattern::isAllOf(std::string_view text) const {
    return m_regex ? re2::RE2::FullMatch({text.data(), text.size()}, *m_regex)
                   : toLower(text) == m_literal;
}

}  // namespace roofwalk
