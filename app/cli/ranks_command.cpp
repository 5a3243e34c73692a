#include "analysis/report/html_files.h"
#include "analysis/report/json/ranks_json.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/pages/pages.h"
#include "app/cli/input.h"
#include "app/cli/page_output.h"
#include "app/cli/progress_line.h"

namespace roofwalk::cli {
namespace {

struct RanksOptions : InputOptions {
    PageOptions page;
};

int runRanks(const RanksOptions& options, Console& console) {
    const std::size_t mostRows = mostRowsFrom(options.page);
    const Ranks ranks = openRanks(sourceFrom(options), ProgressLine(console).job());
    printWarnings(console, ranks.warnings);
    savePage({[&] { return ranksMarkdown(ranks, mostRows); },
              [&] { return ranksHtml(ranks, options.page.top); }},
             options.page, inputsOf(options));
    if (options.json) {
        console.out << ranksJson(ranks);
    } else {
        console.print(ranksPage(ranks, mostRows));
    }
    return kExitDone;
}

}  // namespace

Command ranksCommand() {
    const auto options = std::make_shared<RanksOptions>();
    std::vector<Option> all = pageOptions(options->page);
    all.insert(all.begin(),
               {{"FOLDER", "", "A folder with a trace of each rank, or one file of merged ranks",
                 &options->input, true},
                {"--json", "", "Print JSON", &options->json},
                {"--rules", "FILE", "Your own category rules, tried first", &options->rules},
                sourceDirOption(options->sourceDir)});
    return {"ranks", "Whether communication is slow or one rank is late", all,
            [options](Console& console) { return runRanks(*options, console); }};
}

}  // namespace roofwalk::cli
