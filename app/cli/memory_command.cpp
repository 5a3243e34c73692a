#include "analysis/base/error.h"
#include "analysis/memory/memory_text.h"
#include "analysis/report/json/memory_json.h"
#include "analysis/report/pages/memory_page.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

constexpr std::int64_t kUsualHolders = 12;

struct MemoryOptions : InputOptions {
    std::optional<std::int64_t> top;
};

int runMemory(const MemoryOptions& options, Console& console) {
    if (options.top && *options.top < 1) throw UsageError("--top takes a number of 1 or more.");
    const OpenInput input = openInput(options, console);
    const Breakdown& breakdown = input.breakdown;
    printWarnings(console, memoryWarnings(*breakdown.profile, breakdown.memory));
    if (options.json) {
        console.out << memoryJson(breakdown);
    } else {
        console.print(memoryPage({breakdown, notedFindingsOf(input, console).findings},
                                 options.top.value_or(kUsualHolders)));
    }
    return kExitDone;
}

}  // namespace

Command memoryCommand() {
    const auto options = std::make_shared<MemoryOptions>();
    return {"memory", "Peak memory, and what was alive then",
            withInput(*options, {{"--top", "N", "List the N largest holders; the JSON has all",
                                  &options->top}}),
            [options](Console& console) { return runMemory(*options, console); }};
}

}  // namespace roofwalk::cli
