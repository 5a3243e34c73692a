#include "app/cli/run.h"

#include <filesystem>

#include <CLI/CLI.hpp>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk::cli {
namespace {

std::vector<Command> allCommands() {
    return {
        summaryCommand(), opsCommand(),    treeCommand(),   findingsCommand(),
        whatIfCommand(),  memoryCommand(), reportCommand(), replayCommand(),
        compareCommand(), ranksCommand(),  gpusCommand(),   completionsCommand(),
    };
}

// CLI11 would read 010 as octal, but files are named rank010.json.
std::string withoutLeadingZeros(const std::string& number) {
    const std::optional<std::int64_t> decimal = parseInteger(trim(number));
    return decimal ? std::to_string(*decimal) : number;
}

void addOption(CLI::App& app, const Option& option) {
    if (bool* const* flag = std::get_if<bool*>(&option.target)) {
        app.add_flag(option.names, **flag, option.help);
        return;
    }
    const auto add = [&](auto* target) {
        return app.add_option(option.names, *target, option.help);
    };
    CLI::Option* added = std::visit(add, option.target);
    if (std::holds_alternative<std::optional<std::int64_t>*>(option.target))
        added->transform(withoutLeadingZeros);
    // A repeated option takes one value each time, and leaves the input alone.
    added->allow_extra_args(false);
    added->type_name(option.valueName)->required(option.required);
}

std::vector<CompletableOption> completableOptions(const Command& command) {
    std::vector<CompletableOption> all{{{"--help"}, "", "List the options"}};
    for (const Option& option : command.options) {
        all.push_back({{}, option.valueName, option.help, option.choices});
        if (!option.names.starts_with('-')) continue;
        for (const std::string_view name : split(option.names, ','))
            all.back().names.emplace_back(name);
    }
    return all;
}

Completion completeCommandLine(const std::vector<Command>& commands,
                               std::span<const std::string> typed) {
    if (typed.size() > 1) {
        const auto named = std::ranges::find(commands, typed.front(), &Command::name);
        // Any other first word is an input.
        return completeLastWord(
            completableOptions(named == commands.end() ? summaryCommand() : *named),
            typed.subspan(1));
    }
    const std::string start = typed.empty() ? "" : typed.front();
    const CompletableOption own[] = {{{"--help"}, "", "List the commands"},
                                     {{"--version"}, "", "Print the version"},
                                     {.valueName = "INPUT"}};
    Completion completion = completeLastWord(own, {&start, 1});
    for (const Command& command : commands) {
        if (command.name.starts_with(start))
            completion.words.push_back({command.name, command.summary});
    }
    return completion;
}

int fail(Console& console, std::string_view message, int code) {
    console.err << "roofwalk: " << visibleLine(message) << '\n';
    return code;
}

std::string usageMistake(const CLI::App& app, const CLI::ParseError& error,
                         const std::string& first) {
    if (app.get_subcommands().empty()) {
        return "'" + first +
               (first.starts_with('-') ? "' must follow a command or an input."
                                       : "' is no command and no file.") +
               " See roofwalk --help.";
    }
    // CLI11 would list these backwards.
    const bool hasExtras = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    return (hasExtras ? first + " does not take: " + join(app.remaining(true), " ")
                      : error.what()) +
           ". See roofwalk " + first + " --help.";
}

int runCommand(const Command& command, Console& console) {
    try {
        const int code = command.run(console);
        if (!console.out.flush()) throw Error("Cannot write to standard output.");
        return code;
    } catch (const UsageError& error) {
        return fail(console, error.what(), kExitUsage);
    } catch (const std::bad_alloc&) {
        return fail(console, "There is not enough memory to go on.", kExitFailed);
    } catch (const std::exception& error) {
        return fail(console, error.what(), kExitFailed);
    }
}

}  // namespace

bool namesNoCommand(const std::vector<std::string>& arguments) {
    if (arguments.empty()) return false;
    const std::string& first = arguments.front();
    if (first.starts_with('-')) return first == "-";
    if (std::ranges::any_of(allCommands(), [&](const Command& c) { return c.name == first; }))
        return false;
    // A bare word that is no file is more likely a mistyped command than a missing trace.
    std::error_code ignored;
    return first.find_first_of("./") != std::string::npos ||
           std::filesystem::exists(first, ignored);
}

int run(std::vector<std::string> arguments, Console& console) {
    const std::vector<Command> commands = allCommands();
    if (!arguments.empty() && arguments.front() == kCompleteRequest) {
        console.out << completionText(
            completeCommandLine(commands, std::span(arguments).subspan(1)));
        return kExitDone;
    }
    CLI::App app("Shows where a profiler trace's GPU time went, and what to change.", "roofwalk");
    app.set_version_flag("--version", "roofwalk " ROOFWALK_VERSION);
    app.footer(
        "roofwalk INPUT opens the window, or prints the summary where there is none.\n"
        "roofwalk COMMAND --help lists a command's options.");
    app.require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    for (const Command& command : commands) {
        CLI::App* parser =
            app.add_subcommand(command.name, command.summary)->group("Commands")->footer("");
        for (const Option& option : command.options) addOption(*parser, option);
    }

    if (namesNoCommand(arguments)) arguments.insert(arguments.begin(), "summary");
    const std::string first = arguments.empty() ? "" : arguments.front();
    try {
        std::ranges::reverse(arguments);  // as CLI11 wants them
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        return app.exit(request, console.out, console.err);
    } catch (const CLI::ParseError& error) {
        return fail(console, usageMistake(app, error, first), kExitUsage);
    }
    for (const Command& command : commands) {
        if (app.got_subcommand(command.name)) return runCommand(command, console);
    }
    console.err << app.help();
    return kExitUsage;
}

}  // namespace roofwalk::cli
