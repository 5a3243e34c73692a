#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "app/cli/command.h"

namespace roofwalk::cli {
namespace {

std::vector<std::string> shellNames() {
    return {"bash", "zsh", "fish"};
}

int runCompletions(const std::string& shell, Console& console) {
    if (std::ranges::count(shellNames(), shell) == 0) {
        throw UsageError(fmt::format("There are no completions for '{}', only for {}.", shell,
                                     listInWords(shellNames())));
    }
    console.out << resource("install/completions/roofwalk." + shell);
    return kExitDone;
}

}  // namespace

Command completionsCommand() {
    const auto shell = std::make_shared<std::string>();
    return {"completions",
            "Print the script that completes commands and options in a shell",
            {{"SHELL", "", "One of: " + join(shellNames(), ", "), shell.get(), true, shellNames}},
            [shell](Console& console) { return runCompletions(*shell, console); }};
}

}  // namespace roofwalk::cli
