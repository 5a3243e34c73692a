#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What Tab offers in a shell. The scripts in resources/install/completions know no option: they
// run the program with kCompleteRequest and the words typed so far, the last of them unfinished.
namespace roofwalk {

constexpr std::string_view kCompleteRequest = "__complete";

// A function, so that a list which is costly to make slows no other run.
using Choices = std::function<std::vector<std::string>()>;

struct CompletableOption {
    std::vector<std::string> names;  // "-o" and "--output"; none for a positional argument
    std::string valueName;           // empty for a flag; DIR, FILE, TRACE and BEFORE are paths
    std::string help;
    Choices choices;
};

struct Completion {
    enum class Paths { None, Folders, Files };
    struct Word {
        std::string text;
        std::string help;
    };
    Paths paths = Paths::None;  // which the shell lists itself
    std::vector<Word> words;
};

// `typed` starts after the program or its command, and is not empty.
Completion completeLastWord(std::span<const CompletableOption> options,
                            std::span<const std::string> typed);

// A line of "none", "folders" or "files", then a line for each word: it, a tab, and its help.
std::string completionText(const Completion& completion);

}  // namespace roofwalk
