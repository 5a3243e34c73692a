#include "analysis/base/completion.h"

#include <algorithm>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

using Paths = Completion::Paths;

const CompletableOption* optionWithValue(std::span<const CompletableOption> options,
                                         std::string_view name) {
    const auto found = std::ranges::find_if(options, [&](const CompletableOption& option) {
        return !option.valueName.empty() && std::ranges::count(option.names, name) > 0;
    });
    return found == options.end() ? nullptr : &*found;
}

Paths pathsTakenBy(const CompletableOption& option) {
    if (option.names.empty()) return option.choices ? Paths::None : Paths::Files;
    if (option.valueName == "DIR") return Paths::Folders;
    return containsAny(option.valueName, {"FILE", "TRACE", "BEFORE"}) ? Paths::Files : Paths::None;
}

Completion completeValue(const CompletableOption& option, std::string_view start) {
    Completion completion{pathsTakenBy(option)};
    if (!option.choices) return completion;
    for (const std::string& choice : option.choices()) {
        if (choice.starts_with(start)) completion.words.push_back({choice});
    }
    // A folder's files would bury the choices, so they wait until no choice fits.
    if (!completion.words.empty()) completion.paths = Paths::None;
    return completion;
}

Completion completeOptionName(std::span<const CompletableOption> options, std::string_view start) {
    Completion completion;
    for (const CompletableOption& option : options) {
        for (const std::string& name : option.names) {
            if (name.starts_with(start)) completion.words.push_back({name, option.help});
        }
    }
    return completion;
}

}  // namespace

Completion completeLastWord(std::span<const CompletableOption> options,
                            std::span<const std::string> typed) {
    const std::string_view word = typed.back();
    if (typed.size() > 1) {
        if (const auto* option = optionWithValue(options, typed[typed.size() - 2]))
            return completeValue(*option, word);
    }
    if (word.starts_with('-')) {
        const std::size_t equals = word.find('=');
        if (equals == std::string_view::npos) return completeOptionName(options, word);
        const auto* option = optionWithValue(options, word.substr(0, equals));
        return option ? completeValue(*option, word.substr(equals + 1)) : Completion{};
    }
    const auto positional =
        std::ranges::find_if(options, [](const auto& option) { return option.names.empty(); });
    return positional == options.end() ? Completion{} : completeValue(*positional, word);
}

std::string completionText(const Completion& completion) {
    std::string text = completion.paths == Paths::Files     ? "files\n"
                       : completion.paths == Paths::Folders ? "folders\n"
                                                            : "none\n";
    for (const Completion::Word& word : completion.words)
        text += word.text + '\t' + word.help + '\n';
    return text;
}

}  // namespace roofwalk
