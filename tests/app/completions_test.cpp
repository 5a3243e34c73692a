#include "analysis/base/text.h"
#include "analysis/hardware/gpu_table.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"

namespace roofwalk::test {
namespace {

using TabAnswer = std::vector<std::string>;

// The kind of paths, then the words without their help.
TabAnswer afterTab(std::vector<std::string> typed) {
    typed.insert(typed.begin(), "__complete");
    const std::string text = runCommandLine(typed).out;
    TabAnswer answer;
    for (const std::string_view line : split(trim(text), '\n'))
        answer.emplace_back(line.substr(0, line.find('\t')));
    return answer;
}

}  // namespace

TEST_CASE("the first word completes to a command or a file", "[completions]") {
    CHECK(afterTab({"su"}) == TabAnswer{"files", "summary"});
    CHECK(afterTab({"--v"}) == TabAnswer{"none", "--version"});
    CHECK(afterTab({}) == afterTab({""}));
}

TEST_CASE("every option in a command's help is completed", "[completions]") {
    const TabAnswer commands = afterTab({""});
    REQUIRE(commands.size() > 10);
    for (const std::string& command : std::span(commands).subspan(1)) {
        const TabAnswer options = afterTab({command, "--"});
        const std::string help = runCommandLine({command, "--help"}).out;
        for (const std::string_view line : split(help, '\n')) {
            const std::size_t start = line.find("--");
            if (start > 8) continue;  // no option's name stands so far right
            const std::string_view name = line.substr(start, line.find(' ', start) - start);
            INFO(command << " " << name);
            CHECK(std::ranges::count(options, name) == 1);
        }
    }
}

TEST_CASE("a value completes to its choices, to paths, or to nothing", "[completions]") {
    CHECK(afterTab({"tree", "t.json", "--by", "l"}) == TabAnswer{"none", "layer", "library"});
    CHECK(afterTab({"tree", "--by=mod"}) == TabAnswer{"none", "module"});
    CHECK(afterTab({"findings", "--category", "sys"}) == TabAnswer{"none", "system"});
    CHECK(afterTab({"ops", "--category", "sys"}) == TabAnswer{"none"});
    CHECK(afterTab({"whatif", "--change", "fa"}) == TabAnswer{"none", "faster:"});
    CHECK(afterTab({"t.json", "--gpu", "h100-s"}) == TabAnswer{"none", "h100-sxm"});
    CHECK(afterTab({"summary", "--gpu", "./"}) == TabAnswer{"files"});
    CHECK(afterTab({"report", "-o", ""}) == TabAnswer{"folders"});
    CHECK(afterTab({"compare", "-o", ""}) == TabAnswer{"files"});
    CHECK(afterTab({"ops", "--json", ""}) == TabAnswer{"files"});
    CHECK(afterTab({"ops", "--search", "-"}) == TabAnswer{"none"});
    CHECK(afterTab({"ops", "--unknown=x"}) == TabAnswer{"none"});
}

TEST_CASE("each GPU that is offered names its own row of the table", "[completions]") {
    const TabAnswer offered = afterTab({"gpus", ""});
    REQUIRE(offered.size() == gpuTable().size() + 1);
    for (std::size_t row = 0; row < gpuTable().size(); ++row)
        CHECK(chooseGpu(offered[row + 1]).name == gpuTable()[row].name);
}

TEST_CASE("there is a script for each of three shells", "[completions]") {
    for (const char* shell : {"bash", "zsh", "fish"})
        CHECK_CONTAINS(runCommandLine({"completions", shell}).out, "__complete");
    const CommandResult other = runCommandLine({"completions", "tcsh"});
    CHECK(other.code == 2);
    CHECK_CONTAINS(other.err, "bash, zsh and fish");
}

}  // namespace roofwalk::test
