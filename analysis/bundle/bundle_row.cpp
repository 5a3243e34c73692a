#include "analysis/bundle/bundle_row.h"

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"

namespace roofwalk::bundle {
namespace {

using nlohmann::json;

// Stored words, each list in the order of its enum. Never change one.
constexpr std::string_view kEventWords[] = {"kernel", "memcpy", "memset"};
constexpr std::string_view kComputeSpecs[] = {"vector_fp64", "vector_fp32", "matrix_fp64",
                                              "matrix_fp32", "matrix_tf32", "matrix_bf16",
                                              "matrix_fp8",  "matrix_fp4",  "matrix_int8"};

template <typename Enum>
std::optional<Enum> enumOfWord(std::span<const std::string_view> words, std::string_view word) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) return std::nullopt;
    return static_cast<Enum>(found - words.begin());
}

template <typename Enum>
Enum enumOfKey(std::string_view (*keyOf)(Enum), Enum last, std::string_view key, Enum otherwise) {
    for (std::size_t row = 0; row <= indexOf(last); ++row) {
        if (keyOf(static_cast<Enum>(row)) == key) return static_cast<Enum>(row);
    }
    return otherwise;
}

json storedCost(const CostResult& result) {
    if (const auto* reason = std::get_if<NoCost>(&result)) return {{"unknown", noCostKey(*reason)}};
    const Cost& cost = std::get<Cost>(result);
    json stored{{"flops", valueOrNull(cost.flops)},
                {"bytes", cost.bytes},
                {"bytes_at_most", valueOrNull(cost.bytesAtMost)},
                {"compute_spec", computeSpecOf(cost.math)},
                {"arithmetic", cost.arithmetic}};
    if (cost.flopsAtMost) stored["flops_at_most"] = *cost.flopsAtMost;
    if (cost.isInferred) stored["inferred"] = true;
    return stored;
}

CostResult parseStoredCost(const json& stored) {
    const std::optional<double> bytes = numberField(stored, "bytes");
    if (!bytes) {
        return enumOfKey(noCostKey, NoCost::Collective, textField(stored, "unknown"),
                         NoCost::NoModel);
    }
    return Cost{
        .flops = numberField(stored, "flops"),
        .bytes = *bytes,
        .math = parseComputeSpec(textField(stored, "compute_spec")).value_or(Math::VectorFp32),
        .bytesAtMost = numberField(stored, "bytes_at_most"),
        .arithmetic = textField(stored, "arithmetic"),
        .flopsAtMost = numberField(stored, "flops_at_most"),
        .isInferred = field(stored, "inferred") == true};
}

json storedKernel(const Route& route) {
    const Kernel& kernel = route.kernel;
    json stored{{"name", route.kernelName},
                {"kind", kEventWords[indexOf(kernel.kind)]},
                {"triton", tritonOriginKey(kernel.triton)}};
    if (kernel.bytes) stored["bytes"] = *kernel.bytes;
    if (kernel.launch) {
        stored["grid"] = kernel.launch->grid;
        stored["block"] = kernel.launch->block;
        stored["registers"] = valueOrNull(kernel.launch->registers);
        stored["shared_memory"] = valueOrNull(kernel.launch->sharedMemory);
    }
    return stored;
}

std::optional<std::array<std::int64_t, 3>> parseExtents(const json& list) {
    const auto isExtent = [](const json& item) { return item.is_number_unsigned() && item > 0; };
    if (list.size() != 3 || !std::all_of(list.begin(), list.end(), isExtent)) return std::nullopt;
    return list.get<std::array<std::int64_t, 3>>();
}

Kernel parseStoredKernel(const json& stored) {
    Kernel kernel{.kind = enumOfWord<GpuEventKind>(kEventWords, textField(stored, "kind"))
                              .value_or(GpuEventKind::Kernel),
                  .triton = enumOfKey(tritonOriginKey, TritonOrigin::ProbablyHandWritten,
                                      textField(stored, "triton"), TritonOrigin::None),
                  .bytes = numberField(stored, "bytes")};
    const auto grid = parseExtents(listField(stored, "grid"));
    const auto block = parseExtents(listField(stored, "block"));
    if (grid && block) {
        kernel.launch = LaunchShape{*grid, *block, countField(stored, "registers"),
                                    countField(stored, "shared_memory")};
    }
    return kernel;
}

json storedRoute(const Route& route) {
    return {{"stack", route.stack},
            {"forward_stack", route.forwardStack},
            {"phase", phaseKey(route.phase)},
            {"kernel", storedKernel(route)},
            {"calls", route.tally.calls},
            {"events", route.tally.events},
            {"time_ns", route.tally.time.count()},
            {"cpu_time_ns", route.tally.cpuTime.count()}};
}

Route parseStoredRoute(const json& stored) {
    const auto count = [&](const char* key) { return countField(stored, key).value_or(0); };
    return {
        .stack = textsField(stored, "stack"),
        .forwardStack = textsField(stored, "forward_stack"),
        .phase = enumOfKey(phaseKey, Phase::Optimizer, textField(stored, "phase"), Phase::Unknown),
        .kernelName = textField(field(stored, "kernel"), "name"),
        .kernel = parseStoredKernel(field(stored, "kernel")),
        .tally = {count("calls"), count("events"), Nanos{count("time_ns")},
                  Nanos{count("cpu_time_ns")}}};
}

}  // namespace

json rowDetailJson(const Row& row) {
    const OpGroup& group = row.group;
    json detail{{"owner", ownerKey(group.owner)},
                {"placed_by", group.placedBy},
                {"cost", storedCost(group.cost)}};
    if (group.isBorrowed) detail["borrowed"] = true;
    if (!group.load.empty()) detail["load"] = group.load;
    if (group.transferBytes) detail["transfer_bytes"] = *group.transferBytes;
    if (!group.equivalentOps.empty()) detail["equivalent_ops"] = group.equivalentOps;
    if (const auto& collective = group.collective) {
        detail["collective"] = {{"name", collective->name},
                                {"bytes", valueOrNull(collective->bytes)},
                                {"group_size", valueOrNull(collective->groupSize)},
                                {"process_group", collective->processGroup},
                                {"ranks", collective->ranks}};
    }
    if (const auto& triton = group.triton) {
        detail["triton"] = {{"settings", triton->settings},
                            {"warps", valueOrNull(triton->warps)},
                            {"stages", valueOrNull(triton->stages)},
                            {"source_file", triton->sourceFile},
                            {"hash", triton->hash}};
    }
    for (const Route& route : row.routes) detail["routes"].push_back(storedRoute(route));
    return detail;
}

Row parseRowDetail(const json& detail) {
    Row row;
    OpGroup& group = row.group;
    group.owner = enumOfKey(ownerKey, Owner::NoLaunch, textField(detail, "owner"), Owner::Op);
    group.placedBy = textField(detail, "placed_by");
    group.cost = parseStoredCost(field(detail, "cost"));
    group.isBorrowed = field(detail, "borrowed") == true;
    group.load = textField(detail, "load");
    group.transferBytes = numberField(detail, "transfer_bytes");
    group.equivalentOps = textsField(detail, "equivalent_ops");
    if (const json& stored = field(detail, "collective"); stored.is_object()) {
        group.collective =
            Collective{textField(stored, "name"), numberField(stored, "bytes"),
                       countField(stored, "group_size"), textField(stored, "process_group"),
                       textField(stored, "ranks")};
    }
    if (const json& stored = field(detail, "triton"); stored.is_object()) {
        group.triton = TritonLaunch{textField(stored, "settings"), countField(stored, "warps"),
                                    countField(stored, "stages"), textField(stored, "source_file"),
                                    textField(stored, "hash")};
    }
    for (const json& stored : listField(detail, "routes")) {
        row.routes.push_back(parseStoredRoute(stored));
    }
    return row;
}

std::string_view computeSpecOf(Math math) {
    return kComputeSpecs[indexOf(math)];
}

std::optional<Math> parseComputeSpec(std::string_view spec) {
    if (const auto math = enumOfWord<Math>(kComputeSpecs, spec)) return math;
    // Narrower vector maths has no roof of its own.
    if (spec.starts_with("vector")) return Math::VectorFp32;
    if (spec.starts_with("matrix") && spec.ends_with("16")) return Math::Matrix16;
    return std::nullopt;
}

FrameKind frameKindOf(std::string_view frame, std::string_view op) {
    if (isModuleFrame(frame)) return FrameKind::Module;
    if (frame == op) return FrameKind::Op;
    if (frame.starts_with("<built-in") || parseSourceLine(frame)) return FrameKind::Python;
    return containsAny(frame, {"::", "Backward"}) ? FrameKind::Op : FrameKind::Annotation;
}

}  // namespace roofwalk::bundle
