#include "analysis/bundle/csv.h"

#include <random>

#include <nlohmann/json.hpp>

#include "analysis/base/unicode.h"
#include "analysis/bundle/python_literal.h"
#include "tests/support/catch.h"

namespace roofwalk::test {
namespace {

constexpr std::string_view kCsvRequired[] = {"name", "Time (µs)"};
constexpr std::string_view kCsvNumeric[] = {"Time (µs)"};

CsvTable csvTableOf(std::string_view text) {
    return {text, "t.csv", {kCsvRequired, kCsvNumeric}};
}

std::vector<double> csvTimes(std::string_view text) {
    const CsvTable table = csvTableOf(text);
    std::vector<double> times;
    for (const CsvTable::Row& row : table.rows())
        times.push_back(table.number(row, "Time (µs)").value());
    return times;
}

TEST_CASE("a CSV reads the same after a spreadsheet has saved it", "[bundle]") {
    const std::string text = GENERATE(
        as<std::string>{}, "name,Time (µs)\na,1234.5\nb,1.250\n",
        "name,Time (µs)\r\na,1234.5\r\nb,1.25", "name,Time (µs)\ra,1234.5\rb,1.25\r",
        "name;Time (µs)\na;1234,5\nb;1,250\n", "name;Time (µs)\na;1.234,5\nb;1,25\n",
        "name;Time (µs)\na;1 234,5\nb;1,25E+00\n", "name,Time (µs)\na,\"1,234.5\"\nb,1.25\n",
        "name\tTime (µs)\na\t1234.5\nb\t1.25\n", "sep=;\nname;Time (µs)\na;1234.5\nb;1.25\n",
        "My ops,\n,\nTime (µs),name\n1234.5,a\n,\n\n1.25,b,,\n",
        "Name , TIME (us)\na , 1234.5\nName , TIME (us)\nb , 1.25\n",
        "name,Time (\xB5s)\na,1234.5\nb,1.25\n", "name;Time (\xB5s)\na;1\240234,5\nb;1,25\n");
    INFO(text);
    CHECK(csvTimes(text) == std::vector{1234.5, 1.25});
}

TEST_CASE("a CSV that cannot be read for certain gets a message with the line and the cause",
          "[bundle]") {
    const auto problem = [](std::string_view text) { return errorFrom([&] { csvTimes(text); }); };
    CHECK_CONTAINS(problem("name;Time (µs)\na;1,250\n"),
                   "line 2: 'Time (µs)' is '1,250', where the mark could");
    CHECK_CONTAINS(problem("name,Time (µs)\na,1.5\nb,1.234.567\n"), "line 3");
    CHECK_CONTAINS(problem("name;Time (µs)\na;134.973.681.640.625\n"), "line 2");
    CHECK_CONTAINS(problem("name,Time (µs)\na,1,5\n"), "3 cells but the header has 2");
    CHECK_CONTAINS(problem("name,Time (µs)\n\"a\nb\",1\nc,soon\n"), "line 4");
    CHECK_CONTAINS(problem("name,Time (µs)\na,-1\n"), "0 or more");
    CHECK_CONTAINS(problem("name,Time (µs)\n\"a,1"), "cut short");
    CHECK_CONTAINS(problem("name,Time (ms)\na,1\n"), "no column 'Time (µs)'");
}

TEST_CASE("each column of a CSV may have its own decimal mark", "[bundle]") {
    constexpr std::string_view kBoth[] = {"a", "b"};
    const CsvTable table("a;b\n1,5;2.25\n1,250;2.500\n", "t.csv", {kBoth, kBoth});
    CHECK(table.number(table.rows()[1], "a") == 1.25);
    CHECK(table.number(table.rows()[1], "b") == 2.5);
}

TEST_CASE("any visible text survives a CSV cell, and none starts a formula", "[bundle]") {
    constexpr std::string_view kAlphabet = "=+-@'\" ,;\t\r\nab";
    std::mt19937 random(5);
    for (int round = 0; round < 500; ++round) {
        std::string name;
        for (auto length = random() % 6; length > 0; --length)
            name += kAlphabet[random() % kAlphabet.size()];
        const std::string line = csvLine(std::vector<std::string>{name, "1"});
        const CsvTable table = csvTableOf("name,Time (µs)\n" + line);
        INFO(line);
        REQUIRE(table.rows().size() == 1);
        CHECK(table.text(table.rows()[0], "name") == visibleLines(name));
        CHECK(trim(table.rows()[0].cells[0]).find_first_of("=+-@") != 0);
    }
}

TEST_CASE("Python literals are read as pandas writes them", "[bundle]") {
    using nlohmann::json;
    CHECK(parsePythonLiteral("((2,\u00A03), (4,), ())") == json::parse("[[2, 3], [4], []]"));
    CHECK(parsePythonLiteral(R"([{'a': np.float64(1.5), "it's": None, 'b': True}])") ==
          json::parse(R"([{"a": 1.5, "it's": null, "b": true}])"));
    CHECK(parsePythonLiteral(R"('\xb5 \'x\'\n')") == "µ 'x'\n");
    for (const char* damaged : {"((2, 3), (4", "['a' 'b']", "[1] x", "", "[,]"}) {
        CHECK(parsePythonLiteral(damaged).is_null());
    }
    CHECK(parsePythonLiteral(std::string(100'000, '[')).is_null());
}

TEST_CASE("Python literals are written as Python reads them", "[bundle]") {
    const auto value = nlohmann::json::parse(R"([[4], [], "a'\\\n", {"k": null}])");
    const std::string literal = pythonLiteral(value, Sequences::AsTuples);
    CHECK(literal == R"(((4,), (), 'a\'\\\x0a', {'k': None}))");
    CHECK(parsePythonLiteral(literal) == value);
}

}  // namespace
}  // namespace roofwalk::test
