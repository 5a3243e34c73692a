#include "analysis/import/kineto/event_layouts.h"

#include <random>

#include <fmt/format.h>

#include "analysis/import/read_trace.h"
#include "tests/support/catch.h"
#include "tests/support/trace_text.h"

namespace roofwalk::test {
namespace {

std::string opAsKinetoPrintsIt(std::string_view name,
                               std::string_view dims = R"([[2, 3], [], {"a": 1}])") {
    return fmt::format(R"({{
    "ph": "X", "cat": "cpu_op", "name": "{}", "pid": 1, "tid": "main",
    "ts": 1712195495519689.047, "dur": 2.5e1,
    "args": {{
      "External id": 7,"Parent": null, "Input Dims": {}, "Input type": ["float", ""], "More": {{"a": 1}}
    }}
  }},)",
                       name, dims);
}

EventParser& taught(EventParser& parser, const std::string& event) {
    parsedText(event, parser);
    return parser;
}

std::size_t bytesKnown(EventParser& parser, std::string_view events) {
    EventBatch batch;
    return parser.readKnown(events, 0, batch);
}

}  // namespace

TEST_CASE("an event is known by its layout, whatever its values", "[trace]") {
    EventParser parser;
    CHECK(bytesKnown(parser, opAsKinetoPrintsIt("a")) == 0);
    taught(parser, opAsKinetoPrintsIt("a"));

    for (const std::string& event :
         {opAsKinetoPrintsIt("aten::a_name_of_more_than_sixteen_bytes", "[]"),
          opAsKinetoPrintsIt("", "null"),
          opAsKinetoPrintsIt(R"(naïve \"\u00e9\\)",
                             "[ [1,\n-2] , [{\"x\" : {}, \"y\": [\"z\"]}] ]")}) {
        INFO(event);
        CHECK(bytesKnown(parser, event) == event.size());
    }
    CHECK_CONTAINS(
        parsedText(opAsKinetoPrintsIt(R"(\"\u00e9\\)", "[[4]]"), parser),
        R"(|"é\|1|main|1712195495519689047|1712195495519714047|7|-1|{"Input Dims":[[4]],"Input type":["float", ""]})");
}

TEST_CASE("an event that needs repair never passes for a known one", "[trace]") {
    EventParser parser;
    taught(parser, opAsKinetoPrintsIt("a"));
    for (const char* name : {"a\"b", "a\nb", "\xFF", R"(C:\path)", R"(\ud800)"})
        CHECK(bytesKnown(parser, opAsKinetoPrintsIt(name)) == 0);
    for (const char* dims : {"[1,]", "[,1]", "[1 2]", "[inf]", "nan", "0x1f", "", "[[1]",
                             "[{1: 2}]", "[{\"a\"}]", "[{\"a\": 1]}"})
        CHECK(bytesKnown(parser, opAsKinetoPrintsIt("a", dims)) == 0);
}

TEST_CASE("a layout that starts like a shorter one is still found", "[trace]") {
    const std::string without = R"({"name": "a", "args": null},)";
    const std::string with = R"({"name": "a", "args": {"correlation": 1}},)";
    EventParser parser;
    taught(parser, GENERATE_REF(without + with, with + without));
    CHECK(bytesKnown(parser, without + with) == without.size() + with.size());
}

TEST_CASE("events whose keys never repeat are all read", "[trace]") {
    std::string text = "[";
    for (int event = 0; event < 200; ++event)
        text += fmt::format(
            R"({{"cat": "kernel", "name": "k", "key {0}": 0, "ts": {0}, "dur": 1}},)", event);
    text.back() = ']';
    const Trace trace = readTraceBytes(text);
    CHECK(trace.gpu.size() == 200);
    CHECK(trace.extent == TimeRange{0us, 200us});
}

TEST_CASE("what a parser has read before never changes what it makes of an event", "[trace]") {
    constexpr std::string_view kPieces("\"\\{}[],: \n0x.-+enu\xC3\xA9\0", 21);
    std::mt19937 random(GENERATE(1U, 2U));
    EventParser experienced;
    taught(experienced, opAsKinetoPrintsIt("a"));
    int known = 0;
    for (int attempt = 0; attempt < 1000; ++attempt) {
        std::string event = opAsKinetoPrintsIt("aten::mm");
        for (auto edits = 1 + random() % 2; edits > 0; --edits) {
            const std::size_t at = random() % event.size();
            const std::size_t removed = random() % 2;
            event.replace(at, removed, kPieces.substr(random() % kPieces.size(), 1));
        }
        if (attempt % 4 == 0) event.resize(random() % event.size());
        INFO(event);
        known += bytesKnown(experienced, event) == event.size() ? 1 : 0;
        EventParser fresh;
        REQUIRE(parsedText(event, experienced) == parsedText(event, fresh));
    }
    CHECK(known > 30);
}

TEST_CASE("a launch has the same facts wherever in the file it is", "[trace]") {
    std::string text = "[";
    for (int event = 0; event < 300; ++event)
        text += fmt::format(
            R"({{"cat": "kernel", "name": "k", "ts": {}, "dur": 1, "args": {{"grid": [2, 1, 1]}}}},)",
            event);
    text.back() = ']';
    const Trace trace = readTraceBytes(text, {}, {.chunkBytes = 5000});
    CHECK(std::ranges::count(trace.gpu.facts, trace.gpu.facts.front()) == 300);
}

}  // namespace roofwalk::test
