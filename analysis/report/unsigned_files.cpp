// This file describes what was released, so it spells out its names and does not follow today's.
#include "analysis/report/unsigned_files.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/bundle/csv.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view kReleasedOpsHeader =
    "name,op category,Input Dims,Input type,Input Strides,Concrete Inputs,ex_UID,operation_count,"
    "Kernel Time (µs)_sum,Kernel Time (µs)_mean,Kernel Time (µs)_std,Kernel Time (µs)_median,"
    "Kernel Time (µs)_min,Kernel Time (µs)_max,total_duration_us,Percentage (%),GFLOPS,"
    "Data Moved (MB),FLOPS/Byte,Compute Spec,Roofline Bound,TB/s_mean,TFLOPS/s_mean,"
    "Pct Roofline_mean,has_perf_model,kernel_details_summary,entry_point,call_stack_full,"
    "enhanced_category,display_name,roofwalk_id,roofwalk_kind,roofwalk_caution\n";
constexpr std::string_view kReleasedOpsEnding = "_ops.csv";
constexpr std::string_view kReleasedTreeEnding = "_tree_data.json";

bool hasOnlyKeys(const json& object, std::initializer_list<std::string_view> keys) {
    for (const auto& member : object.items()) {
        if (!isOneOf(member.key(), keys)) return false;
    }
    return true;
}

bool isIndentedAsReleased(std::string_view text) {
    return nlohmann::ordered_json::parse(text).dump(2) == trim(text);
}

fs::path fileBeside(const fs::path& path, std::string_view ending) {
    const std::string name = path.filename().string();
    return path.parent_path() / name.substr(0, name.find('_')).append(ending);
}

// Nothing unless every row is as the release wrote rows. A spreadsheet drops a mean's zeros.
std::optional<CsvTable> untouchedOpsTable(const std::string& text) {
    if (!text.starts_with(trim(kReleasedOpsHeader)) ||
        !isSpace(text[kReleasedOpsHeader.size() - 1])) {
        return std::nullopt;
    }
    constexpr std::string_view kRequired[] = {"name"};
    try {
        CsvTable table(text, {}, {.required = kRequired});
        const auto isUntouched = [&](const CsvTable::Row& row) {
            const auto cell = [&](std::string_view column) { return table.text(row, column); };
            const double calls = std::max(parseReal(cell("operation_count")).value_or(0), 1.0);
            const double time = parseReal(cell("Kernel Time (µs)_sum")).value_or(0);
            return cell("Kernel Time (µs)_mean") == fmt::format("{:.6f}", time / calls) &&
                   cell("op category") == cell("enhanced_category") &&
                   cell("roofwalk_caution") == table.text(table.rows()[0], "roofwalk_caution");
        };
        if (std::ranges::all_of(table.rows(), isUntouched)) return table;
    } catch (const Error&) {
        // Such as a row with a cell too many.
    }
    return std::nullopt;
}

bool isUntouchedTree(const json& tree, std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    if (lines.size() != tree.size() + 2) return false;
    for (const auto& member : tree.items()) {
        const json& entry = member.value();
        if (!hasOnlyKeys(entry, {"ex_uid", "fusion_opportunity", "input_dims", "notes", "op_name",
                                 "parent_chain", "roofwalk", "subtree"}) ||
            !hasOnlyKeys(field(entry, "roofwalk"),
                         {"collective", "cost", "equivalent_ops", "format", "owner", "placed_by",
                          "routes", "transfer_bytes", "triton"}) ||
            field(entry, "notes") != field(tree.front(), "notes")) {
            return false;
        }
    }
    return true;
}

bool rowAgreesWithTree(const CsvTable& table, const CsvTable::Row& row, const json& tree) {
    const json& entry = field(tree, table.text(row, "ex_UID"));
    double calls = 0, nanoseconds = 0;
    for (const json& route : listField(field(entry, "roofwalk"), "routes")) {
        calls += numberField(route, "calls").value_or(0);
        nanoseconds += numberField(route, "time_ns").value_or(0);
    }
    return table.text(row, "name") == textField(entry, "op_name") &&
           table.text(row, "Input Dims") == textField(entry, "input_dims") &&
           table.text(row, "roofwalk_caution") == textField(entry, "notes") &&
           parseReal(table.text(row, "operation_count")) == calls &&
           parseReal(table.text(row, "Kernel Time (µs)_sum")) == nanoseconds / 1e3;
}

Authorship authorshipOfPair(const CsvTable& table, const json& tree) {
    const bool agree = table.rows().size() == tree.size() &&
                       std::ranges::all_of(table.rows(), [&](const CsvTable::Row& row) {
                           return rowAgreesWithTree(table, row, tree);
                       });
    return agree ? Authorship::Ours : Authorship::Disputed;
}

Authorship authorshipOfOps(const fs::path& path, const std::string& text) {
    if (!contains(text, "roofwalk_id")) return Authorship::Foreign;
    const std::optional<CsvTable> table = untouchedOpsTable(text);
    if (!table) return Authorship::Edited;
    const std::string treeText = textIfReadable(fileBeside(path, kReleasedTreeEnding));
    const json tree = json::parse(treeText, nullptr, false);
    return tree.is_object() && isUntouchedTree(tree, treeText) ? authorshipOfPair(*table, tree)
                                                               : Authorship::Ours;
}

Authorship authorshipOfTree(const fs::path& path, const json& tree, std::string_view text) {
    const auto hasRoutes = [](const json& entry) {
        return field(entry, "roofwalk").contains("routes");
    };
    if (std::none_of(tree.begin(), tree.end(), hasRoutes)) return Authorship::Foreign;
    if (!isUntouchedTree(tree, text)) return Authorship::Edited;
    const auto table = untouchedOpsTable(textIfReadable(fileBeside(path, kReleasedOpsEnding)));
    return table ? authorshipOfPair(*table, tree) : Authorship::Ours;
}

Authorship authorshipOfMetadata(const json& metadata, std::string_view text) {
    const json& own = field(metadata, "roofwalk");
    if (!own.contains("format") || !own.contains("scope")) return Authorship::Foreign;
    const json& gpu = field(own, "gpu");
    const double gigabytes = 1e3 * numberField(metadata, "peak_hbm_bw_tbs").value_or(0);
    const bool isUntouched =
        isIndentedAsReleased(text) &&
        hasOnlyKeys(metadata, {"category", "category_name", "gpu_utilization",
                               "max_achievable_tflops", "memory_gb", "peak_hbm_bw_tbs", "platform",
                               "roofwalk", "time_breakdown", "trace_path"}) &&
        hasOnlyKeys(own, {"device", "format", "gpu", "scope", "synthetic", "warnings"}) &&
        (gpu.is_null() || field(gpu, "name") == field(metadata, "platform")) &&
        std::abs(numberField(gpu, "bandwidth_gb_s").value_or(0) - gigabytes) <= gigabytes * 1e-9;
    return isUntouched ? Authorship::Ours : Authorship::Edited;
}

// `row` is the call's in the README's table: "| `aten::mm` | `bf16[2,3] × [3,5]` | 10.0 µs |".
bool callAgreesWithReadme(const json& call, std::string_view row) {
    static const std::map<std::string, std::string_view> kLabels{
        {"float16", "fp16"}, {"bfloat16", "bf16"}, {"float32", "fp32"}, {"float64", "fp64"}};
    std::size_t at = 0;
    for (const json& argument : listField(call, "arguments")) {
        const json& shape = listField(argument, "shape");
        if (shape.empty()) continue;
        const auto label = kLabels.find(textField(argument, "dtype"));
        if (label != kLabels.end() && !contains(row, label->second)) return false;
        at = row.find(shape.dump(), at);
        if (at++ == std::string_view::npos) return false;
    }
    return true;
}

bool caseAgreesWithReadme(const json& calls, std::string_view readme) {
    const std::size_t table = readme.find("| Op |");
    if (table == std::string_view::npos) return true;
    const std::string_view rest = readme.substr(table);
    std::vector<std::string_view> rows = split(rest, '\n');
    rows.erase(std::ranges::find_if(rows, [](auto row) { return !row.starts_with('|'); }),
               rows.end());
    constexpr std::size_t kHeaderLines = 2;
    if (rows.size() != calls.size() + kHeaderLines) return false;
    for (std::size_t call = 0; call < calls.size(); ++call) {
        if (!callAgreesWithReadme(calls[call], rows[call + kHeaderLines])) return false;
    }
    return true;
}

// One value of every call.
json ofEachCall(const json& replayCase, std::string_view key) {
    json values = json::array();
    for (const json& call : listField(replayCase, "calls")) values.push_back(field(call, key));
    return values;
}

// Exporting the same calls again shows what the file held, down to strides and scalars.
bool differsFromItsRemake(const json& stored, const json& remade) {
    const auto agreeOn = [&](std::string_view key) {
        return ofEachCall(stored, key) == ofEachCall(remade, key);
    };
    return agreeOn("id") && field(stored, "trace") == field(remade, "trace") &&
           !(agreeOn("op") && agreeOn("arguments") &&
             field(stored, "title") == field(remade, "title") &&
             field(field(stored, "triton"), "config") == field(field(remade, "triton"), "config"));
}

Authorship authorshipOfCase(const fs::path& path, const json& stored, std::string_view text,
                            std::string_view successor) {
    const json& calls = listField(stored, "calls");
    if (!field(stored, "roofwalk").is_string() || calls.empty()) return Authorship::Foreign;
    const auto hasReleasedKeys = [](const json& call) {
        return hasOnlyKeys(call, {"op", "id", "category", "time_us", "flops", "bytes", "math",
                                  "peak_tflops", "arguments"});
    };
    const bool isUntouched = isIndentedAsReleased(text) &&
                             hasOnlyKeys(stored, {"format", "roofwalk", "kind", "title", "trace",
                                                  "gpu", "calls", "triton"}) &&
                             std::all_of(calls.begin(), calls.end(), hasReleasedKeys) &&
                             !differsFromItsRemake(stored, json::parse(successor, nullptr, false));
    if (!isUntouched) return Authorship::Edited;
    return caseAgreesWithReadme(calls, textIfReadable(path.parent_path() / "README.md"))
               ? Authorship::Ours
               : Authorship::Disputed;
}

}  // namespace

Authorship authorshipOfUnsigned(const fs::path& path, std::string text,
                                std::string_view successor) {
    const std::string name = path.filename().string();
    if (name.ends_with(kReleasedOpsEnding)) return authorshipOfOps(path, text);
    if (!contains(text, "\"roofwalk\":")) return Authorship::Foreign;
    std::erase(text, '\r');
    const json stored = json::parse(text, nullptr, false);
    if (!stored.is_object()) return Authorship::Foreign;
    if (name.ends_with(kReleasedTreeEnding)) return authorshipOfTree(path, stored, text);
    if (name.ends_with("_metadata.json")) return authorshipOfMetadata(stored, text);
    if (name == "case.json") return authorshipOfCase(path, stored, text, successor);
    return Authorship::Foreign;
}

}  // namespace roofwalk
