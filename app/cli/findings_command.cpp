#include "analysis/base/text.h"
#include "analysis/report/json/json_output.h"
#include "analysis/report/pages/pages.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct FindingsOptions : InputOptions {
    std::string category;
};

int runFindings(const FindingsOptions& options, Console& console) {
    const bool system = toLower(options.category) == "system";
    const std::optional<Category> only = system ? std::nullopt : categoryFrom(options.category);
    const OpenInput input = openForWholeSteps(options, console);
    const Breakdown& breakdown = input.breakdown;
    const auto [findings, notes] = notedFindingsOf(input, console);

    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        if (options.category.empty() || findings.ranked[row].category == only) rows.push_back(row);
    }
    if (options.json) {
        console.out << findingsJson(breakdown, findings, rows, notes);
    } else {
        console.print(findingsPage({breakdown, findings, notes}, rows));
    }
    return kExitDone;
}

}  // namespace

Command findingsCommand() {
    const auto options = std::make_shared<FindingsOptions>();
    Option category = categoryOption(options->category);
    category.help += ", system";
    category.choices = [] {
        std::vector<std::string> names = categoryChoices();
        names.emplace_back("system");
        return names;
    };
    return {"findings", "What to change, ranked, with evidence", withInput(*options, {category}),
            [options](Console& console) { return runFindings(*options, console); }};
}

}  // namespace roofwalk::cli
