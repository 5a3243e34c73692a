#include "analysis/hardware/rtx_cards.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/hardware/device_fit.h"
#include "analysis/hardware/gpu_table.h"

namespace roofwalk {
namespace {

// Dense peaks as multiples of the fp32 rate, from NVIDIA's whitepapers. 0 is none.
struct RtxRatios {
    std::string_view architecture;
    double fp64;
    double tf32;  // this and the next two are halved on GeForce
    double bits16;
    double fp8;
    double fp4;
    double int8;
};

constexpr RtxRatios kRtxRatios[] = {
    {"7.5", 1.0 / 32, 0, 8, 0, 0, 16},
    {"8.6", 1.0 / 64, 2, 4, 0, 0, 8},
    {"8.9", 1.0 / 64, 2, 4, 8, 0, 8},
    {"12.0", 1.0 / 64, 2, 4, 8, 16, 8},
};

// Further apart than this, two cards are other chips with other memory buses.
constexpr double kMostUnitMismatchToEstimate = 0.15;

bool hasNameWord(std::string_view name, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(gpuNameWords(name),
                               [&](const std::string& word) { return isOneOf(word, wanted); });
}

bool isLaptopName(std::string_view name) {
    // "with Max-Q Design" is how the 20 series says it.
    return hasNameWord(name, {"laptop", "mobile", "design"});
}

const GpuSpec* nearestRtxCard(const DeviceProperties& device, std::span<const GpuSpec> table) {
    std::vector<const GpuSpec*> near;
    for (const GpuSpec& gpu : table) {
        if (isRtxName(gpu.name) && gpu.identity.architecture == architectureOf(device) &&
            unitMismatch(gpu, device) <= kMostUnitMismatchToEstimate) {
            near.push_back(&gpu);
        }
    }
    const auto distance = [&](const GpuSpec* gpu) {
        return std::pair(isLaptopName(gpu->name) != isLaptopName(device.name),
                         unitMismatch(*gpu, device) + memoryMismatch(*gpu, device));
    };
    return near.empty() ? nullptr : *std::ranges::min_element(near, {}, distance);
}

// "RTX 4070", without the maker and the line; a "TITAN RTX" would then have no name left.
std::string modelNameOf(const std::string& name) {
    const std::string model = name.substr(toLower(name).find("rtx"));
    return toLower(trim(model)) == "rtx" ? name : model;
}

}  // namespace

std::map<Math, double> rtxPeaks(std::string_view architecture, RtxLine line, double fp32Rate) {
    const auto* ratios = std::ranges::find(kRtxRatios, architecture, &RtxRatios::architecture);
    if (ratios == std::end(kRtxRatios)) return {};
    const double accumulating = line == RtxLine::GeForce ? fp32Rate / 2 : fp32Rate;
    std::map<Math, double> peaks{{Math::VectorFp64, ratios->fp64 * fp32Rate},
                                 {Math::VectorFp32, fp32Rate},
                                 {Math::MatrixTf32, ratios->tf32 * accumulating},
                                 {Math::Matrix16, ratios->bits16 * accumulating},
                                 {Math::MatrixFp8, ratios->fp8 * accumulating},
                                 {Math::MatrixFp4, ratios->fp4 * fp32Rate},
                                 {Math::MatrixInt8, ratios->int8 * fp32Rate}};
    std::erase_if(peaks, [](const auto& peak) { return peak.second == 0; });
    return peaks;
}

bool isRtxName(std::string_view name) {
    return hasNameWord(name, {"rtx"});
}

std::optional<GpuSpec> estimateRtxCard(const DeviceProperties& device,
                                       std::span<const GpuSpec> table) {
    const GpuSpec* like = device.units > 0 ? nearestRtxCard(device, table) : nullptr;
    if (!like) return std::nullopt;
    const RtxLine line =
        hasNameWord(device.name, {"geforce"}) ? RtxLine::GeForce : RtxLine::Professional;
    const double fp32Rate = like->peaks.at(Math::VectorFp32) * device.units / like->units;
    GpuSpec gpu{
        // The word comes first, so that it shows wherever a long name is cut short.
        .name = "Estimated " + modelNameOf(device.name),
        .vendor = Vendor::Nvidia,
        .bandwidth = like->bandwidth,
        .peaks = rtxPeaks(like->identity.architecture, line, fp32Rate),
        .cacheBytes = like->cacheBytes,
        .units = device.units,
        .source = fmt::format("the {}'s bandwidth, and its fp32 rate scaled from {} to {} units",
                              like->name, like->units, device.units),
        .unconfirmed = {"bandwidth_gb_s", "cache_mib"},
    };
    if (device.bandwidth > 0) {
        gpu.bandwidth = static_cast<double>(device.bandwidth);
        gpu.source =
            fmt::format("the trace's own bandwidth and {} units, and the {}'s fp32 rate for each",
                        device.units, like->name);
        std::erase(gpu.unconfirmed, "bandwidth_gb_s");
    }
    for (const auto& [math, rate] : gpu.peaks) gpu.unconfirmed.emplace_back(mathKey(math));
    return gpu;
}

}  // namespace roofwalk
