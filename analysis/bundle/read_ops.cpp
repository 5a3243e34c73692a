#include "analysis/bundle/read_ops.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/format.h"
#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/base/time_total.h"
#include "analysis/base/unicode.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/csv.h"
#include "analysis/bundle/place_row.h"
#include "analysis/bundle/python_literal.h"
#include "analysis/ops/args_json.h"

namespace roofwalk::bundle {
namespace {

using nlohmann::json;

constexpr std::string_view kRequiredColumns[] = {kName, kCalls, kTime};
constexpr std::string_view kNumericColumns[] = {kTime,      kMeanTime,  kCpuTime,
                                                kGigaFlops, kMebibytes, kPercentage};
constexpr std::string_view kNameColumns[] = {kName, kKernels, kEntryPoint, kCallStack};
constexpr double kLongestMicros = 1e12;  // 11 days
// Kernels can overlap, but not so much that their sum is this far from the row's time.
constexpr double kImplausibleRatio = 100;

Nanos nanosOfMicros(double micros) {
    return Nanos{std::llround(micros * 1e3)};
}

// TraceLens nests a list for each branch to a kernel. Finds the frames that lead to `kernel`.
std::vector<std::string> framesTo(const json& stack, std::string_view kernel, bool& reached) {
    std::vector<std::string> frames;
    for (const json& entry : stack) {
        if (entry.is_array()) {
            const std::vector<std::string> branch = framesTo(entry, kernel, reached);
            if (reached) frames.insert(frames.end(), branch.begin(), branch.end());
        } else if (entry.is_string()) {
            reached = &entry == &stack.back() && entry.get_ref<const std::string&>() == kernel;
            if (!reached) frames.push_back(entry.get<std::string>());
        }
        if (reached) break;
    }
    return frames;
}

// A parent chain is nearest first, and may name a module bare: "Qwen2DecoderLayer_0".
std::vector<std::string> framesOfParentChain(const json& chain) {
    std::vector<std::string> frames;
    for (auto entry = chain.rbegin(); entry != chain.rend(); ++entry) {
        const std::string name =
            entry->is_string() ? entry->get<std::string>() : textField(*entry, "name");
        if (name.empty()) continue;
        const bool isBareModule = name[0] >= 'A' && name[0] <= 'Z' &&
                                  name.find_first_of(" :#(./") == std::string::npos &&
                                  !contains(name, "Backward");
        frames.push_back(isBareModule ? "nn.Module: " + name : name);
    }
    return frames;
}

// Makes the routes add up to the row exactly, keeping their proportions.
void apportion(std::vector<Route>& routes, const Tally& whole) {
    Nanos listed{};
    for (const Route& route : routes) listed += route.tally.time;
    Nanos given{};
    Nanos passed{};
    for (Route& route : routes) {
        passed += route.tally.time;
        const Nanos upTo =
            passed == listed ? whole.time : scaled(whole.time, share(passed, listed));
        route.tally = {.events = route.tally.events, .time = upTo - given};
        given = upTo;
    }
    routes.front().tally.calls = whole.calls;
    routes.front().tally.cpuTime = whole.cpuTime;
}

class OpsFileReader {
public:
    OpsFileReader(const std::filesystem::path& path, const Rules& rules, Vendor vendor)
        : m_path(path),
          m_table(readTextFile(path), path, {kRequiredColumns, kNumericColumns}),
          m_rules(rules),
          m_vendor(vendor) {}

    OpsFile read() {
        m_file.isOurs = m_table.has(kId);
        readTree();
        for (const CsvTable::Row& cells : m_table.rows()) {
            if (const std::optional<Tally> tally = tallyOf(cells)) {
                m_file.rows.push_back(rowOf(cells, *tally));
            }
        }
        warnOfLines("bundle-rows-skipped", m_skippedLines,
                    "left out for want of a name or a kernel time");
        warnOfLines("bundle-cells-damaged", m_damagedLines,
                    "with shapes, kernels or a call stack that cannot be read, which a "
                    "spreadsheet causes by cutting long cells");
        warnOfLines("bundle-not-utf8", m_garbledLines,
                    "in which a name lost a character, as the file was not saved as UTF-8");
        return std::move(m_file);
    }

private:
    void readTree() {
        try {
            const std::string name = categoryOfFile(m_path) + std::string(kTreeSuffix);
            m_tree = readJsonFile(m_path.parent_path() / name);
        } catch (const Error& error) {
            m_file.warnings.push_back(
                {"bundle-tree-damaged",
                 fmt::format("{} Its parent chains are left out.", error.what())});
        }
    }

    // Nothing for a row that is not an op.
    std::optional<Tally> tallyOf(const CsvTable::Row& cells) {
        const std::string name = toLower(trim(m_table.text(cells, kName)));
        const bool isBare =
            m_table.text(cells, kCategory).empty() && m_table.text(cells, kKernels).empty();
        if (isBare && isOneOf(name, {"total", "totals", "grand total", "subtotal"})) return {};
        const std::optional<double> time = m_table.number(cells, kTime);
        if (name.empty() || !time) {
            m_skippedLines.push_back(std::to_string(cells.line));
            return {};
        }
        const double calls = m_table.number(cells, kCalls).value_or(0);
        if (calls < 1 || calls > 1e12 || calls != std::floor(calls)) {
            m_table.reject(cells, fmt::format("'{}' must be a whole number of 1 or more", kCalls));
        }
        if (*time > kLongestMicros) rejectTime(cells);
        const double cpuTime =
            std::min(m_table.number(cells, kCpuTime).value_or(0), kLongestMicros);
        return Tally{.calls = std::llround(calls),
                     .time = nanosOfMicros(*time),
                     .cpuTime = nanosOfMicros(cpuTime)};
    }

    Row rowOf(const CsvTable::Row& cells, const Tally& tally) {
        if (hasLostCharacter(cells)) m_garbledLines.push_back(std::to_string(cells.line));
        const std::string name(m_table.text(cells, kName));
        const json& entry = treeEntry(cells, name);
        const json& detail = field(entry, kOwnKey);
        Row row = parseRowDetail(detail);
        // The CSV spells control characters out; the tree file has the name as recorded.
        const std::string recorded = textField(entry, "op_name");
        row.group.name = recorded.empty() ? name : recorded;
        row.group.args = argumentsOf(cells);

        requireTimesToAddUp(cells, row.routes);
        // The CSV has the last word: someone may have edited it.
        Tally stored;
        for (const Route& route : row.routes) stored += route.tally;
        if (row.routes.empty() || stored.time != tally.time || stored.calls != tally.calls) {
            row.routes = routesOf(cells, entry, tally);
        }
        const std::string_view category = m_table.text(cells, kCategory);
        const RowClaims claims{
            .isOurs = m_file.isOurs,
            .hasDetail = detail.is_object(),
            .category = toLower(category.empty() ? categoryOfFile(m_path) : trim(category)),
            .kind = toLower(trim(m_table.text(cells, kKind))),
            .cost = statedCost(cells)};
        placeRow(row, claims, m_rules, m_vendor);
        return row;
    }

    bool hasLostCharacter(const CsvTable::Row& cells) const {
        return !m_table.wasUtf8() &&
               std::ranges::any_of(kNameColumns, [&](std::string_view column) {
                   return contains(m_table.text(cells, column), "\uFFFD");
               });
    }

    const json& treeEntry(const CsvTable::Row& cells, std::string_view name) const {
        static const json kNoEntry;
        std::string uid(trim(m_table.text(cells, kUid)));
        if (uid.ends_with(".0") || uid.ends_with(",0")) uid.resize(uid.size() - 2);
        const json& entry = field(m_tree, uid);
        const std::string op = textField(entry, "op_name");
        return op.empty() || op == name || visibleLines(op) == name ? entry : kNoEntry;
    }

    json literal(const CsvTable::Row& cells, std::string_view column) {
        const std::string_view text = trim(m_table.text(cells, column));
        if (isOneOf(text, {"", "nan", "None", "Not found"})) return {};
        json value = parsePythonLiteral(text);
        if (value.is_array()) return value;
        const std::string line = std::to_string(cells.line);
        if (m_damagedLines.empty() || m_damagedLines.back() != line) m_damagedLines.push_back(line);
        return {};
    }

    OpArgs argumentsOf(const CsvTable::Row& cells) {
        json arguments = json::object();
        for (const std::string_view column : kArgumentColumns) {
            json value = literal(cells, column);
            if (!value.is_null()) arguments[std::string(column)] = std::move(value);
        }
        return parseOpArgs(arguments);
    }

    std::optional<Cost> statedCost(const CsvTable::Row& cells) const {
        const std::optional<double> mebibytes = m_table.number(cells, kMebibytes);
        const std::optional<double> gigaFlops = m_table.number(cells, kGigaFlops);
        if (!mebibytes || !std::isfinite((*mebibytes + gigaFlops.value_or(0)) * kGiga)) return {};
        const auto math = parseComputeSpec(toLower(m_table.text(cells, kComputeSpec)));
        Cost cost{.bytes = *mebibytes * kMebibyte,
                  .math = math.value_or(Math::VectorFp32),
                  .arithmetic = "As the bundle states."};
        // FLOPs of unknown maths have no roof to be held against.
        if (gigaFlops && math) cost.flops = *gigaFlops * kGiga;
        return cost;
    }

    std::vector<Route> routesOf(const CsvTable::Row& cells, const json& entry, const Tally& tally) {
        std::vector<Route> routes;
        double listedMicros = 0;
        for (const json& kernel : literal(cells, kKernels)) {
            const double micros =
                std::min(numberField(kernel, "total_duration_us").value_or(0), kLongestMicros);
            listedMicros += micros;
            routes.push_back({.kernelName = textField(kernel, "name"),
                              .tally = {.events = countField(kernel, "count").value_or(tally.calls),
                                        .time = nanosOfMicros(micros)}});
        }
        if (listedMicros > 1 && toMicros(tally.time) > listedMicros * kImplausibleRatio) {
            rejectTime(cells);
        }
        if (routes.empty()) routes.push_back({.tally = {.events = tally.calls}});
        std::ranges::stable_sort(routes, std::greater{},
                                 [](const Route& r) { return r.tally.time; });
        requireTimesToAddUp(cells, routes);
        apportion(routes, tally);

        const json stack = literal(cells, kCallStack);
        for (Route& route : routes) {
            if (route.kernelName.empty()) route.kernelName = m_table.text(cells, kName);
            route.stack = stackOf(cells, stack, entry, route.kernelName);
        }
        return routes;
    }

    // Ends in the row's op.
    std::vector<std::string> stackOf(const CsvTable::Row& cells, const json& stack,
                                     const json& entry, std::string_view kernel) const {
        bool reached = false;
        std::vector<std::string> frames = framesTo(stack, kernel, reached);
        if (frames.empty()) frames = framesOfParentChain(listField(entry, "parent_chain"));
        const std::string_view entryPoint = m_table.text(cells, kEntryPoint);
        if (frames.empty() && parseSourceLine(entryPoint)) frames.emplace_back(entryPoint);
        const std::string_view name = m_table.text(cells, kName);
        frames.erase(std::ranges::find(frames, name), frames.end());
        frames.emplace_back(name);
        return frames;
    }

    void requireTimesToAddUp(const CsvTable::Row& cells, const std::vector<Route>& routes) const {
        TimeTotal total;
        for (const Route& route : routes) {
            total.add(route.tally.time);
            total.add(route.tally.cpuTime);
        }
        if (total.isTooLong()) m_table.reject(cells, TimeTotal::refusal());
    }

    [[noreturn]] void rejectTime(const CsvTable::Row& cells) const {
        m_table.reject(cells, fmt::format("'{}' is '{}', far more than its kernels can have taken. "
                                          "A spreadsheet may have read its decimal point as a "
                                          "thousands separator; use the original file",
                                          kTime, elide(m_table.text(cells, kTime), 40)));
    }

    void warnOfLines(const char* kind, const std::vector<std::string>& lines,
                     std::string_view what) {
        if (lines.empty()) return;
        m_file.warnings.push_back(
            {kind,
             fmt::format("{} has {} {} (line {}). Use the original file to get everything.",
                         quotedPath(m_path.filename()), counted(std::ssize(lines), "row"), what,
                         listInWords(lines, 3)),
             std::ssize(lines)});
    }

    std::filesystem::path m_path;
    CsvTable m_table;
    const Rules& m_rules;
    Vendor m_vendor;
    json m_tree;
    OpsFile m_file;
    std::vector<std::string> m_skippedLines;
    std::vector<std::string> m_damagedLines;
    std::vector<std::string> m_garbledLines;
};

}  // namespace

OpsFile readOpsFile(const std::filesystem::path& path, const Rules& rules, Vendor vendor) {
    return OpsFileReader(path, rules, vendor).read();
}

std::string categoryOfFile(const std::filesystem::path& opsFile) {
    const std::string name = opsFile.filename().string();
    return name.substr(0, name.size() - kOpsSuffix.size());
}

}  // namespace roofwalk::bundle
