#include <random>

#include "analysis/base/files.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/saved/reopen.h"
#include "analysis/saved/saved_file.h"
#include "analysis/saved/saved_format.h"
#include "tests/analysis/report/report_fixture.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

// Any saved run at all, with every member set or not by chance.
class SavedRunMaker {
public:
    SavedRunMaker(unsigned seed, std::filesystem::path folder)
        : m_random(seed), m_folder(std::move(folder)) {}

    SavedRun run() {
        SavedRun saved{.source = source(), .fingerprint = text(), .query = query()};
        saved.grouping = pick(kGroupings);
        saved.view = text();
        saved.selection = {work(), text(), maybe(filter()), maybe(time()), flag()};
        saved.suppositions = some([this] {
            return SavedSupposition{static_cast<SavedSupposition::Kind>(below(3)), work(),
                                    some([this] { return filter(); }), text()};
        });
        saved.baseline = maybe(source());
        saved.isBaselineAfter = flag();
        saved.notes = some([this] { return note(); });
        return saved;
    }

private:
    std::int64_t below(std::uint64_t limit) {
        return static_cast<std::int64_t>(m_random() % limit);
    }
    bool flag() { return below(2) == 1; }
    Nanos time() { return Nanos(below(std::uint64_t{1} << 61) - (std::int64_t{1} << 59)); }
    std::string id() { return std::to_string(below(1000)); }
    std::vector<std::string> ids() {
        return some([this] { return id(); });
    }

    template <typename Choices>
    typename Choices::value_type pick(const Choices& choices) {
        return choices[below(choices.size())];
    }
    template <typename Value>
    std::optional<Value> maybe(Value value) {
        return flag() ? std::optional(value) : std::nullopt;
    }
    template <typename Make>
    std::vector<std::invoke_result_t<Make>> some(Make make) {
        std::vector<std::invoke_result_t<Make>> items(below(4));
        std::ranges::generate(items, make);
        return items;
    }

    std::string text() {
        constexpr std::array kPieces{"a",  " ",    "\n",     "\n\n",    "\t",   "\"",
                                     "\\", "//",   "/*",     "\"ph\":", "\x1b", "µ",
                                     "注", "🙂", "\u2028", "false",   "0"};
        return join(some([&] { return std::string(pick(kPieces)) + pick(kPieces); }), "");
    }

    std::filesystem::path path() {
        return flag() ? ""
                      : m_folder / pick(std::array{"a b.json", "saved/µ", "saved/in/x", "by/y"});
    }

    Source source() {
        return {
            path(), path(), flag() ? path() : "none", maybe(below(9)), {maybe(below(9)), text()},
            path()};
    }

    Filter filter() {
        const auto kind = static_cast<FilterKind>(below(kSavedFilterKinds.size()));
        return {kind, kind == FilterKind::Regex ? "^a|b$" : text(), flag(),
                static_cast<std::size_t>(kind == FilterKind::Run ? below(9) : 0), text()};
    }

    Query query() {
        const GpuSpec own{.name = "H100 SXM",
                          .bandwidth = 1234e9,
                          .peaks = {{Math::Matrix16, 500e12}},
                          .file = path()};
        return {{maybe(TimeRange{time(), time()}), maybe(StepRange{below(3), below(9)}),
                 maybe(below(3)), flag()},
                some([this] { return filter(); }),
                maybe(flag() ? own : pick(gpuTable()))};
    }

    SavedWork work() { return {text(), ids(), ids()}; }

    Note note() {
        const bool isOnOp = flag();
        return {isOnOp ? Note::On::Op : Note::On::Finding,
                id(),
                tidyNoteText(text()),
                !isOnOp && flag(),
                "t" + text(),
                maybe(pick(kCategories)),
                Nanos(below(1'000'000'000'000)),
                text(),
                maybe(below(3)),
                text(),
                ids(),
                ids()};
    }

    std::mt19937_64 m_random;
    std::filesystem::path m_folder;
};

std::string savedRunMistake(const std::string& members) {
    return errorFrom(
        [&] { parseSavedRun(R"({"source": {"sample": true}, )" + members + "}", "a.roofwalk"); });
}

}  // namespace

TEST_CASE("any saved run reads back as it was, also with CRLF", "[saved]") {
    const TempFolder folder;
    const std::filesystem::path real = std::filesystem::canonical(folder.path());
    const std::filesystem::path file = real / "saved/run.roofwalk";
    for (unsigned seed = 0; seed < 150; ++seed) {
        const SavedRun saved = SavedRunMaker(seed, real).run();
        std::string text;
        for (const char c : savedRunText(saved, file))
            text += c == '\n' && seed % 2 == 1 ? "\r\n" : std::string(1, c);
        INFO("seed " << seed << ": " << text);
        REQUIRE(parseSavedRun(text, file) == saved);
    }
}

TEST_CASE("a saved run finds its trace when both have moved, or only itself", "[saved]") {
    namespace fs = std::filesystem;
    const TempFolder folder;
    const fs::path top = fs::canonical(folder.path());
    folder.write("a/traces/run.json", "");
    writeSavedRun({{top / "a/traces/run.json"}}, top / "a/notes/run.roofwalk");

    fs::copy(top / "a/notes/run.roofwalk", top / "alone.roofwalk");
    CHECK(readSavedRun(top / "alone.roofwalk").source.path == top / "a/traces/run.json");
    fs::copy(top / "a", top / "b", fs::copy_options::recursive);
    CHECK(readSavedRun(top / "b/notes/run.roofwalk").source.path == top / "b/traces/run.json");

    // Through a link to the file, or to its folder.
    fs::create_symlink(top / "b/notes/run.roofwalk", top / "link.roofwalk");
    fs::create_directory_symlink(top / "b/notes", top / "shortcut");
    for (const fs::path& file : {top / "link.roofwalk", top / "shortcut/run.roofwalk"}) {
        writeSavedRun(readSavedRun(file), file);
        CHECK(readSavedRun(file).source.path == top / "b/traces/run.json");
        CHECK_CONTAINS(readTextFile(top / "b/notes/run.roofwalk"), "\"../traces/run.json\"");
    }
    CHECK(fs::is_symlink(top / "link.roofwalk"));

    fs::remove_all(top / "a");
    CHECK_CONTAINS(errorFrom([&] { reopenRun(readSavedRun(top / "alone.roofwalk")); }),
                   "run.json' nor where it was");
}

TEST_CASE("a saved run that cannot be read says where and why", "[saved]") {
    CHECK_CONTAINS(savedRunMistake(R"("format": 2, "new": 1)"),
                   "reads up to format 1; use a newer one");
    CHECK_CONTAINS(savedRunMistake(R"("notes": [{"on": "op", "id": "a", "txet": "b"}])"),
                   "notes[0].txet: unknown key");
    CHECK_CONTAINS(savedRunMistake(R"("notes": [{"on": "op")"), "is not valid JSON: line 1");
    CHECK_CONTAINS(savedRunMistake(R"("window": {"device": 0.5})"), "expected a whole number");
    CHECK_CONTAINS(savedRunMistake(R"("filters": [{"kind": "regex", "text": "("}])"), "filters[0]");
    CHECK_CONTAINS(errorFrom([] { parseSavedRun(R"({"source": {}})", "a"); }),
                   "either \"path\" or \"sample\"");
}

TEST_CASE("a saved run is known by its content, and never replaces a trace", "[saved]") {
    const TempFolder folder;
    const auto renamed =
        folder.write("notes.json", "\uFEFF" + savedRunText({.view = "flame"}, "a"));
    CHECK(isSavedRunFile(renamed));
    CHECK(readSavedRun(renamed).view == "flame");
    const std::string trace = mixedWorkload().json();
    CHECK_FALSE(isSavedRunFile(folder.write("run.json", trace)));

    const auto misnamed = folder.write("trace.roofwalk", trace);
    CHECK_CONTAINS(errorFrom([&] { writeSavedRun({}, misnamed); }), "is a trace");
    CHECK_CONTAINS(errorFrom([&] { readSavedRun(misnamed); }), "It looks like a trace");
    CHECK(readTextFile(misnamed) == trace);

    const Note huge{.id = "a", .text = std::string(4 << 20, 'x')};
    CHECK_CONTAINS(errorFrom([&] { writeSavedRun({.notes = {huge}}, renamed); }),
                   "Nothing was saved");
    CHECK(readSavedRun(renamed).view == "flame");
}

TEST_CASE("what a saved run names and has gone does not stop it from opening", "[saved]") {
    const TempFolder folder;
    const auto trace = folder.write("run.json", mixedWorkload().json());
    const auto gone = folder.path() / "gone";
    const Filter search{.text = "mm"};
    const ReopenedRun run = reopenRun(
        {.source = {trace, gone, gone, 3, {.annotation = "no such mark"}, gone},
         .fingerprint = "0",
         .query = {{TimeRange{1h, 2h}, StepRange{70, 80}, 5}, {search}, GpuSpec{.name = "Z900"}},
         .baseline = Source{gone}});
    CHECK(run.saved.source == Source{trace});
    CHECK(run.saved.query == Query{.filters = {search}});
    CHECK_FALSE(run.saved.baseline);
    const std::vector<std::string> kinds = warningKinds(run.warnings);
    CHECK(kinds.front() == "trace-changed");
    // Three files, the baseline, the GPU, the rank with the steps, and the window's three parts.
    CHECK(std::ranges::count(kinds, "saved-left-out") == 9);
}

}  // namespace roofwalk::test
