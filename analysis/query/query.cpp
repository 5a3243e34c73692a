#include "analysis/query/query.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"

namespace roofwalk {

StepRange parseStepRange(std::string_view text) {
    const std::size_t dots = text.find("..");
    const auto first = parseInteger(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : parseInteger(text.substr(dots + 2));
    if (!first || !last || *last < *first) {
        throw UsageError(fmt::format("'{}' is no step or range of steps. Write 3, or 3..5.", text));
    }
    return {*first, *last};
}

}  // namespace roofwalk
