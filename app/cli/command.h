#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "analysis/base/completion.h"
#include "analysis/report/render/terminal.h"

namespace roofwalk::cli {

constexpr int kExitDone = 0;
constexpr int kExitFailed = 1;  // the input could not be read or judged, or the output written
constexpr int kExitUsage = 2;
constexpr int kExitRegressed = 3;  // --fail-above tripped

// Results go to `out`; warnings and progress to `err`.
struct Console {
    std::ostream& out;
    std::ostream& err;
    bool color = false;
    bool showsProgress = false;
    std::size_t width = 100;

    void print(const doc::Blocks& page) const { out << renderTerminal(page, {width, color}); }
};

// Declared as data so that only one file pays for compiling CLI11.
struct Option {
    std::string names;      // "-o,--output", or "INPUT" for a positional argument
    std::string valueName;  // "DIR"
    std::string help;
    std::variant<bool*, std::string*, std::optional<std::int64_t>*, std::optional<double>*,
                 std::vector<std::string>*>
        target;
    bool required = false;
    Choices choices;  // what a shell offers as the value
};

// `run` owns whatever the options point to. It returns the exit code, or throws Error.
struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    std::function<int(Console&)> run;
};

Command summaryCommand();
Command opsCommand();
Command treeCommand();
Command findingsCommand();
Command whatIfCommand();
Command memoryCommand();
Command reportCommand();
Command replayCommand();
Command compareCommand();
Command ranksCommand();
Command gpusCommand();
Command completionsCommand();

}  // namespace roofwalk::cli
