#include "analysis/query/query.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"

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

std::string Query::search() const {
    const auto found = std::ranges::find(filters, FilterKind::Search, &Filter::kind);
    return found == filters.end() ? "" : found->text;
}

Query Query::withSearch(std::string text) const {
    Query changed = *this;
    std::erase_if(changed.filters,
                  [](const Filter& old) { return old.kind == FilterKind::Search; });
    if (!text.empty()) changed.filters.push_back({FilterKind::Search, std::move(text)});
    return changed;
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
    if (const auto& gpu = query.gpu)
        text += " --gpu " + shellWord(gpu->file.empty() ? gpu->name : gpu->file);
    return text;
}

}  // namespace roofwalk
