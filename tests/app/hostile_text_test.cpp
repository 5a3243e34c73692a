#include <nlohmann/json.hpp>

#include "analysis/base/files.h"
#include "analysis/base/unicode.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {
namespace {

// A terminal's escape in its two forms, a carriage return, and an override of direction.
constexpr std::string_view kActiveCharacters[] = {"\x1B", "\xC2\x9B", "\r", "\xE2\x80\xAE"};

struct HostileTrace {
    HostileTrace() {
        for (const std::string_view character : kActiveCharacters) (name += character) += "2J";
        TraceBuilder builder;
        builder.module(name, [&] {
            builder.frame("x.py(1): " + name, [&] {
                builder.op(name, {fp32({1})}, {{name, 900us}});
            });
        });
        trace = folder.write(name + ".json", builder.json());
    }

    static void checkInert(const std::string& text) {
        INFO(visibleLines(text));
        for (const std::string_view character : kActiveCharacters)
            CHECK_FALSE(contains(text, character));
    }

    std::string name = "evil";
    TempFolder folder;
    std::string trace;
};

TEST_CASE_METHOD(HostileTrace, "no command prints a character that acts on a terminal", "[text]") {
    using Arguments = std::vector<std::string>;
    for (Arguments arguments : std::vector<Arguments>{{"summary", trace},
                                                      {"ops", trace},
                                                      {"findings", trace},
                                                      {"replay", trace},
                                                      {"compare", trace, trace},
                                                      {"ranks", trace},
                                                      {"summary", trace + "x"}}) {
        for (int form = 0; form < 2; ++form, arguments.push_back("--json")) {
            const CommandResult result = runCommandLine(arguments);
            CHECK_FALSE((result.out + result.err).empty());
            checkInert(result.out + result.err);
        }
    }
    const std::string csv = runCommandLine({"ops", trace, "--csv"}).out;
    checkInert(csv);
    CHECK_CONTAINS(csv, "evil\\x1b2J\\x9b2J\\x0d2J\\u202e2J");
}

TEST_CASE_METHOD(HostileTrace, "an export holds no such character, and loses none", "[text]") {
    const std::filesystem::path out = folder.path() / "out";
    REQUIRE(runCommandLine({"report", trace, "-o", out}).code == 0);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(out)) {
        if (entry.is_regular_file()) checkInert(readTextFile(entry));
    }
    for (const std::string& input : {trace, out.string()}) {
        const auto ops = nlohmann::json::parse(runCommandLine({"ops", input, "--json"}).out);
        CHECK(ops["ops"][0]["name"] == name);
    }
}

}  // namespace
}  // namespace roofwalk::test
