#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/pages/tree_page.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

// Both are written recursively, and many readers of JSON stop at a few hundred levels.
constexpr std::int64_t kDeepestTree = 500;
constexpr std::int64_t kUsualJsonDepth = 80;

struct TreeCommandOptions : InputOptions {
    std::string by{groupingKey(Grouping::Category)};
    std::optional<std::int64_t> depth;
};

std::vector<std::string> groupingKeys() {
    std::vector<std::string> keys;
    for (const Grouping grouping : kGroupings) keys.emplace_back(groupingKey(grouping));
    return keys;
}

Grouping groupingFrom(const std::string& value) {
    const auto* found = std::ranges::find(kGroupings, toLower(value), groupingKey);
    if (found != kGroupings.end()) return *found;
    throw UsageError(
        fmt::format("'{}' is no grouping. They are: {}.", value, join(groupingKeys(), ", ")));
}

int runTree(const TreeCommandOptions& options, Console& console) {
    const Grouping grouping = groupingFrom(options.by);
    if (options.depth && (*options.depth < 1 || *options.depth > kDeepestTree))
        throw UsageError(fmt::format("--depth takes a number from 1 to {}.", kDeepestTree));
    Breakdown breakdown = openInput(options, console).breakdown;
    if (const auto lack = lackFor(*breakdown.profile, grouping)) {
        const Warning warning{
            "flat-tree", fmt::format("This {} has no {}. {}", breakdown.profile->noun(), lack->noun,
                                     lack->advice)};
        printWarnings(console, {&breakdown.warnings.emplace_back(warning), 1});
    }
    if (options.json) {
        console.out << treeJson(breakdown, grouping, options.depth.value_or(kUsualJsonDepth));
    } else {
        console.print(treePage(breakdown, grouping, options.depth));
    }
    return kExitDone;
}

}  // namespace

Command treeCommand() {
    const auto options = std::make_shared<TreeCommandOptions>();
    return {"tree", "Time by category, module, layer, annotation or call stack",
            withInput(*options, {{"--by", "GROUPING", "One of: " + join(groupingKeys(), ", "),
                                  &options->by, false, groupingKeys},
                                 {"--depth", "N", "Every row, down to N levels", &options->depth}}),
            [options](Console& console) { return runTree(*options, console); }};
}

}  // namespace roofwalk::cli
