#include "analysis/report/json/json_output.h"
#include "analysis/report/pages/pages.h"
#include "app/cli/input.h"

namespace roofwalk::cli {

Command summaryCommand() {
    const auto options = std::make_shared<InputOptions>();
    const auto run = [options](Console& console) {
        const Breakdown breakdown = openBreakdown(*options, console);
        const Findings findings = findingsOf(breakdown);
        if (options->json) {
            console.out << summaryJson(breakdown, findings);
        } else {
            console.print(briefSummaryPage({breakdown, findings}));
        }
        return kExitDone;
    };
    return {"summary", "The verdict, time split, categories and top findings", withInput(*options),
            run};
}

}  // namespace roofwalk::cli
