#include "analysis/report/render/html.h"

#include <fmt/format.h>

#include "analysis/report/exhibits.h"
#include "analysis/report/html_files.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/run/open_run.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/memory_runs.h"

namespace roofwalk::test {
namespace {

// Between <main> and </main>.
std::string mainOf(const std::string& html) {
    const std::size_t start = html.find("<main>") + 6;
    return html.substr(start, html.rfind("</main>") - start);
}

// With a bar for each run of tags: "|aten::mm|3|".
std::string wordsOfHtml(const std::string& html) {
    std::string words;
    bool isInTag = false;
    for (const char c : mainOf(html)) {
        if (c == '<' && !words.ends_with('|')) words += '|';
        if (c == '<' || c == '>') isInTag = c == '<';
        if (!isInTag && c != '>' && c != '\n') words += c;
    }
    return words;
}

// What follows each `start`, up to the next double quote.
std::vector<std::string> valuesAfter(std::string_view html, std::string_view start) {
    std::vector<std::string> values;
    for (std::size_t at = 0; (at = html.find(start, at)) != html.npos;) {
        at += start.size();
        values.emplace_back(html.substr(at, html.find('"', at) - at));
    }
    return values;
}

std::string htmlOfRun(const std::shared_ptr<const Profile>& profile, const PageRoom& room = {}) {
    const Breakdown breakdown = breakDown(profile);
    return renderHtml(sharedRunPage({breakdown, findingsOf(breakdown)}, room));
}

// Ten ops, which take 10 ms, 9 ms and so on down to 1 ms.
TraceBuilder tenFallingOps() {
    TraceBuilder trace;
    for (int op = 10; op > 0; --op)
        trace.op("aten::mm", {bf16({64 * op, 4096}), bf16({4096, 4096})}, {{"gemm", op * 1ms}});
    return trace;
}

TEST_CASE("no block lets its text become markup", "[html]") {
    const std::string evil = "</script><x-evil a=\"javascript:1\">&lt;\x1B\xE2\x80\xAE\xFF";
    doc::Table table{.columns = {{evil}}, .rows = {{evil}}, .looks = {{0, {}, evil, {evil}}}};
    const doc::Blocks body =
        doc::paragraph(linked(strong(code(evil)), {Link::To::Op})) + doc::bullets({evil}) +
        doc::facts({{evil, evil}}) + doc::table(table) + doc::codeLines({evil}) + doc::quote(evil) +
        doc::image(evil, {}) + doc::part({evil, evil, evil}) +
        doc::exhibit(doc::Tiles{{{evil, evil, evil, evil}}}) + doc::exhibit(doc::Split{{{evil}}}) +
        doc::exhibit(doc::Legend{{{evil, 0}}}) +
        doc::exhibit(doc::Fold{.title = evil, .detail = evil, .outcome = evil}) +
        doc::exhibit(doc::Outline{{evil}, {{{evil}}}}) +
        doc::exhibit(doc::TimeChart{1ms, {{evil, evil}}, {{evil, {{{0ms, 1ms}, 1ms}}}}});
    std::string html = renderHtml(doc::section(evil, doc::section(evil, body)));

    const std::string safe =
        "&lt;/script&gt;&lt;x-evil a=&quot;javascript:1&quot;&gt;&amp;lt;\\x1b\\u202e\uFFFD";
    CHECK(valuesAfter(html, safe).size() == 32);
    CHECK(valuesAfter(html, "x-evil").size() == 32);
    CHECK(valuesAfter(html, "</script>").size() == 2);
}

TEST_CASE("a link leads only to what is on the page", "[html]") {
    const std::string html = renderHtml(doc::section(
        "Page", doc::paragraph(linked("here", {Link::To::Finding, 0}) +
                               linked("gone", {Link::To::Finding, 1})) +
                    doc::exhibit(doc::Fold{.title = "One", .target = Link{Link::To::Finding, 0}})));
    CHECK_CONTAINS(mainOf(html), "<p><a href=\"#finding-1\">here</a>gone</p>");
}

TEST_CASE("a page's links all land, and it names nothing to load", "[html]") {
    const TraceBuilder trace = GENERATE(mixedWorkload(), allocatingRun());
    const std::size_t most = GENERATE(1, 100);
    const std::string html = htmlOfRun(trace.profile(), {most, most, most, 100});
    const std::vector<std::string> ids = valuesAfter(html, " id=\"");
    for (const char* attribute : {"href=\"", "data-link=\""}) {
        for (const std::string& address : valuesAfter(html, attribute))
            CHECK(std::ranges::count(ids, address.substr(1)) == 1);
    }
    CHECK_FALSE(containsAny(html, {" src=", "url(", "@import"}));
    CHECK(contains(html, "content=\"default-src 'none';"));
}

TEST_CASE("what a page leaves out is counted, and the totals stay whole", "[html]") {
    const std::string words =
        wordsOfHtml(htmlOfRun(tenFallingOps().profile(), {.rows = 3, .treeRows = 4}));
    // 7 + 6 + … + 1 = 28 of 55 ms.
    CHECK_CONTAINS(words, "|and 7 more|28.0 ms|51%|7|All 10|55.0 ms|100%|10|");
    CHECK_CONTAINS(words, "Left out: 7 minor op groups, with 28.0 ms.");
    // The tree's four rows are GEMM, aten::mm, the 10 ms shape and its kernel.
    CHECK_CONTAINS(words, "|and 9 more|9|45.0 ms|82%|");
}

TEST_CASE("findings past the cap are counted", "[html]") {
    const Breakdown breakdown = breakDown(mixedWorkload().profile());
    Findings findings = findingsOf(breakdown);
    Finding small = findings.ranked.front();
    small.time = 1ms;
    small.steadyTime = 1ms;
    findings.ranked.insert(findings.ranked.end(), 3, small);
    CHECK_CONTAINS(
        wordsOfHtml(renderHtml(sharedRunPage({breakdown, findings}, {findings.ranked.size() - 3}))),
        "And 3 more findings, covering at most 3.00 ms.");
}

TEST_CASE("a note shows at its op or finding, even past the cap", "[html]") {
    const Breakdown breakdown = breakDown(openRun({}));
    Findings findings = findingsOf(breakdown);
    Notes notes{noteOn(breakdown, breakdown.groups.back().id),
                noteOn(breakdown, findings.ranked.at(3)), noteOn(breakdown, findings.ranked.at(2))};
    notes[0].text = "Ask <Kim>\n  first";
    notes[1].text = "Mine";
    notes[2].text = "Known";
    notes[2].isDismissed = true;
    const PlacedNotes placed = placeNotes(notes, breakdown, findings);
    setDismissed(findings, breakdown, dismissedRows(placed));
    const std::string html = renderHtml(sharedRunPage({breakdown, findings, placed}, {1, 1}));
    const auto part = [&](const std::string& id, std::string_view end) {
        const std::size_t start = html.find("id=\"" + id + '"');
        return html.substr(start, html.find(end, start) - start);
    };
    CHECK_CONTAINS(part(fmt::format("op-{}", breakdown.groups.size()), "</tr>"),
                   "<blockquote>Ask &lt;Kim&gt;\n  first<");
    CHECK_CONTAINS(part("finding-4", "</details>"), "<blockquote>Mine<");
    CHECK_CONTAINS(part("finding-3", "</details>"), "It is dismissed.</p>\n<blockquote>Known<");
}

TEST_CASE("the renderer cuts a long list or text, and says so", "[html]") {
    const doc::Blocks page = doc::section(
        "Page", doc::bullets({"a", "b", "c", "d", "e"}) + doc::paragraph(std::string(99, 'x')));
    CHECK(wordsOfHtml(renderHtml(page, {2, 7})) == "|Page|a|b|And 3 more.|xxxx…xx|");
}

TEST_CASE("the timeline is of the warm step nearest to the median", "[html]") {
    TraceBuilder trace;
    int number = 0;
    for (const Nanos time : {50ms, 12ms, 10ms, 11ms})
        trace.step(number++, [&] { trace.op("aten::mm", {}, {{"gemm", time}}); });
    const std::string html = htmlOfRun(trace.profile());
    CHECK_CONTAINS(wordsOfHtml(html),
                   "|Step 3| takes 11.0 ms. Of the 3 warm steps, it is nearest to the median.");
    CHECK_CONTAINS(wordsOfHtml(html), "Nothing is merged.");
    const std::vector<std::string> times = valuesAfter(html, "data-time=\"");
    CHECK(std::ranges::count(times, "11.0 ms") == 2);  // the heading, and the kernel
    CHECK(std::ranges::count(times, "10.0 ms") == 0);
}

TEST_CASE("neither of two steps is called their median", "[html]") {
    TraceBuilder trace;
    SECTION("on the GPU") {
        int number = 0;
        for (const Nanos time : {50ms, 12ms, 10ms})
            trace.step(number++, [&] { trace.op("aten::mm", {}, {{"gemm", time}}); });
        CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())), "It is one of 2 warm steps.");
    }
    SECTION("on the host") {
        for (const int number : {0, 1}) trace.step(number, [&] { trace.op("aten::mm", {}, {}); });
        CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())), "the shorter of 2 steps");
    }
}

TEST_CASE("a page explains only the marks that it shows", "[html]") {
    const Breakdown breakdown = breakDown(openRun({}));
    Findings findings = findingsOf(breakdown);
    const auto words = [&] {
        return wordsOfHtml(renderHtml(sharedRunPage({breakdown, findings}, {})));
    };
    CHECK_CONTAINS(words(), "A time after an arrow is predicted");
    CHECK_CONTAINS(words(), "“Of roof” is");
    CHECK_FALSE(contains(words(), "Borrowed arguments"));
    for (Finding& finding : findings.ranked) {
        if (finding.prediction) finding.prediction->step.likely = *breakdown.stepModel.step;
    }
    CHECK_FALSE(contains(words(), "after an arrow"));
}

TEST_CASE("a kernel's grids add up to it, though two groups launch it", "[html][tree]") {
    const auto grid = [](int size) {
        return fmt::format(R"("grid": [{}, 1, 1], "block": [128, 1, 1])", size);
    };
    TraceBuilder trace;
    trace.op("aten::mm", {}, {{"gemm", 5ms, grid(40)}, {"gemm", 3ms, grid(8)}});
    trace.op("aten::mm", {}, {{"gemm", 2ms, grid(2)}, {"split_k", 1ms}});
    CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())), "|grid 2, block 128|1|2.00 ms|18%|");
}

TEST_CASE("a host that had run ahead is drawn on a clock of its own", "[html]") {
    TraceBuilder trace;
    for (int step = 0; step < 2; ++step)
        trace.step(step, [&] { trace.op("aten::mm", {}, {{"gemm", step == 0 ? 30ms : 10ms}}); });
    trace.step(2, [&] { trace.op("aten::mm", {}, {{"gemm", 10ms}}); });
    CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())),
                   "The host began this step 30.0 ms before");
}

TEST_CASE("a crowded timeline merges its bars, and loses no kernel", "[html]") {
    TraceBuilder trace;
    for (int kernel = 0; kernel < 300; ++kernel) trace.unlaunched({"tiny", 10us});
    const std::string html = htmlOfRun(trace.profile(), {.bars = 20});
    const std::vector<std::string> counts = valuesAfter(html, "data-count=\"");
    const auto bars = std::ssize(valuesAfter(html, "data-time=\"")) - 1;  // less the heading
    std::int64_t kernels = bars - std::ssize(counts);
    for (const std::string& count : counts) kernels += std::stoi(count);
    CHECK(bars <= 20);
    CHECK(kernels == 300);
    CHECK_CONTAINS(wordsOfHtml(html), "are merged into one bar");
}

TEST_CASE("the timeline keeps the busiest streams, and sums the rest", "[html]") {
    TraceBuilder trace;
    for (int stream = 1; stream <= 15; ++stream)
        trace.launch({std::string(stream, 'k'), stream * 1ms, "", stream});
    const std::string words = wordsOfHtml(htmlOfRun(trace.profile()));
    CHECK_CONTAINS(words, "Left out: 3 more lanes of GPU work, with 6.00 ms.");
    CHECK_CONTAINS(words, "|Stream 4|");
}

TEST_CASE("a page says why it lacks a part", "[html]") {
    TraceBuilder trace;
    SECTION("shapes and steps") {
        trace.op("aten::mm", {}, {{"gemm", 1ms}});
        const std::string words = wordsOfHtml(htmlOfRun(trace.profile()));
        CHECK_CONTAINS(
            words, "has no shapes, so this page has no roofline. Record with |record_shapes=True");
        CHECK_CONTAINS(words, "No steps were found, so the whole run is drawn.");
    }
    SECTION("GPU work") {
        trace.op("aten::mm", {fp32({8, 8}), fp32({8, 8})}, {});
        CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())),
                       "has no GPU work, so this page has no roofline.");
    }
    SECTION("a known GPU") {
        trace = tenFallingOps();
        trace.setHeader(R"("deviceProperties": [{"id": 0, "name": "Mystery 9000"}])");
        CHECK_CONTAINS(wordsOfHtml(htmlOfRun(trace.profile())),
                       "has no GPU peaks, so this page has no roofs.");
    }
}

TEST_CASE("a page stays under 2 MB, however long the names and many the ops", "[html]") {
    TraceBuilder trace;
    const std::string name(60, '&');  // five bytes each, once escaped
    for (int op = 0; op < 510; ++op) {
        const std::string own = fmt::format("{}{}{}", op, name, op);
        trace.op(own, {}, {{own, 1ms}});
    }
    const Breakdown breakdown = breakDown(trace.profile());
    Findings findings = findingsOf(breakdown);
    findings.unflagged.assign(25, std::string(16'000, '&'));
    const std::string html = runHtml({breakdown, findings});
    CHECK(html.size() < 2'000'000);
    CHECK(contains(wordsOfHtml(html), "|All 510|510 ms|100%|510|"));
}

}  // namespace
}  // namespace roofwalk::test
