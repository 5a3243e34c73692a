#include "analysis/base/format.h"

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "tests/support/catch.h"

namespace roofwalk::test {

TEST_CASE("times have three significant digits and the largest unit that fits", "[base]") {
    CHECK(formatTime(68'688'625ns) == "68.7 ms");
    CHECK(formatTime(1'760ns) == "1.76 µs");
    CHECK(formatTime(999'600ns) == "1.00 ms");
    CHECK(formatTime(9'996ns) == "10.0 µs");
    CHECK(formatTime(12ns) == "12 ns");
    CHECK(formatTime(4000s) == "4,000 s");
}

TEST_CASE("exact microseconds keep every nanosecond", "[base]") {
    CHECK(formatMicros(1'712'195'495'519'689'047ns) == "1712195495519689.047");
    CHECK(formatMicros(-5ns) == "-0.005");
    CHECK(formatExactTime(1'091'391'001ns) == "1,091,391.001 µs");
}

TEST_CASE("a percentage never rounds to none or to all", "[base]") {
    CHECK(formatPercent(0.434) == "43%");
    CHECK(formatPercent(0.0434) == "4.3%");
    CHECK(formatPercent(0.00001) == "<0.1%");
    CHECK(formatPercent(0.99999) == "99.9%");
    CHECK(formatPercent(1) == "100%");
}

TEST_CASE("counts are grouped and nouns agree", "[base]") {
    CHECK(formatCount(-1234567) == "-1,234,567");
    CHECK(counted(1, "kernel") == "1 kernel");
    CHECK(counted(2048, "launch", "launches") == "2,048 launches");
    CHECK(listInWords({"a", "b", "c"}) == "a, b and c");
    CHECK(listInWords({"a", "b", "c", "d"}, 2) == "a, b and 2 more");
}

TEST_CASE("text is cut between characters, and malformed sequences are replaced", "[base]") {
    CHECK(elide("ααααββββ", 4) == "αα…β");
    CHECK(validUtf8("a\xC0\x80µ\xE9,\xED\xA0") == "a\uFFFDµ\uFFFD,\uFFFD");
}

}  // namespace roofwalk::test
