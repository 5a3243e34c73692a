#include "analysis/bundle/metadata.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/bundle_row.h"
#include "analysis/hardware/gpu_table.h"

namespace roofwalk::bundle {
namespace {

using nlohmann::json;

// In FLOP/s. Only a key that is ours exactly counts: "vector_fp16" is not the fp32 roof.
std::map<Math, double> statedRates(const json& metadata) {
    std::map<Math, double> rates;
    const json& table = field(metadata, "max_achievable_tflops");
    for (const auto& entry : table.items()) {
        const std::optional<Math> math = parseComputeSpec(entry.key());
        const double rate = numberField(table, entry.key()).value_or(0) * kTera;
        if (!math || rate <= 0 || !std::isfinite(rate)) continue;
        if (computeSpecOf(*math) == entry.key()) rates[*math] = rate;
        if (*math == Math::Matrix16) rates.emplace(*math, rate);
    }
    return rates;
}

GpuSpec withAchievableRates(GpuSpec gpu, const std::map<Math, double>& rates) {
    for (const auto& [stated, rate] : rates) {
        // Where fp32 matrix units exist only as TF32, TraceLens lists that rate as fp32.
        const bool meansTf32 = stated == Math::MatrixFp32 && !gpu.peaks.contains(stated);
        const auto peak = gpu.peaks.find(meansTf32 ? Math::MatrixTf32 : stated);
        if (peak != gpu.peaks.end()) gpu.measured[peak->first] = std::min(rate, peak->second);
    }
    return gpu;
}

DetectedGpu gpuOfPlatform(const json& metadata) {
    DetectedGpu gpu{.name = textField(metadata, "platform")};
    const std::map<Math, double> rates = statedRates(metadata);
    const double bandwidth = numberField(metadata, "peak_hbm_bw_tbs").value_or(0) * kTera;
    if (const GpuSpec* known = gpu.name.empty() ? nullptr : findGpu(gpu.name)) {
        gpu.spec = withAchievableRates(*known, rates);
    } else if (bandwidth > 0 && std::isfinite(bandwidth)) {
        gpu.spec = GpuSpec{.name = gpu.name.empty() ? "Unnamed GPU" : gpu.name,
                           .bandwidth = bandwidth,
                           .peaks = rates,
                           .measured = rates,
                           .source = "the bundle's metadata"};
        gpu.warnings.push_back(
            {"unknown-gpu", fmt::format("The bundle's platform '{}' names no one GPU of the table, "
                                        "so the bundle's own rates serve as the peaks. Choose a "
                                        "GPU (--gpu) to use data-sheet peaks.",
                                        gpu.name)});
    } else {
        gpu.warnings.push_back(
            {"unknown-gpu",
             "The bundle states no known GPU and no peak rates, so there are "
             "no efficiencies. Choose a GPU (--gpu), or add its metadata folder."});
    }
    return gpu;
}

json storedDevice(const DeviceProperties& device) {
    return {{"name", device.name},
            {"memory_bytes", device.memoryBytes},
            {"compute_major", device.computeMajor},
            {"compute_minor", device.computeMinor},
            {"units", device.units},
            {"warp_size", device.warpSize},
            {"max_threads_per_unit", device.maxThreadsPerUnit},
            {"shared_memory_per_unit", device.sharedMemoryPerUnit},
            {"shared_memory_per_block_opt_in", device.sharedMemoryPerBlockOptIn}};
}

DeviceProperties parseStoredDevice(const json& stored) {
    const auto small = [&](const char* key) {
        return static_cast<int>(
            std::min<std::int64_t>(countField(stored, key).value_or(0), INT32_MAX));
    };
    return {.name = textField(stored, "name"),
            .memoryBytes = countField(stored, "memory_bytes").value_or(0),
            .computeMajor = small("compute_major"),
            .computeMinor = small("compute_minor"),
            .units = small("units"),
            .warpSize = small("warp_size"),
            .maxThreadsPerUnit = small("max_threads_per_unit"),
            .sharedMemoryPerUnit = small("shared_memory_per_unit"),
            .sharedMemoryPerBlockOptIn = small("shared_memory_per_block_opt_in")};
}

void readOwnPart(Metadata& metadata, const json& own, const std::filesystem::path& file) {
    if (countField(own, "format").value_or(kFormat) > kFormat) {
        throw Error(fmt::format("Cannot read {}: a newer Roofwalk wrote it.", quotedPath(file)));
    }
    metadata.profiler = textField(own, "profiler");
    metadata.synthetic = field(own, "synthetic") == true;
    for (const json& stored : listField(own, "warnings")) {
        const Warning warning{textField(stored, "kind"), textField(stored, "message"),
                              countField(stored, "count").value_or(1)};
        // These depend on the GPU and the rules in use, and are worked out anew.
        if (isOneOf(warning.kind, {"gpu-figures", "missing-peak", kUnusedRuleKind})) continue;
        // That one is moot once a GPU is chosen, and comes back by itself if none is.
        if (warning.kind != "unknown-gpu" || metadata.gpu.spec)
            metadata.warnings.push_back(warning);
    }
    if (const json& gpu = field(own, "gpu"); gpu.is_object()) {
        metadata.gpu = {.name = metadata.gpu.name, .spec = parseGpuFile(gpu.dump(), file)};
    }
    if (const json& device = field(own, "device"); device.is_object()) {
        metadata.gpu.properties = parseStoredDevice(device);
    }
}

void readUtilisation(Metadata& metadata, const json& utilisation) {
    const std::optional<double> milliseconds = numberField(utilisation, "total_time_ms");
    if (!milliseconds || *milliseconds == 0) return;
    const Nanos span = fromSeconds(*milliseconds / 1e3);
    const auto part = [&](const char* key) -> std::optional<Nanos> {
        const std::optional<double> percent = numberField(utilisation, key);
        if (!percent || *percent > 100) return std::nullopt;
        return scaled(span, *percent / 100);
    };
    metadata.span = span;
    metadata.idle = part("idle_time_percent");
    metadata.exposedCommunication = part("exposed_comm_time_percent");
    metadata.exposedTransfers = part("exposed_memcpy_time_percent");
}

json storedUtilisation(const Metadata& metadata) {
    if (!metadata.span) return json::object();
    const auto percent = [&](std::optional<Nanos> part) {
        return 100 * share(part.value_or(Nanos{}), *metadata.span);
    };
    return {{"total_time_ms", toMicros(*metadata.span) / 1e3},
            {"computation_time_percent", percent(metadata.computing())},
            {"exposed_comm_time_percent", percent(metadata.exposedCommunication)},
            {"exposed_memcpy_time_percent", percent(metadata.exposedTransfers)},
            {"idle_time_percent", percent(metadata.idle)}};
}

}  // namespace

Metadata readMetadata(std::span<const std::filesystem::path> files) {
    json stored;
    auto file = files.begin();
    for (; file != files.end(); ++file) {
        stored = readJsonFile(*file);
        if (!stored.is_null()) break;
    }
    Metadata metadata{.gpu = gpuOfPlatform(stored)};
    readUtilisation(metadata, field(stored, "gpu_utilization"));
    if (const json& own = field(stored, kOwnKey); own.is_object())
        readOwnPart(metadata, own, *file);
    if (metadata.gpu.spec) metadata.gpu.vendor = metadata.gpu.spec->vendor;
    return metadata;
}

std::string metadataText(const Metadata& metadata, Category category, std::string_view name,
                         const Tally& total) {
    json own{{"format", kFormat},
             {"scope", metadata.scope},
             {"profiler", metadata.profiler},
             {"synthetic", metadata.synthetic},
             {"warnings", json::array()}};
    for (const Warning& warning : metadata.warnings) {
        own["warnings"].push_back(
            {{"kind", warning.kind}, {"message", warning.message}, {"count", warning.count}});
    }
    json stored{{"platform", metadata.gpu.name},
                {"trace_path", metadata.source},
                {"category", categoryLabel(category)},
                {"category_name", name},
                {"gpu_utilization", storedUtilisation(metadata)},
                {"time_breakdown",
                 {{"gpu_kernel_time_ms", toMicros(total.time) / 1e3},
                  {"cpu_duration_ms", toMicros(total.cpuTime) / 1e3}}}};
    if (const auto& device = metadata.gpu.properties) {
        own["device"] = storedDevice(*device);
        stored["memory_gb"] = std::round(static_cast<double>(device->memoryBytes) / 0x1p30);
    }
    if (const auto& gpu = metadata.gpu.spec) {
        own["gpu"] = json::parse(gpuFileText(*gpu));
        stored["platform"] = gpu->name;
        stored["peak_hbm_bw_tbs"] = gpu->bandwidth / kTera;
        json& rates = stored["max_achievable_tflops"] = json::object();
        for (const auto& [math, peak] : gpu->peaks) {
            const double rate = achievableRate(*gpu, math).value_or(peak) / kTera;
            rates[std::string(computeSpecOf(math))] = rate;
            if (math == Math::Matrix16) rates["matrix_fp16"] = rate;
        }
    }
    stored[kOwnKey] = std::move(own);
    return dumpJson(stored, 2) + "\n";
}

}  // namespace roofwalk::bundle
