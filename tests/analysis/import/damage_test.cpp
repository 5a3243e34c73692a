#include <fmt/format.h>

#include "analysis/import/kineto/micros.h"
#include "analysis/import/read_trace.h"
#include "tests/support/catch.h"
#include "tests/support/gzip.h"
#include "tests/support/queries.h"
#include "tests/support/trace_text.h"

namespace roofwalk::test {
namespace {

using Kinds = std::vector<std::string>;

std::string kernelAt(int start, std::string_view name = "k",
                     std::string_view args = R"("stream": 7)") {
    return fmt::format(
        R"({{"ph": "X", "cat": "kernel", "name": "{}", "pid": 0, "tid": 7, "ts": {}, "dur": 5, "args": {{{}}}}})",
        name, start, args);
}

// `middle` between enough sound kernels to reach the parallel part of the reader.
std::string amidKernels(std::string_view middle) {
    std::string text = R"({"traceEvents": [)";
    for (int place = 0; place < 60; ++place) text += kernelAt(10 + place) + ",\n";
    text.append(middle) += ",\n";
    for (int place = 0; place < 9; ++place) text += kernelAt(200 + place) + ",\n";
    return text + kernelAt(300) + R"(], "deviceProperties": [{"name": "last"}]})";
}
constexpr std::size_t kSoundKernels = 70;
constexpr EventId kMiddleKernel{60};

// Also checks that the way the file is cut up makes no difference.
Trace readEveryWay(std::string_view text) {
    Trace whole = readTraceBytes(text);
    for (const std::size_t chunkBytes : {37, 301}) {
        CHECK(traceText(readTraceBytes(text, {}, {3, chunkBytes})) == traceText(whole));
    }
    return whole;
}

}  // namespace

TEST_CASE("a damaged name is repaired, and its event kept", "[trace]") {
    const auto [written, meant, kind] = GENERATE(table<std::string, std::string, std::string>({
        {R"({"mode": "train", "amp": "on"}(7): f)", R"({"mode": "train", "amp": "on"}(7): f)",
         "unescaped-quote"},
        {R"(say "hi)", R"(say "hi)", "unescaped-quote"},
        {"a\nb\tc", "a\nb\tc", "control-character"},
        {"a\x90\xFE", "a\uFFFD\uFFFD", "invalid-utf8"},
        {R"(torch\nn\modules\a.py)", R"(torch\nn\modules\a.py)", "bad-escape"},
        {R"(C:\work\)", R"(C:\work\)", "bad-escape"},
        {R"(\ud800)", R"(\ud800)", "bad-escape"},
    }));
    const Trace trace = readEveryWay(amidKernels(kernelAt(100, written)));
    REQUIRE(trace.gpu.size() == kSoundKernels + 1);
    CHECK(trace.strings[trace.gpu.name[kMiddleKernel]] == meant);
    CHECK(warningKinds(trace.warnings) == Kinds{kind});
}

TEST_CASE("a damaged argument is dropped, and the others kept", "[trace]") {
    const auto [args, kind] = GENERATE(table<std::string, std::string>({
        {R"("rate": inf, "correlation": 9)", "bare-value"},
        {R"("rate": -nan, "correlation": 9)", "bare-value"},
        {R"("rate": N/A, "correlation": 9)", "bare-value"},
        {R"("src": 0x7f30aa, "correlation": 9)", "bare-value"},
        {R"("grid": [1, inf], "correlation": 9)", "bare-value"},
        {R"("Process Group Description": , "correlation": 9)", "missing-value"},
        {R"(, "correlation": 9)", "misplaced-comma"},
        {R"("correlation": 9, )", "misplaced-comma"},
        {"\"note\": \"a\tb\", \"correlation\": 9", "control-character"},
    }));
    const Trace trace = readEveryWay(amidKernels(kernelAt(100, "k", args)));
    REQUIRE(trace.gpu.size() == kSoundKernels + 1);
    CHECK(trace.gpu.correlation[kMiddleKernel] == 9);
    CHECK(warningKinds(trace.warnings) == Kinds{kind});
}

TEST_CASE("a warning counts its kind and gives the first byte", "[trace]") {
    const std::string bad = kernelAt(100, "k", R"("rate": inf)");
    const std::string text = amidKernels(bad + "," + bad);
    const Trace trace = readEveryWay(text);
    REQUIRE(trace.warnings.size() == 1);
    CHECK(trace.warnings[0].count == 2);
    CHECK(trace.warnings[0].firstByte == text.find("inf"));
}

TEST_CASE("an event beyond repair is skipped alone", "[trace]") {
    const std::string wreck =
        GENERATE(as<std::string>(), R"({"ph": "X", "cat": "kernel", "name": "cut)",
                 R"({"ph": "X", "cat" @@ "args": {"name": "inner"}})",
                 R"({"ph": "X", "cat": "kernel", "name": "a)" + std::string(500, '\0') +
                     R"(b", "ts": 1, "dur": 1})",
                 R"({"ph": "X", "cat": "kernel", "id": 2"kernel", "name": "b", "ts": 1, "dur": 1})",
                 R"({"ph": "X", "cat": "kernel", "id": 2)" + std::string(50, '\0') +
                     R"(7, "ts": 1, "dur": 1})",
                 "42");
    const Trace trace = readEveryWay(amidKernels(wreck));
    CHECK(trace.gpu.size() == kSoundKernels);
    CHECK(warningKinds(trace.warnings) == Kinds{"skipped-event"});
    CHECK(trace.deviceProperties.size() == 1);
}

TEST_CASE("impossible times are set aside", "[trace]") {
    const auto withTimes = [](std::string_view times) {
        return readEveryWay(amidKernels(
            fmt::format(R"({{"ph": "X", "cat": "kernel", "name": "k", "pid": 0, {}}})", times)));
    };
    const Trace negative = withTimes(R"("ts": 100, "dur": -100)");
    CHECK(negative.gpu.duration(kMiddleKernel) == 0ns);
    CHECK(warningKinds(negative.warnings) == Kinds{"negative-duration", "lost-duration"});
    CHECK(warningKinds(withTimes(R"("ts": 100)").warnings) == Kinds{"bad-time"});
    CHECK(warningKinds(withTimes(R"("dur": 1)").warnings) == Kinds{"bad-time"});
    CHECK(warningKinds(withTimes(R"("ts": 100, "dur": 1e30)").warnings) == Kinds{"bad-time"});
}

TEST_CASE("damage around the event list loses no event", "[trace]") {
    const std::string two = kernelAt(1) + ", " + kernelAt(9);
    const auto [before, after, kind] = GENERATE(table<std::string, std::string, std::string>({
        {R"({"traceEvents": [)", ",]}", "misplaced-comma"},
        {R"({"traceEvents": [)", ",", "truncated"},
        {R"({"traceEvents": [)", R"(, {"ph": "X", "na)", "truncated"},
        {"[", ",\n", "truncated"},
        {R"({"traceEvents": [)", R"(], "INFO": ["record "id": 12, "stream": 7"]})",
         "unescaped-quote"},
        {R"({"INFO": ["a "b" c"], "traceEvents": [)", "]}", "unescaped-quote"},
        {R"({"INFO": @ # [, "traceEvents": [)", "]}", "skipped-metadata"},
        {R"({"traceEvents": [)", R"(]}{"traceEvents": []})", "trailing-data"},
    }));
    const Trace trace = readEveryWay(before + two + after);
    CHECK(trace.gpu.size() == 2);
    CHECK(warningKinds(trace.warnings) == Kinds{kind});
}

TEST_CASE("a gzip stream that is cut or corrupt yields what it can", "[trace]") {
    const std::string packed = gzipped(amidKernels(kernelAt(100)));
    const Trace cut = readTraceBytes(packed.substr(0, packed.size() - 40));
    CHECK(cut.gpu.size() > kSoundKernels / 2);
    CHECK(warningKinds(cut.warnings) == Kinds{"truncated"});

    std::string wrongChecksum = packed;
    wrongChecksum[packed.size() - 6] ^= 1;
    const Trace corrupt = readTraceBytes(wrongChecksum);
    CHECK(corrupt.gpu.size() == kSoundKernels + 1);
    CHECK(warningKinds(corrupt.warnings) == Kinds{"corrupt-gzip"});
}

TEST_CASE("times are read to the nanosecond", "[trace]") {
    CHECK(parseMicros("1712195495519689.047") == 1'712'195'495'519'689'047ns);
    CHECK(parseMicros("1419247333432.36") == 1'419'247'333'432'360ns);
    CHECK(parseMicros("1.4192473334e12") == 1'419'247'333'400'000ns);
    CHECK(parseMicros("0.0015") == 2ns);
    CHECK(parseMicros("-2.5E-2") == -25ns);
    CHECK_FALSE(parseMicros("9999999999999999.999"));
    CHECK_FALSE(parseMicros("1."));
    CHECK_FALSE(parseMicros("1234:678"));
    CHECK_FALSE(parseMicros("1234567/"));
    CHECK_FALSE(parseMicros("soon"));
}

}  // namespace roofwalk::test
