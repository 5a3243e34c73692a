#include "analysis/report/bundle_files.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/json_fields.h"
#include "analysis/breakdown/category_details.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/bundle_row.h"
#include "analysis/bundle/csv.h"
#include "analysis/bundle/metadata.h"
#include "analysis/bundle/python_literal.h"
#include "analysis/ops/args_json.h"
#include "analysis/report/caution.h"

namespace roofwalk {
namespace {

// Without the framework's own frames, which double a stack and never name a call site.
std::vector<std::string> exportedFrames(const Profile& profile, StackId stack) {
    std::vector<std::string> frames;
    for (const StackId id : profile.stacks.chain(stack)) {
        const std::string_view name = profile.text(profile.stacks[id].name);
        if (profile.stacks[id].kind != FrameKind::Python || !isFrameworkFrame(name))
            frames.emplace_back(name);
    }
    return frames;
}

// Paths that differ only in which instance of a module ran become one route, with the stack of
// the longest: a stack for every layer of a model would make the files huge.
bundle::Row bundleRowOf(const Breakdown& breakdown, const GroupStats& stats) {
    const Profile& profile = *breakdown.profile;
    bundle::Row row{breakdown.group(stats)};
    std::map<std::tuple<SiteId, KernelNameId, Phase>, std::size_t> routeOf;
    for (const PathId id : stats.paths) {
        const Path& path = profile.paths[id];
        const Kernel& kernel = profile.kernels[path.kernel];
        const auto [found, isNew] =
            routeOf.try_emplace({profile.siteOf(id), kernel.name, path.phase}, row.routes.size());
        if (isNew) {
            row.routes.push_back({exportedFrames(profile, path.stack),
                                  exportedFrames(profile, path.forwardStack), path.phase,
                                  profile.kernelNames[kernel.name].full, kernel});
        }
        row.routes[found->second].tally += breakdown.paths[id];
    }
    std::ranges::stable_sort(row.routes, std::greater{},
                             [](const bundle::Route& route) { return route.tally.time; });
    return row;
}

nlohmann::json kernelDetails(const Breakdown& breakdown, const GroupStats& stats) {
    nlohmann::json kernels = nlohmann::json::array();
    for (const KernelShare& kernel : kernelsOf(breakdown, stats.paths)) {
        const auto launches = static_cast<double>(std::max<std::int64_t>(kernel.events, 1));
        kernels.push_back({{"name", breakdown.profile->nameOf(kernel.kernel).full},
                           {"count", kernel.events},
                           {"total_duration_us", toMicros(kernel.time)},
                           {"mean_duration_us", toMicros(kernel.time) / launches}});
    }
    return kernels;
}

std::string argumentLiteral(const OpGroup& group, std::string_view column) {
    const nlohmann::json arguments = opArgsJson(group.args);
    const nlohmann::json& value = field(arguments, column);
    return value.is_null() ? "" : pythonLiteral(value, Sequences::AsTuples);
}

// The stack that names the user's code, then the op if that is another's.
std::vector<std::string> siteFrames(const bundle::Row& row) {
    const bundle::Route& route = row.routes.front();
    std::vector<std::string> frames = route.forwardStack.empty() ? route.stack : route.forwardStack;
    if (frames.empty() || frames.back() != row.group.name) frames.push_back(row.group.name);
    return frames;
}

using NamedCells = std::vector<std::pair<std::string_view, std::string>>;

constexpr std::string_view kBoundColumn = "Roofline Bound";
constexpr std::string_view kRooflineColumn = "Pct Roofline_mean";
constexpr std::string_view kFileCategoryColumn = "enhanced_category";

std::string boundCell(bool underComputeRoof) {
    return underComputeRoof ? "COMPUTE_BOUND" : "MEMORY_BOUND";
}

NamedCells costCells(const OpGroup& group, const GroupStats& stats) {
    const auto over = [](std::optional<double> value, double unit) {
        return value ? csvNumber(*value / unit) : "";
    };
    const Cost* cost = group.knownCost();
    const auto& efficiency = stats.efficiency;
    return {{bundle::kGigaFlops, cost ? over(cost->flops, kGiga) : ""},
            {bundle::kMebibytes, cost ? over(cost->bytes, bundle::kMebibyte) : ""},
            {"FLOPS/Byte", csvNumber(stats.intensity)},
            {bundle::kComputeSpec, std::string(cost ? bundle::computeSpecOf(cost->math) : "")},
            {kBoundColumn, efficiency ? boundCell(efficiency->underComputeRoof) : ""},
            {"TB/s_mean", cost ? over(stats.bandwidth, kTera) : ""},
            {"TFLOPS/s_mean", over(stats.flopRate, kTera)},
            {kRooflineColumn, efficiency ? csvNumber(100 * efficiency->ofPeak) : ""},
            {"has_perf_model", cost ? "True" : "False"}};
}

NamedCells timeCells(const Breakdown& breakdown, const GroupStats& stats) {
    const auto spread = [&](Nanos Spread::*figure) {
        return stats.spread ? formatMicros(*stats.spread.*figure) : "";
    };
    const auto calls = static_cast<double>(std::max<std::int64_t>(stats.calls, 1));
    return {{bundle::kCalls, std::to_string(stats.calls)},
            {bundle::kTime, formatMicros(stats.time)},
            // Its six decimals show a reader which mark is the decimal one.
            {bundle::kMeanTime, fmt::format("{:.6f}", toMicros(stats.time) / calls)},
            {"Kernel Time (µs)_std", spread(&Spread::deviation)},
            {"Kernel Time (µs)_median", spread(&Spread::median)},
            {"Kernel Time (µs)_min", spread(&Spread::min)},
            {"Kernel Time (µs)_max", spread(&Spread::max)},
            {bundle::kCpuTime, formatMicros(stats.cpuTime)},
            {bundle::kPercentage, csvNumber(100 * share(stats.time, breakdown.total.time))}};
}

NamedCells rowCells(const Breakdown& breakdown, const GroupStats& stats, const bundle::Row& row,
                    std::size_t uid) {
    const OpGroup& group = row.group;
    const std::string category(categoryKey(group.category));
    NamedCells cells{{bundle::kName, group.name}, {bundle::kCategory, category}};
    for (const std::string_view column : bundle::kArgumentColumns)
        cells.emplace_back(column, argumentLiteral(group, column));
    cells.emplace_back(bundle::kUid, std::to_string(uid));

    std::vector<std::string> stack = siteFrames(row);
    stack.push_back(row.routes.front().kernelName);
    const std::string frame = callSitesOf(breakdown, stats.paths).front().site.frame;
    const NamedCells context{
        {bundle::kKernels, pythonLiteral(kernelDetails(breakdown, stats), Sequences::AsLists)},
        {bundle::kEntryPoint, frame.empty() ? "Not found" : frame},
        {bundle::kCallStack, pythonLiteral(stack, Sequences::AsLists)},
        {kFileCategoryColumn, category},
        {"display_name", std::string(categoryLabel(group.category))},
        {bundle::kId, group.id},
        {bundle::kKind, std::string(kindKey(group.kind))},
        {"roofwalk_caution", cautionText(breakdown)}};
    for (const NamedCells& more : {timeCells(breakdown, stats), costCells(group, stats), context}) {
        cells.insert(cells.end(), more.begin(), more.end());
    }
    return cells;
}

// TraceLens's roofs are the achievable rate, and the data sheet's bandwidth.
NamedCells traceLensCells(NamedCells cells, std::string_view name, const Breakdown& breakdown,
                          const GroupStats& stats) {
    const auto cell = [&](std::string_view column) -> std::string& {
        return std::ranges::find(cells, column, &NamedCells::value_type::first)->second;
    };
    cell(bundle::kCategory) = cell(kFileCategoryColumn) = name;
    if (stats.efficiency) {
        const Cost& cost = *breakdown.group(stats).knownCost();
        const std::optional<double> rate = achievableRate(*breakdown.gpu, cost.math);
        const double computing = rate ? cost.flops.value_or(0) / *rate : 0;
        const double moving = cost.bytes / breakdown.gpu->bandwidth;
        const double seconds = toSeconds(stats.time) / static_cast<double>(stats.calls);
        cell(kBoundColumn) = boundCell(computing > moving);
        cell(kRooflineColumn) = csvNumber(100 * std::max(computing, moving) / seconds);
    }
    // Without its id, the row is read as TraceLens's own, with no tree file beside it.
    std::erase_if(cells, [](const auto& named) { return named.first == bundle::kId; });
    return cells;
}

// The first row brings the header.
void appendRow(std::string& csv, const NamedCells& named) {
    std::vector<std::string> header, cells;
    for (const auto& [column, cell] : named) {
        header.emplace_back(column);
        cells.push_back(cell);
    }
    if (csv.empty()) csv = csvLine(header);
    csv += csvLine(cells);
}

Table<GroupId, bool> fusableGroups(const Profile& profile, const Findings& findings) {
    Table<GroupId, bool> fusable(profile.groups.size());
    for (const Finding& finding : findings.ranked) {
        if (!finding.isCuredByFusing) continue;
        for (const GroupId group : finding.groups) fusable[group] = true;
    }
    return fusable;
}

nlohmann::json treeEntryOf(const Breakdown& breakdown, bool canFuse, const GroupStats& stats,
                           const bundle::Row& row, std::size_t uid) {
    const std::vector<std::string> frames = siteFrames(row);
    std::vector<std::string> kernels;
    for (const KernelShare& kernel : kernelsOf(breakdown, stats.paths)) {
        kernels.push_back(breakdown.profile->nameOf(kernel.kernel).full);
    }
    nlohmann::json detail = bundle::rowDetailJson(row);
    detail["format"] = bundle::kFormat;
    return {{"op_name", row.group.name},
            {"ex_uid", uid},
            {"input_dims", argumentLiteral(row.group, "Input Dims")},
            {"parent_chain", std::vector<std::string>(frames.rbegin() + 1, frames.rend())},
            {"subtree", kernels},
            {"fusion_opportunity", canFuse},
            {"notes", cautionText(breakdown)},
            {bundle::kOwnKey, std::move(detail)}};
}

bundle::Metadata metadataOf(const Breakdown& breakdown) {
    const Profile& profile = *breakdown.profile;
    bundle::Metadata metadata{.gpu = profile.gpu,
                              .source = profile.name,
                              .scope = scopeText(breakdown),
                              .profiler = std::string(profile.trace.recorder.key),
                              .synthetic = profile.trace.synthetic,
                              .warnings = breakdown.warnings};
    metadata.gpu.spec = breakdown.gpu;
    if (const Activity& activity = breakdown.activity; activity.hasSpan) {
        metadata.span = activity.span;
        metadata.idle = activity.idle;
        metadata.exposedCommunication = activity.exposedCommunication;
        metadata.exposedTransfers = activity.exposedTransfers;
    }
    return metadata;
}

}  // namespace

BundleFiles bundleFilesOf(const Breakdown& breakdown, const Findings& findings, Category category,
                          const PlacedNotes& notes) {
    BundleFiles files;
    std::string entries;
    const std::vector<std::string_view> names = traceLensNames(category);
    std::map<std::string_view, Tally> totals;
    const Table<GroupId, bool> fusable = fusableGroups(*breakdown.profile, findings);
    for (const GroupStats* stats : groupsIn(breakdown, category)) {
        const std::size_t uid = breakdown.rowOfGroup[stats->id];
        const bundle::Row row = bundleRowOf(breakdown, *stats);
        NamedCells cells = rowCells(breakdown, *stats, row, uid);
        if (notes.hasAnyOnOps())
            cells.emplace_back("roofwalk_note", textOfNotes(notes.onGroup(stats->id)));
        appendRow(files.ops, cells);
        const std::string_view name =
            row.routes.front().phase == Phase::Backward ? names.back() : names.front();
        appendRow(files.traceLens[name].ops,
                  traceLensCells(std::move(cells), name, breakdown, *stats));
        totals[name] += *stats;
        // One entry to a line, in the CSV's order.
        const nlohmann::json entry = treeEntryOf(breakdown, fusable[stats->id], *stats, row, uid);
        entries +=
            fmt::format("{}\"{}\": {}", entries.empty() ? "" : ",\n", uid, dumpJson(entry, -1));
    }
    files.tree = "{\n" + entries + "\n}\n";
    const bundle::Metadata metadata = metadataOf(breakdown);
    files.metadata = bundle::metadataText(metadata, category, categoryKey(category),
                                          categoryTotal(breakdown, category));
    for (const auto& [name, total] : totals)
        files.traceLens[name].metadata = bundle::metadataText(metadata, category, name, total);
    return files;
}

std::vector<std::string_view> traceLensNames(Category category) {
    if (category == Category::Sdpa) return {"sdpa_fwd", "sdpa_bwd"};
    return {category == Category::Moe ? "moe_fused" : categoryKey(category)};
}

}  // namespace roofwalk
