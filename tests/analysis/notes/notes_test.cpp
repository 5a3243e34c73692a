#include "analysis/hardware/gpu_table.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/render/markdown.h"
#include "analysis/report/render/terminal.h"
#include "analysis/run/open_run.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/gzip.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// A run with notes applied, as the window and the command line hold one.
struct NotedRun {
    explicit NotedRun(Breakdown of, const Notes& written = {})
        : breakdown(std::move(of)),
          findings(findingsOf(breakdown)),
          notes(placeNotes(written, breakdown, findings)) {
        setDismissed(findings, breakdown, dismissedRows(notes));
    }

    Note onFinding(std::string_view id, std::string text, bool isDismissed = false) const {
        const auto finding = std::ranges::find(findings.ranked, id, &Finding::id);
        REQUIRE(finding != findings.ranked.end());
        Note note = noteOn(breakdown, *finding);
        note.text = std::move(text);
        note.isDismissed = isDismissed;
        return note;
    }
    Note onOp(std::string_view name, std::string text) const {
        Note note = noteOn(breakdown, groupNamed(breakdown, name).id);
        note.text = std::move(text);
        return note;
    }
    std::string summary() const { return summaryMarkdown(breakdown, findings, notes); }
    NoteMatch match() const { return notes.all.at(0).match; }

    Breakdown breakdown;
    Findings findings;
    PlacedNotes notes;
};

// Its findings: 1 unfused-attention, with 2 slow-reduction; 3 exposed-communication; 4 host-sync.
Breakdown sampleToNote() {
    static const auto profile = openRun({});
    return breakDown(profile);
}

struct SoftmaxRun {
    std::int64_t rows = 4096;
    std::string frame = "net.py(30): forward";
    Nanos time = 2ms;  // 0.08 ms would be the roof
};

// Step 1 has a slow softmax, and step 2 only a good matmul.
TraceBuilder softmaxThenMatmul(const SoftmaxRun& run = {}) {
    TraceBuilder trace;
    trace.step(1, [&] {
        trace.frame(run.frame, [&] {
            trace.op("aten::_softmax", {fp32({run.rows, 8192}), scalar("-1"), scalar("False")},
                     {{"softmax_warp", run.time}});
        });
        trace.synchronize();
    });
    trace.step(2, [&] {
        trace.op("aten::mm", {bf16({8192, 8192}), bf16({8192, 8192})}, {{"gemm", 1600us}});
        trace.synchronize();
    });
    return trace;
}

Breakdown softmaxBreakdown(const SoftmaxRun& run = {}, const Query& query = {}) {
    return breakDown(softmaxThenMatmul(run).profile(), query);
}

}  // namespace

TEST_CASE("a note on a finding follows its work into another recording", "[notes]") {
    const Notes notes{NotedRun(softmaxBreakdown()).onFinding("slow-reduction", "known", true)};
    CHECK_FALSE(NotedRun(softmaxBreakdown(), notes).notes.all[0].isFromOtherRun);

    // Another time; another batch size, from a line that has moved; the same op from elsewhere.
    for (const SoftmaxRun& run : {SoftmaxRun{.time = 3ms}, SoftmaxRun{2048, "net.py(41): forward"},
                                  SoftmaxRun{.frame = "head.py(3): score"}}) {
        CHECK(NotedRun(softmaxBreakdown(run), notes).match() == NoteMatch::Present);
    }
    CHECK_CONTAINS(NotedRun(softmaxBreakdown({.time = 3ms}), notes).summary(),
                   "Written on an earlier trace, when it took 2.00 ms (whole trace).");
}

TEST_CASE("a note does not pass to the same rule's finding on other work", "[notes]") {
    const Notes notes{NotedRun(softmaxBreakdown()).onFinding("slow-reduction", "known", true)};
    const NotedRun other(softmaxBreakdown({2048, "head.py(3): score"}), notes);
    CHECK(std::ranges::count(other.findings.ranked, "slow-reduction", &Finding::id) == 1);
    CHECK(other.findings.dismissedRows().empty());
    CHECK(other.match() == NoteMatch::Lost);
    CHECK_CONTAINS(other.summary(), "## Notes that no longer match\n\nOn the dismissed finding");
    CHECK_CONTAINS(other.summary(), "> known");
    CHECK_CONTAINS(lostNotesWarning(other.notes)->message, "1 note no longer matches");
}

TEST_CASE("a range or other peaks hide a note's subject, but do not lose it", "[notes]") {
    const NotedRun whole(softmaxBreakdown());
    const Notes notes{whole.onFinding("slow-reduction", "a"), whole.onOp("aten::_softmax", "b")};
    const Query stepTwo{{.steps = StepRange{2, 2}}};
    GpuSpec slow = chooseGpu("H100 SXM");
    slow.bandwidth = 150e9;  // which 268 MB in 2 ms nearly reach
    for (const Query& query : {stepTwo, Query{.gpu = slow}}) {
        const NotedRun narrowed(softmaxBreakdown({}, query), notes);
        CHECK(narrowed.match() == NoteMatch::Elsewhere);
        CHECK(narrowed.notes.all[1].match == NoteMatch::Present);
        CHECK_FALSE(lostNotesWarning(narrowed.notes));
    }
    // Work that the trace no longer has is lost in any range.
    const NotedRun changed(softmaxBreakdown({2048, "head.py(3): score"}, stepTwo), notes);
    CHECK(changed.notes.that(NoteMatch::Lost).size() == 2);
}

TEST_CASE("a note on an op outlasts rules that give it another id", "[notes]") {
    const TempFolder folder;
    const auto trace = folder.write("run.json", softmaxThenMatmul().json());
    const auto rules = folder.write(
        "rules.json", R"({"rules": [{"ops": ["aten::_softmax"], "category": "norm"}]})");
    const Note note = NotedRun(breakDown(openRun({trace}))).onOp("aten::_softmax", "mine");
    const NotedRun ruled(breakDown(openRun({trace, rules})), {note});
    const OpGroup& group = ruled.breakdown.profile->groups[ruled.notes.all[0].group.value()];
    CHECK(group.name == "aten::_softmax");
    CHECK(group.id != note.id);
}

TEST_CASE("a fingerprint is of what was recorded, and not of the file", "[notes]") {
    const TempFolder folder;
    const std::string text = softmaxThenMatmul().json();
    const auto printOf = [&](const char* name, const std::string& bytes, StepChoice steps = {}) {
        return fingerprintOf(*openRun({.path = folder.write(name, bytes), .steps = steps}));
    };
    const std::string print = printOf("a.json", text);
    CHECK(printOf("b.json.gz", gzipped(text)) == print);
    CHECK(printOf("a.json", text, {.count = 1}) == print);
    CHECK(printOf("a.json", softmaxThenMatmul({.time = 2000'001ns}).json()) != print);
}

TEST_CASE("a dismissed finding takes its parts along, and every number stays", "[notes]") {
    const NotedRun plain(sampleToNote());
    const NotedRun run(sampleToNote(),
                       {plain.onFinding("unfused-attention", "needs scores", true)});
    CHECK(run.findings.dismissedRows() == std::vector<std::size_t>{0, 1});
    CHECK(run.findings.firstFixes->rows == std::vector<std::size_t>{2, 3});
    CHECK(run.findings.headline.verdict == plain.findings.headline.verdict);
    CHECK(run.findings.headline.rest.starts_with("Exposed communication takes"));
    CHECK(run.findings.headline.outlook.starts_with("Fixing that and finding 4 would"));

    const std::string summary = run.summary();
    CHECK_CONTAINS(summary, "| 3 | [exposed-communication]");
    CHECK_FALSE(contains(summary, "| 1 | [unfused-attention]"));
    CHECK_CONTAINS(summary, "Findings 1 and 2 are dismissed.");
    CHECK_CONTAINS(summary, "> needs scores");
    const std::string reduce =
        categoryMarkdown(run.breakdown, run.findings, Category::Reduce, Siblings::All, run.notes);
    CHECK_CONTAINS(reduce, "Nothing to change here but what is dismissed.");
    CHECK_CONTAINS(reduce, "#### 1. unfused-attention\n");  // where links to it lead
    CHECK_CONTAINS(reduce, "> needs scores");
    CHECK_FALSE(contains(reduce, "Path A"));

    Findings restored = run.findings;
    setDismissed(restored, run.breakdown, {});
    CHECK(summaryMarkdown(run.breakdown, restored) == plain.summary());
}

TEST_CASE("a part is dismissed by itself, and all findings can be", "[notes]") {
    const NotedRun plain(sampleToNote());
    const NotedRun run(sampleToNote(), {plain.onFinding("slow-reduction", "", true)});
    CHECK(run.findings.dismissedRows() == std::vector<std::size_t>{1});
    CHECK(run.findings.headline == plain.findings.headline);

    Notes all;
    for (const Finding& finding : plain.findings.ranked)
        all.push_back(plain.onFinding(finding.id, "", true));
    const NotedRun none(sampleToNote(), all);
    CHECK(none.findings.headline.rest == "Nothing large to fix but what is dismissed.");
    CHECK_FALSE(none.findings.firstFixes);
    CHECK_FALSE(none.findings.totalSaving);
    CHECK_CONTAINS(
        renderTerminal(briefSummaryPage({none.breakdown, none.findings, none.notes}), {}),
        "Finding 4 (host-sync)");
}

TEST_CASE("a note stays text, line by line", "[notes]") {
    const doc::Blocks note = doc::quote("# a <b>\n\n\t- [x](y)\n1.\n===\n\x1b[2J");
    CHECK(renderMarkdown(note) ==
          "> \\# a \\<b>  \n>\n> \u00A0\u00A0\u00A0\u00A0\\- \\[x\\](y)  \n> 1\\.  \n> \\===  \n"
          "> \\\\x1b\\[2J  \n\n");
    CHECK(renderTerminal(note, {}) == "> # a <b>\n>\n>     - [x](y)\n> 1.\n> ===\n> \\x1b[2J\n");
}

TEST_CASE("an export carries every note, and its bundle still opens", "[notes]") {
    const NotedRun plain(sampleToNote());
    const NotedRun run(sampleToNote(), {plain.onFinding("exposed-communication", "ask infra"),
                                        plain.onOp("aten::_softmax", "=1+1\nsecond, \"line\"")});
    const TempFolder folder;
    exportReport(run.breakdown, run.findings, folder.path(), {.notes = run.notes});
    auto files = filesBelow(folder.path());
    CHECK_CONTAINS(files["summary.md"], "> ask infra");
    CHECK_CONTAINS(files["summary.md"], "> \\=1+1  \n> second, \"line\"");
    CHECK_CONTAINS(files["category_findings/other_findings.md"], "**Note**\n\n> ask infra");
    CHECK_CONTAINS(files["category_findings/reduce_findings.md"], "> \\=1+1");
    CHECK_FALSE(contains(files["category_findings/gemm_findings.md"], "Notes"));
    const std::string cell = "\"'=1+1\nsecond, \"\"line\"\"\"";
    CHECK_CONTAINS(files["category_data/reduce_ops.csv"], cell);
    const std::array rows{&groupNamed(run.breakdown, "aten::_softmax")};
    CHECK(opsCsv(run.breakdown, rows, run.notes).ends_with("," + cell + "\n"));
    CHECK_CONTAINS(opsCsv(run.breakdown, rows), ",caution\n");

    CHECK(breakDown(openRun({folder.path()})).total.time == run.breakdown.total.time);
    CHECK_NOTHROW(exportReport(plain.breakdown, plain.findings, folder.path()));
}

}  // namespace roofwalk::test
