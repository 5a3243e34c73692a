#include "analysis/query/query.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/search_pattern.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {

StepRange parseStepRange(std::string_view text) {
    const std::size_t dots = text.find("..");
    const auto first = parseInteger(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : parseInteger(text.substr(dots + 2));
    if (!first || !last || *last < *first) {
        throw UsageError(
            fmt::format("'{}' is no step or range of steps. Write 3, 3..5 or warm.", text));
    }
    return {*first, *last};
}

Window withSteps(Window window, std::string_view text) {
    window.warmOnly = text == "warm";
    window.steps = window.warmOnly ? std::nullopt : std::optional(parseStepRange(text));
    return window;
}

std::string filterSubject(const Filter& filter) {
    constexpr std::size_t kLongestSubject = 48;
    const std::string name =
        elide(filter.label.empty() ? filter.text : filter.label, kLongestSubject);
    switch (filter.kind) {
    case FilterKind::Search: return fmt::format("'{}'", name);
    case FilterKind::Regex: return fmt::format("/{}/", name);
    case FilterKind::Run: return fmt::format("{}, run {}", name, filter.run + 1);
    case FilterKind::Step: return "step " + name;
    default: return name;
    }
}

std::string filterText(const Filter& filter) {
    const bool isPlace = filter.kind == FilterKind::Inside || filter.kind == FilterKind::Run ||
                         filter.kind == FilterKind::Step || filter.kind == FilterKind::Frame;
    return fmt::format("{}{}{}", filter.excludes ? "not " : "", isPlace ? "in " : "",
                       filterSubject(filter));
}

std::string Query::search() const {
    const auto found = std::ranges::find_if(filters, &Filter::isSearch);
    return found == filters.end() ? "" : found->text;
}

bool Query::searchesByRegex() const {
    return std::ranges::find(filters, FilterKind::Regex, &Filter::kind) != filters.end();
}

Query Query::withSearch(std::string text, bool isRegex) const {
    Query changed = *this;
    std::erase_if(changed.filters, [](const Filter& old) { return old.isSearch(); });
    // First, so that the same search makes the same query whenever it was typed.
    if (!text.empty()) {
        changed.filters.insert(changed.filters.begin(),
                               {isRegex ? FilterKind::Regex : FilterKind::Search, std::move(text)});
    }
    return changed;
}

Query Query::withFilter(Filter filter) const {
    Query changed = *this;
    std::erase_if(changed.filters, [&](const Filter& old) {
        return old.kind == filter.kind && old.text == filter.text && old.run == filter.run;
    });
    changed.filters.push_back(std::move(filter));
    return changed;
}

std::vector<Filter> filtersFrom(const FilterOptions& options) {
    if (options.isRegex && options.search.empty())
        throw UsageError("--regex says how to read --search, which is not given.");
    const SearchPattern valid(options.search, options.isRegex);
    std::vector<Filter> filters = Query().withSearch(options.search, options.isRegex).filters;
    for (const std::string& name : options.inside) filters.push_back({FilterKind::Inside, name});
    for (const std::string& name : options.outside)
        filters.push_back({FilterKind::Inside, name, true});
    return filters;
}

std::string filtersText(const Query& query) {
    std::vector<std::string> parts;
    for (const Filter& filter : query.filters) parts.push_back(filterText(filter));
    return join(parts, ", ");
}

std::string optionsText(const Query& query) {
    std::string text;
    if (const auto& steps = query.window.steps) {
        text += fmt::format(" --step {}", steps->first);
        if (steps->last != steps->first) text += fmt::format("..{}", steps->last);
    }
    if (query.window.warmOnly && !query.window.steps) text += " --step warm";
    if (query.window.device) text += fmt::format(" --device {}", *query.window.device);
    if (!query.search().empty()) text += " --search " + shellWord(query.search());
    if (query.searchesByRegex()) text += " --regex";
    for (const Filter& filter : query.filters) {
        if (filter.kind == FilterKind::Inside)
            text += (filter.excludes ? " --not-in " : " --in ") + shellWord(filter.text);
    }
    if (const auto& gpu = query.gpu)
        text += " --gpu " + shellWord(gpu->file.empty() ? gpu->name : gpu->file);
    return text;
}

}  // namespace roofwalk
