#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/error.h"
#include "analysis/base/json_file.h"
#include "analysis/base/search_pattern.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/saved/saved_format.h"
#include "analysis/saved/saved_paths.h"

namespace roofwalk {
namespace {

// Each of these takes a member that is left out as empty.
std::string savedTextAt(const JsonValue& object, std::string_view key) {
    const auto value = object.find(key);
    return value ? value->exactText() : "";
}

bool savedFlagAt(const JsonValue& object, std::string_view key) {
    const auto value = object.find(key);
    return value && value->flag();
}

template <typename Parse>
auto savedValueAt(const JsonValue& object, std::string_view key, Parse parse) {
    const auto value = object.find(key);
    return value ? std::optional(std::invoke(parse, *value)) : std::nullopt;
}

template <typename Parse>
auto savedListAt(const JsonValue& object, std::string_view key, Parse parse) {
    std::vector<std::invoke_result_t<Parse, const JsonValue&>> list;
    if (const auto value = object.find(key)) {
        for (const JsonValue& item : value->items()) list.push_back(std::invoke(parse, item));
    }
    return list;
}

// The place of its text among `keys`.
std::size_t savedChoice(const JsonValue& value, std::span<const std::string_view> keys) {
    const auto found = std::ranges::find(keys, toLower(value.text()));
    if (found == keys.end())
        value.fail(
            fmt::format("\"{}\" is none of {}", elide(value.text(), 40), fmt::join(keys, ", ")));
    return found - keys.begin();
}

template <typename Enum, std::size_t Count>
Enum savedChoice(const JsonValue& value, const std::array<Enum, Count>& all,
                 std::string_view (*keyOf)(Enum)) {
    std::array<std::string_view, Count> keys;
    std::ranges::transform(all, keys.begin(), keyOf);
    return all[savedChoice(value, keys)];
}

Nanos parseSavedTime(const JsonValue& value) {
    constexpr std::int64_t kMost = std::int64_t{1} << 62;  // so that two can be subtracted
    const std::int64_t count = value.wholeNumber();
    if (count <= -kMost || count >= kMost) value.fail("it is too large for a time");
    return Nanos(count);
}

std::filesystem::path savedPathAt(const JsonValue& object, std::string_view key,
                                  const std::filesystem::path& file) {
    const auto value = object.find(key);
    if (!value) return {};
    if (value->isText()) return resolvedPath({value->text()}, file);
    value->allowOnly({"relative", "absolute"});
    const SavedPath path{savedTextAt(*value, "relative"), savedTextAt(*value, "absolute")};
    if (path.relative.empty() && path.absolute.empty()) value->fail("it names no file");
    return resolvedPath(path, file);
}

Source parseSavedSource(const JsonValue& value, const std::filesystem::path& file) {
    value.allowOnly(
        {"sample", "path", "rank", "rules", "capture", "source_dir", "step_count", "step_by"});
    if (savedFlagAt(value, "sample") == value.find("path").has_value())
        value.fail("it needs either \"path\" or \"sample\"");
    const auto capture = value.find("capture");
    const bool hasNoCapture = capture && capture->isText() && capture->text() == kNoCapture;
    return {.path = savedPathAt(value, "path", file),
            .rulesFile = savedPathAt(value, "rules", file),
            .capture = hasNoCapture ? kNoCapture : savedPathAt(value, "capture", file),
            .rank = savedValueAt(value, "rank", &JsonValue::wholeNumber),
            .steps = {savedValueAt(value, "step_count", &JsonValue::wholeNumber),
                      savedTextAt(value, "step_by")},
            .sourceDir = savedPathAt(value, "source_dir", file)};
}

Window parseSavedWindow(const JsonValue& value) {
    value.allowOnly({"steps", "warm_only", "range_ns", "device"});
    const auto parseRange = [](const JsonValue& range) {
        range.allowOnly({"start", "end"});
        return TimeRange{parseSavedTime(range["start"]), parseSavedTime(range["end"])};
    };
    const auto parseSteps = [](const JsonValue& steps) {
        steps.allowOnly({"first", "last"});
        return StepRange{steps["first"].wholeNumber(), steps["last"].wholeNumber()};
    };
    return {.range = savedValueAt(value, "range_ns", parseRange),
            .steps = savedValueAt(value, "steps", parseSteps),
            .device = savedValueAt(value, "device", &JsonValue::wholeNumber),
            .warmOnly = savedFlagAt(value, "warm_only")};
}

Filter parseSavedFilter(const JsonValue& value) {
    value.allowOnly({"kind", "text", "excludes", "run", "label"});
    Filter filter{.kind = static_cast<FilterKind>(savedChoice(value["kind"], kSavedFilterKinds)),
                  .text = savedTextAt(value, "text"),
                  .excludes = savedFlagAt(value, "excludes"),
                  .label = savedTextAt(value, "label")};
    if (const auto run = value.find("run")) {
        if (run->wholeNumber() < 1) run->fail("runs are counted from 1");
        filter.run = run->wholeNumber() - 1;
    }
    try {
        const SearchPattern valid(filter.text, filter.kind == FilterKind::Regex);
    } catch (const UsageError& error) {
        std::string_view mistake = error.what();
        value.fail(mistake.substr(0, mistake.find_last_not_of('.') + 1));
    }
    return filter;
}

GpuSpec parseSavedGpu(const JsonValue& value) {
    if (!value.isText()) return gpuOfFile(value);
    // With no peaks, it is left out when the run opens. A newer Roofwalk may know more GPUs.
    const GpuSpec* listed = findGpu(value.text());
    return listed ? *listed : GpuSpec{.name = value.text()};
}

SavedWork parseSavedWork(const JsonValue& value) {
    return {savedTextAt(value, "finding"), value.texts("ops"), value.texts("parts")};
}

SavedSelection parseSavedSelection(const JsonValue& value) {
    value.allowOnly({"title", "finding", "ops", "parts", "subject", "launch_ns", "whole_call"});
    return {.work = parseSavedWork(value),
            .title = savedTextAt(value, "title"),
            .subject = savedValueAt(value, "subject", parseSavedFilter),
            .launch = savedValueAt(value, "launch_ns", parseSavedTime),
            .isWholeCall = savedFlagAt(value, "whole_call")};
}

SavedSupposition parseSavedSupposition(const JsonValue& value) {
    value.allowOnly({"kind", "title", "finding", "ops", "parts", "filters"});
    return {.kind = static_cast<SavedSupposition::Kind>(
                savedChoice(value["kind"], kSavedSuppositionKinds)),
            .work = parseSavedWork(value),
            .filters = savedListAt(value, "filters", parseSavedFilter),
            .subject = savedTextAt(value, "title")};
}

Note parseSavedNote(const JsonValue& value) {
    value.allowOnly({"on", "id", "dismissed", "text", "title", "category", "time_ns", "scope",
                     "rank", "fingerprint", "ops", "sites"});
    const auto parseCategoryKey = [](const JsonValue& key) {
        return savedChoice<Category>(key, kCategories, categoryKey);
    };
    Note note{.on = static_cast<Note::On>(savedChoice(value["on"], kSavedNoteSubjects)),
              .id = value["id"].text(),
              .text = tidyNoteText(join(savedListAt(value, "text", &JsonValue::exactText), "\n")),
              .isDismissed = savedFlagAt(value, "dismissed"),
              .title = savedTextAt(value, "title"),
              .category = savedValueAt(value, "category", parseCategoryKey),
              .time = savedValueAt(value, "time_ns", parseSavedTime).value_or(Nanos{}),
              .scope = savedTextAt(value, "scope"),
              .rank = savedValueAt(value, "rank", &JsonValue::wholeNumber),
              .run = savedTextAt(value, "fingerprint"),
              .ops = value.texts("ops"),
              .sites = value.texts("sites")};
    if (note.isDismissed && note.on == Note::On::Op) value.fail("only a finding can be dismissed");
    if (note.title.empty()) note.title = note.id;
    return note;
}

}  // namespace

SavedRun parseSavedRun(std::string_view text, const std::filesystem::path& file) {
    const JsonValue top = JsonValue::parse(text, "saved run", file);
    top.requireFormat(kSavedRunFormat);
    const auto parseSource = [&](const JsonValue& value) { return parseSavedSource(value, file); };
    const auto parseGroupingKey = [](const JsonValue& key) {
        return savedChoice(key, kGroupings, groupingKey);
    };
    top.allowOnly({"format", "roofwalk", "source", "fingerprint", "notes", "window", "filters",
                   "gpu", "gpu_file", "grouping", "view", "selection", "what_if", "baseline",
                   "baseline_is_after"});
    SavedRun run{
        .source = parseSource(top["source"]),
        .fingerprint = savedTextAt(top, "fingerprint"),
        .query = {savedValueAt(top, "window", parseSavedWindow).value_or(Window{}),
                  savedListAt(top, "filters", parseSavedFilter),
                  savedValueAt(top, "gpu", parseSavedGpu)},
        .grouping = savedValueAt(top, "grouping", parseGroupingKey).value_or(Grouping::Category),
        .view = savedTextAt(top, "view"),
        .selection = savedValueAt(top, "selection", parseSavedSelection).value_or(SavedSelection{}),
        .suppositions = savedListAt(top, "what_if", parseSavedSupposition),
        .baseline = savedValueAt(top, "baseline", parseSource),
        .isBaselineAfter = savedFlagAt(top, "baseline_is_after"),
        .notes = savedListAt(top, "notes", parseSavedNote)};
    if (run.query.gpu) run.query.gpu->file = savedPathAt(top, "gpu_file", file).string();
    return run;
}

}  // namespace roofwalk
