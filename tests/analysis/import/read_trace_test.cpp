#include "analysis/import/read_trace.h"

#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "analysis/import/stream/defects.h"
#include "tests/support/catch.h"
#include "tests/support/gzip.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_text.h"
#include "tests/support/transformer.h"

namespace roofwalk::test {
namespace {

using TraceJson = nlohmann::json;

// Kind, start and end in ns, and name.
using PlainEvent = std::tuple<std::string, std::int64_t, std::int64_t, std::string>;

// Names and arguments that look like the boundaries between events.
TraceJson randomEvent(std::mt19937& random) {
    constexpr std::array kCategoryNames{"kernel", "cpu_op", "python_function", "cuda_runtime",
                                        "ac2g"};
    constexpr std::array kNames{"aten::mm", "},{\"ph\": \"X\"", "a},{", "\\", "naïve 😀", "]}", "\"",
                                ""};
    TraceJson event{{"ph", "X"},
                    {"cat", kCategoryNames[random() % kCategoryNames.size()]},
                    {"name", kNames[random() % kNames.size()]},
                    {"pid", 1},
                    {"tid", random() % 3},
                    {"ts", static_cast<double>(random() % 1'000'000) / 8},
                    {"dur", static_cast<double>(random() % 4000) / 8}};
    if (random() % 2 == 0)
        event["args"] = {{"list", {{{"ph", "X"}}, {{"name", "inner"}}, {{"ts", 1}}}}};
    return event;
}

// The reference: no streaming, no chunks, no repair.
std::multiset<PlainEvent> referenceEvents(const TraceJson& events) {
    std::multiset<PlainEvent> plain;
    for (const TraceJson& event : events) {
        if (event["cat"] == "ac2g") continue;
        const std::int64_t start = std::llround(event["ts"].get<double>() * 1000);
        plain.emplace(event["cat"], start, start + std::llround(event["dur"].get<double>() * 1000),
                      event["name"]);
    }
    return plain;
}

std::multiset<PlainEvent> eventsRead(const Trace& trace) {
    std::multiset<PlainEvent> plain;
    const auto add = [&](const char* kind, TimeRange range, StringId name) {
        plain.emplace(kind, range.start.count(), range.end.count(), trace.strings[name]);
    };
    const auto addSpans = [&](const char* kind, const Spans& spans) {
        CHECK(std::ranges::is_sorted(spans.start));
        for (std::size_t row = 0; row < spans.size(); ++row)
            add(kind, spans.range(row), spans.name[row]);
    };
    for (const Thread& thread : trace.threads) {
        addSpans("python_function", thread.frames);
        addSpans("cpu_op", thread.ops);
        addSpans("cuda_runtime", thread.runtime);
    }
    for (const EventId event : trace.gpu.ids())
        add("kernel", trace.gpu.range(event), trace.gpu.name[event]);
    return plain;
}

std::string refusalOf(std::string_view bytes) {
    return errorFrom([&] { readTraceBytes(bytes); });
}

}  // namespace

TEST_CASE("any chunk size and thread count agree with a plain reader", "[trace]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U, 6U));
    TraceJson document{{"a", {{{"x", 1}}, {{"y", 2}}}},
                       {"z", {{{"ph", "X"}}, {{"cat", "kernel"}}, {{"y", 2}}}}};
    for (int count = 0; count < 400; ++count)
        document["traceEvents"].push_back(randomEvent(random));
    const std::string text =
        document.dump(static_cast<int>(random() % 3) - 1, ' ', random() % 2 == 0);

    const auto expected = referenceEvents(TraceJson::parse(text)["traceEvents"]);
    const std::string whole = traceText(readTraceBytes(text));
    for (int attempt = 0; attempt < 8; ++attempt) {
        const ReadOptions options{static_cast<unsigned>(1 + random() % 4),
                                  1 + random() % (4U << attempt * 2)};
        INFO(options.threads << " threads, chunks of " << options.chunkBytes);
        const Trace trace = readTraceBytes(attempt % 2 == 0 ? text : gzipped(text), {}, options);
        CHECK(eventsRead(trace) == expected);
        CHECK(trace.warnings.empty());
        CHECK(traceText(trace) == whole);
    }
}

TEST_CASE("a file cut at any byte yields just the complete events before the cut", "[trace]") {
    std::mt19937 random(GENERATE(1U, 2U));
    std::string text = std::string(4000, ' ') + R"({"traceEvents": [)";
    const std::size_t listStart = text.size();
    TraceJson events = TraceJson::array();
    std::vector<std::size_t> ends;
    for (int count = 0; count < 8; ++count) {
        events.push_back(randomEvent(random));
        text += (count > 0 ? ", " : "") + events.back().dump();
        ends.push_back(text.size());
    }
    text += "]}";

    for (std::size_t cut = listStart; cut < text.size(); ++cut) {
        INFO("cut at " << cut);
        const auto complete = std::ranges::upper_bound(ends, cut) - ends.begin();
        const auto expected = referenceEvents(TraceJson(events.begin(), events.begin() + complete));
        if (expected.empty()) {
            CHECK_CONTAINS(refusalOf(text.substr(0, cut)), "cut short");
            continue;
        }
        const Trace trace = readTraceBytes(text.substr(0, cut), {}, {1, 150 + cut % 300});
        CHECK(eventsRead(trace) == expected);
        REQUIRE(trace.warnings.size() == 1);
        CHECK(trace.warnings[0].kind == "truncated");
    }
}

TEST_CASE("ordinary forms of a file read the same", "[trace]") {
    TraceBuilder builder;
    addTransformerStep(builder, 1, 1);
    const std::string text = builder.json();
    const auto summary = [](std::string_view bytes) {
        const Trace trace = readTraceBytes(bytes);
        CHECK(trace.warnings.empty());
        CHECK(trace.deviceProperties.size() == 1);
        return eventsRead(trace);
    };
    std::string crlf;
    for (const char c : text) crlf += c == '\n' ? "\r\n" : std::string(1, c);

    const auto expected = summary(text);
    CHECK(summary(TraceJson::parse(text).dump()) ==
          expected);  // minified, with keys in another order
    CHECK(summary(TraceJson::parse(text).dump(1, '\t')) == expected);
    CHECK(summary(crlf) == expected);
    CHECK(summary("\uFEFF" + text) == expected);
    CHECK(summary(gzipped(text.substr(0, 999)) + gzipped("") + gzipped(text.substr(999))) ==
          expected);
    CHECK(summary(gzipped(text) + std::string(512, '\0')) == expected);

    const TempFolder folder;
    CHECK(eventsRead(readTrace(folder.write("prüfung 跟踪.txt", gzipped(text)))) == expected);
}

TEST_CASE("older spellings and text in place of numbers are understood", "[trace]") {
    const Trace trace = readTraceBytes(R"({"traceEvents": [
        {"ph": "X", "cat": "Operator", "name": "ProfilerStep#5", "pid": 9, "tid": "9", "ts": 1, "dur": 90},
        {"ph": "X", "cat": "Operator", "name": "aten::mm", "pid": "9", "tid": 9, "ts": "2.5", "dur": "9", "args": {"Input dims": [[2]]}},
        {"ph": "X", "cat": "Runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 3, "dur": 1, "args": {"Comms Id": 18446744073709551615}},
        {"ph": "X", "cat": "Memset", "name": "Memset", "pid": 3, "tid": "stream 12", "ts": 5, "dur": 0},
        {"ph": "X", "cat": "gpu_user_annotation", "name": "not work", "pid": 3, "tid": 12, "ts": 5, "dur": 9},
        {"ph": "X", "cat": "cuda_sync", "name": "not work", "pid": 3, "tid": 12, "ts": 5, "dur": 9},
        {"ph": "X", "cat": "cpu_instant_event", "name": "[memory]", "pid": 9, "tid": 9, "ts": 5, "dur": 1e15},
        {"ph": "X", "cat": "python_function", "name": "<built-in method to of Tensor object at 0x7f3a>", "pid": 9, "tid": 9, "ts": 2, "dur": 9},
        {"ph": "M", "name": "thread_name", "pid": 9, "tid": 9, "args": {"name": "main"}}]})");
    CHECK(trace.warnings.empty());
    REQUIRE(trace.threads.size() == 1);
    const Thread& thread = trace.threads.front();
    CHECK(trace.strings[thread.name] == "main");
    CHECK(thread.annotations.size() == 1);
    CHECK(thread.ops.range(0) == TimeRange{2500ns, 11500ns});
    CHECK(trace.opFacts[thread.ops.facts[0]].inputs.tensor(0)->dims == Dims{2});
    CHECK(trace.strings[thread.frames.name[0]] == "<built-in method to of Tensor object>");
    REQUIRE(trace.gpu.size() == 1);
    CHECK(trace.devices.front().number == 3);
    CHECK(trace.streams.front().number == 12);
}

TEST_CASE("sync records say what was waited for, and are no work", "[trace]") {
    const Trace trace = readTraceBytes(R"({"traceEvents": [
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaStreamWaitEvent", "pid": 9, "tid": 9, "ts": 3, "dur": 1, "args": {"correlation": 40}},
        {"ph": "X", "cat": "cuda_sync", "name": "Context Sync", "pid": 0, "tid": -1, "ts": 8, "dur": 1, "args": {"stream": -1, "correlation": 52}},
        {"ph": "X", "cat": "cuda_sync", "name": "Stream Wait Event", "pid": 0, "tid": 24, "ts": 3, "dur": 1,
         "args": {"wait_on_stream": 20, "wait_on_cuda_event_record_corr_id": 35, "stream": 24, "correlation": 40}}]})");
    REQUIRE(trace.syncs.size() == 2);
    const StringId process = trace.syncs.front().process;
    CHECK(trace.strings[process] == "0");
    CHECK(trace.syncs[0] == SyncRecord{40, process, 24, 20, 35});
    CHECK(trace.syncs[1] == SyncRecord{52, process});
    CHECK(trace.streams.empty());
    CHECK(trace.ignored.empty());
}

TEST_CASE("the legacy bare list holds ops", "[trace]") {
    const Trace trace = readTraceBytes(
        R"([{"name": "add", "ph": "X", "ts": 2, "dur": 5, "tid": 1, "pid": "CPU functions"}])");
    CHECK(trace.threads.front().ops.size() == 1);
    CHECK(trace.warnings.empty());
}

TEST_CASE("what is not a trace is named", "[trace]") {
    using namespace std::string_literals;
    const auto [bytes, named] = GENERATE(table<std::string, std::string>({
        {"", "it is empty"},
        {" \n", "it is empty"},
        {gzipped(""), "it is empty"},
        {"hello", "not a trace from PyTorch, Nsight Systems or rocprofv3"},
        {R"({"a": 1})", "traceEvents"},
        {R"({"traceEvents": []})", "no PyTorch profiler events"},
        {"\x28\xB5\x2F\xFD\xFF.............", "its zstd data is corrupt"},
        {gzipped(zstdPacked("{}")), "compressed twice"},
        {"\xFD\x37zXZ....", "xz"},
        {gzipped(gzipped("{}")), "gzipped twice"},
        {"\xFF\xFE{\0"s, "UTF-16"},
        {"{\0\"\0"s, "UTF-16"},
        {"\"Index\",\"KernelName\",\"BeginNs\"", "rocprof"},
        {R"(# saved\n{"rocprofiler-sdk-tool": []})", "something before it"},
        {"\n\x10\x12\x0B/device:GPU", "XPlane"},
        {"\n\x04\x08\x01\x10\x02", "Perfetto"},
        {R"({"schema": "1.1.0", "nodes": [{"id": 1}]})", "execution trace"},
        {"\x80\x04\x95..segments", "memory snapshot"},
    }));
    CHECK_CONTAINS(refusalOf(bytes), named);
}

TEST_CASE("zstd is read in any number of frames, and its damage is told", "[trace]") {
    using namespace std::string_literals;
    const std::string text = sampleTrace().json();
    const std::string first = zstdPacked(text.substr(0, text.size() / 2));
    const std::string second = zstdPacked(text.substr(text.size() / 2));
    const std::string skippable = "\x50\x2A\x4D\x18\x02\0\0\0.."s;
    CHECK(traceText(readTraceBytes(skippable + first + skippable + second + "\0\0"s)) ==
          traceText(readTraceBytes(text)));

    const auto warningFor = [](const std::string& bytes) {
        return readTraceBytes(bytes).warnings.at(0).kind;
    };
    CHECK(warningFor(first + second.substr(0, second.size() / 2)) == "truncated");
    CHECK(warningFor(first + second + "more") == "trailing-data");
    CHECK(warningFor(first + second.substr(0, second.size() - 4) + "sum?") == "corrupt-zstd");
}

TEST_CASE("a missing file or a folder is named with the cause", "[trace]") {
    const TempFolder folder;
    CHECK_CONTAINS(errorFrom([&] { readTrace(folder.path() / "gone.json"); }),
                   "gone.json': there is no such file.");
    CHECK_CONTAINS(errorFrom([&] { readTrace(folder.path()); }), "it is a folder");
}

TEST_CASE("the limits on nesting and size are refused by name", "[trace]") {
    const std::string start = R"({"traceEvents": [{"ph": "X", "args": )";
    CHECK_CONTAINS(refusalOf(start + std::string(100'000, '[')), "200 levels");
    CHECK_CONTAINS(refusalOf(start + '"' + std::string(kMaxEventBytes + 1, 'a')), "64 MiB");
}

TEST_CASE("a read reports progress, and stops when asked", "[trace]") {
    const std::string text = sampleTrace().json();
    std::stop_source stop;
    std::uint64_t reports = 0;
    const Job job{stop.get_token(), [&](const Progress& progress) {
                      CHECK(progress.total == text.size());
                      if (++reports == 3) stop.request_stop();
                  }};
    CHECK_THROWS_AS(readTraceBytes(text, job, {1, 4096}), Cancelled);
    CHECK(reports == 3);
    CHECK_THROWS_AS(readTraceBytes(text, job, {4, 4096}), Cancelled);
}

TEST_CASE("events of kinds that nothing uses are counted by kind", "[trace]") {
    const Trace trace = readTraceBytes(R"([
        {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 5, "dur": 1},
        {"ph": "s", "cat": "ac2g", "name": "ac2g", "pid": 1, "tid": 1, "ts": 1},
        {"ph": "f", "cat": "ac2g", "name": "ac2g", "pid": 0, "tid": 7, "ts": 5},
        {"ph": "X", "cat": "new_device_work", "name": "w", "pid": 0, "tid": 7, "ts": 9, "dur": 1},
        {"ph": "M", "name": "process_name", "pid": 1, "tid": 0, "args": {"name": "python"}}])");
    CHECK(trace.ignored ==
          std::map<std::string, std::int64_t>{{"ac2g", 2}, {"new_device_work", 1}});
}

}  // namespace roofwalk::test
