#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/breakdown/caveats.h"
#include "analysis/findings/rule_list.h"
#include "analysis/report/json/json_output.h"
#include "app/cli/input.h"
#include "app/cli/terminal_text.h"

namespace roofwalk::cli {
namespace {

struct FindingsOptions : InputOptions {
    std::string category;
};

void printFinding(Console& console, const Finding& finding, std::size_t row) {
    console.out << '\n'
                << bold(console, fmt::format("{}. {}", row + 1, finding.title.plain())) << '\n';
    printWrapped(console, "   Rule      ",
                 fmt::format("{} ({})", finding.rule->name, categoryKey(finding)));
    for (const Prose& evidence : finding.evidence) {
        printWrapped(console,
                     &evidence == &finding.evidence.front() ? "   Evidence  - " : "             - ",
                     evidence.plain());
    }
    if (!finding.sites.empty())
        printWrapped(console, "   Where     ", fullCallSiteText(finding.sites.front().site));
    printWrapped(console, "   Path A    ", finding.pathA.plain());
    printWrapped(console, "   Path B    ", finding.pathB.plain());
    if (finding.saving) {
        printWrapped(console, "   Saving    ",
                     savingText(*finding.saving) + ". " + finding.saving->assumption.plain());
    }
    std::vector<std::string> others;
    for (const std::size_t other : finding.overlaps) others.push_back(std::to_string(other + 1));
    if (!others.empty()) {
        printWrapped(console, "   Overlaps  ",
                     fmt::format("Covers the same time as {}; do not add the savings.",
                                 listInWords(others)));
    }
    for (const Prose& limit : finding.limits) printWrapped(console, "   Limit     ", limit.plain());
}

int runFindings(const FindingsOptions& options, Console& console) {
    const bool system = toLower(options.category) == "system";
    const std::optional<Category> only = system ? std::nullopt : categoryFrom(options.category);
    const Breakdown breakdown = openBreakdown(options, console);
    const Findings findings = findingsOf(breakdown);

    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        if (options.category.empty() || findings.ranked[row].category == only) rows.push_back(row);
    }
    if (options.json) {
        console.out << findingsJson(breakdown, findings, rows);
        return kExitDone;
    }
    console.out << bold(console, findings.headline.text()) << '\n';
    if (const std::string leadIn = leadInText(breakdown); !leadIn.empty())
        printWrapped(console, "", leadIn);
    for (const std::size_t row : rows) printFinding(console, findings.ranked[row], row);
    if (rows.empty()) console.out << "\nNo rule found anything worth changing here.\n";
    if (!findings.notRun.empty()) {
        console.out << '\n';
        printWrapped(console, "", notRunText(findings));
    }
    return kExitDone;
}

}  // namespace

Command findingsCommand() {
    const auto options = std::make_shared<FindingsOptions>();
    Option category = categoryOption(options->category);
    category.help += ", system";
    return {"findings", "What to change, ranked, with evidence", withInput(*options, {category}),
            [options](Console& console) { return runFindings(*options, console); }};
}

}  // namespace roofwalk::cli
