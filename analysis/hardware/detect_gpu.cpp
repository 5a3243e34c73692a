#include "analysis/hardware/detect_gpu.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/hardware/device_fit.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/hardware/rtx_cards.h"

namespace roofwalk {
namespace {

// Reported memory varies with the driver and ECC, and a few parts ship with two unit counts.
constexpr double kIdentityTolerance = 0.1;
constexpr std::string_view kHowToChooseGpu = "with --gpu NAME|FILE, or in the window's GPU menu";

Vendor vendorOfDevice(const DeviceProperties& device) {
    const std::string name = toLower(device.name);
    if (containsAny(name, {"amd", "radeon", "instinct"}) || device.warpSize == 64)
        return Vendor::Amd;
    const bool nvidia = containsAny(name, {"nvidia", "tesla", "geforce"}) || device.warpSize == 32;
    return nvidia ? Vendor::Nvidia : Vendor::Unknown;
}

// How many words of the device's name a GPU's best pattern accounts for; 0 if none fits.
std::size_t wordsMatched(const GpuSpec& gpu, const std::vector<std::string>& words) {
    const auto inName = [&](const std::string& word) {
        return std::ranges::count(words, word) > 0;
    };
    std::size_t most = 0;
    for (const std::string& pattern : gpu.identity.names) {
        const std::vector<std::string> wanted = gpuNameWords(pattern);
        // These words name other cards: an RTX 4090 Laptop GPU is half an RTX 4090.
        const auto isOtherCard = [&](const std::string& word) {
            return isOneOf(word, {"laptop", "mobile", "embedded", "sff", "server", "ti", "super",
                                  "d", "max"}) &&
                   std::ranges::count(wanted, word) == 0;
        };
        if (std::ranges::all_of(wanted, inName) && std::ranges::none_of(words, isOtherCard)) {
            most = std::max(most, wanted.size());
        }
    }
    return most;
}

const GpuSpec* gpuByName(const DeviceProperties& device) {
    const std::vector<std::string> words = gpuNameWords(device.name);
    const auto fit = [&](const GpuSpec& gpu) {
        return std::pair(wordsMatched(gpu, words),
                         -unitMismatch(gpu, device) - memoryMismatch(gpu, device));
    };
    const GpuSpec& best = *std::ranges::max_element(gpuTable(), {}, fit);
    return wordsMatched(best, words) > 0 ? &best : nullptr;
}

// Nearest in memory first.
std::vector<const GpuSpec*> gpusByProperties(const DeviceProperties& device, Vendor vendor) {
    std::vector<const GpuSpec*> fitting;
    for (const GpuSpec& gpu : gpuTable()) {
        if (gpu.vendor == vendor && gpu.identity.architecture == architectureOf(device) &&
            gpu.units == device.units && memoryMismatch(gpu, device) <= kIdentityTolerance) {
            fitting.push_back(&gpu);
        }
    }
    std::ranges::stable_sort(fitting, {},
                             [&](const GpuSpec* gpu) { return memoryMismatch(*gpu, device); });
    return fitting;
}

// A MIG instance, or one of an AMD GPU's chiplets.
GpuSpec partitionOf(GpuSpec gpu, int units) {
    const double part = static_cast<double>(units) / gpu.units;
    gpu.name += fmt::format(" ({} of {} units)", units, gpu.units);
    gpu.units = units;
    gpu.bandwidth *= part;
    if (gpu.cacheBytes) *gpu.cacheBytes *= part;
    for (auto* rates : {&gpu.peaks, &gpu.measured}) {
        for (auto& [math, rate] : *rates) rate *= part;
    }
    return gpu;
}

void warnOfGpu(DetectedGpu& detected, std::string kind, std::string_view problem) {
    const std::string_view advice = detected.spec ? "If that is wrong, choose" : "Choose";
    detected.warnings.push_back({std::move(kind), fmt::format("{} {} a GPU or give its peaks {}.",
                                                              problem, advice, kHowToChooseGpu)});
}

void identifyByName(DetectedGpu& detected, const GpuSpec& gpu) {
    const DeviceProperties& device = *detected.properties;
    detected.spec = gpu;
    if (device.units < gpu.units && unitMismatch(gpu, device) > kIdentityTolerance) {
        detected.spec = partitionOf(gpu, device.units);
        warnOfGpu(detected, "gpu-inferred",
                  fmt::format("The GPU looks like a partition, {}. Its peaks are estimates, scaled "
                              "by that share.",
                              detected.spec->name));
    } else if (std::max(unitMismatch(gpu, device), memoryMismatch(gpu, device)) >
               kIdentityTolerance) {
        warnOfGpu(detected, "gpu-inferred",
                  fmt::format("The GPU is taken to be {} by its name, but its {} units and {:.0f} "
                              "GiB differ from that card's.",
                              gpu.name, device.units, memoryGibOf(device)));
    }
    if (const std::string_view caveat = gpuCaveat(gpu); !caveat.empty()) {
        detected.warnings.push_back(
            {"gpu-peaks", fmt::format("The GPU is the {}. {} To use other peaks, give them {}.",
                                      gpu.name, caveat, kHowToChooseGpu)});
    }
}

// A listed card of the same size may be of the other line, with twice or half the matrix rate.
bool identifyByEstimate(DetectedGpu& detected) {
    if (!isRtxName(detected.name)) return false;
    detected.spec = estimateRtxCard(*detected.properties, gpuTable());
    if (!detected.spec) return false;
    warnOfGpu(detected, "gpu-inferred",
              fmt::format("The GPU '{}' is not in the table, so its peaks are estimates, from {}. "
                          "They may be off by half.",
                          detected.name, detected.spec->source));
    return true;
}

// With no peaks for maths, only ops that do none can be judged.
void identifyByBandwidth(DetectedGpu& detected, const std::string& unknownName) {
    const DeviceProperties& device = *detected.properties;
    detected.spec = GpuSpec{.name = device.name.empty() ? "Unnamed GPU" : device.name,
                            .vendor = detected.vendor,
                            .bandwidth = static_cast<double>(device.bandwidth),
                            .units = device.units,
                            .source = "the trace"};
    detected.warnings.push_back(
        {"gpu-inferred", fmt::format("{}. The trace gives its {} and {} units, but no peak for any "
                                     "maths. Choose a GPU or give its peaks {}.",
                                     unknownName, formatBandwidth(detected.spec->bandwidth),
                                     device.units, kHowToChooseGpu)});
}

void identifyByProperties(DetectedGpu& detected) {
    const DeviceProperties& device = *detected.properties;
    const std::string unknownName =
        device.name.empty() ? "The trace does not name its GPU"
                            : fmt::format("The GPU '{}' is not in the table", device.name);
    const auto fitting = gpusByProperties(device, detected.vendor);
    if (fitting.empty() && device.bandwidth > 0) return identifyByBandwidth(detected, unknownName);
    if (fitting.empty()) {
        warnOfGpu(detected, "unknown-gpu",
                  unknownName + ", so there are no roofs or efficiencies.");
        return;
    }
    detected.spec = *fitting.front();
    std::vector<std::string> names;
    for (const GpuSpec* gpu : fitting) names.push_back(gpu->name);
    warnOfGpu(detected, "gpu-inferred",
              fmt::format("{}. Architecture {}, {} units and {:.0f} GiB fit {}, so the peaks are "
                          "those of {}.",
                          unknownName, architectureOf(device), device.units, memoryGibOf(device),
                          listInWords(names), names.front()));
}

}  // namespace

DetectedGpu identifyGpu(const DeviceProperties& device) {
    DetectedGpu detected{device.name, vendorOfDevice(device), device};
    if (const GpuSpec* named = gpuByName(device)) {
        identifyByName(detected, *named);
    } else if (!identifyByEstimate(detected)) {
        identifyByProperties(detected);
    }
    if (detected.vendor == Vendor::Unknown && detected.spec)
        detected.vendor = detected.spec->vendor;
    return detected;
}

DetectedGpu detectGpu(std::span<const DeviceProperties> used) {
    DetectedGpu detected;
    if (used.empty()) {
        warnOfGpu(detected, "unknown-gpu",
                  "The trace does not say which GPU it ran on, so there are no roofs or "
                  "efficiencies.");
    } else {
        detected = identifyGpu(used.front());
    }
    const auto other = std::ranges::find_if(
        used, [&](const DeviceProperties& device) { return device.name != used.front().name; });
    if (other != used.end()) {
        detected.warnings.push_back(
            {"mixed-gpus", fmt::format("The trace used both '{}' and '{}', and all work is held "
                                       "against the first. Look at one with --device and --gpu.",
                                       detected.name, other->name)});
    }
    return detected;
}

std::optional<Warning> checkGpuChoice(const DetectedGpu& detected, const GpuSpec& chosen) {
    const auto& device = detected.properties;
    const bool bothKnown = detected.vendor != Vendor::Unknown && chosen.vendor != Vendor::Unknown;
    const bool otherVendor = bothKnown && detected.vendor != chosen.vendor;
    const bool otherSize = device && unitMismatch(chosen, *device) > kIdentityTolerance;
    // A user's own file may well describe the traced card under another name.
    const bool fromTable = !chosen.identity.names.empty();
    const bool isSure = std::ranges::all_of(
        detected.warnings, [](const Warning& warning) { return warning.kind == "gpu-peaks"; });
    const bool otherName =
        fromTable && detected.spec && isSure && detected.spec->name != chosen.name;
    if (!otherVendor && !otherSize && !otherName) return std::nullopt;
    std::string actual = fmt::format("'{}'", detected.name);
    if (detected.name.empty()) {
        actual = detected.spec ? detected.spec->name
                               : fmt::format("another {} GPU", vendorLabel(detected.vendor));
    }
    return Warning{"gpu-mismatch",
                   fmt::format("The peaks are those of {}, but the trace was recorded on {}. "
                               "Efficiencies do not describe this run.",
                               chosen.name, actual)};
}

}  // namespace roofwalk
