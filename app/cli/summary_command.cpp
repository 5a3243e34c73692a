#include "analysis/report/json/json_output.h"
#include "analysis/report/pages/pages.h"
#include "app/cli/input.h"

namespace roofwalk::cli {

Command summaryCommand() {
    const auto options = std::make_shared<InputOptions>();
    const auto run = [options](Console& console) {
        const OpenInput input = openInput(*options, console);
        const Breakdown& breakdown = input.breakdown;
        const auto [findings, notes] = notedFindingsOf(input, console);
        if (options->json) {
            console.out << summaryJson(breakdown, findings, notes);
        } else {
            console.print(briefSummaryPage({breakdown, findings, notes}));
        }
        return kExitDone;
    };
    return {"summary", "The verdict, time split, categories and top findings", withInput(*options),
            run};
}

}  // namespace roofwalk::cli
