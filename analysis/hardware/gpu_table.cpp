#include "analysis/hardware/gpu_table.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/error.h"
#include "analysis/base/json_fields.h"
#include "analysis/base/json_file.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/base/units.h"
#include "analysis/hardware/gpu_figures.h"
#include "analysis/hardware/rtx_cards.h"

namespace roofwalk {
namespace {

constexpr int kGpuFileFormat = 1;
constexpr double kBytesPerMib = 1 << 20;
// Beyond these a figure is refused. Within them, checkGpuFigures warns of what is implausible.
constexpr double kLeastGpuFigure = 0.001, kMostGpuFigure = 1e6;

double parseFigure(const JsonValue& value, GpuFigure figure) {
    const std::string slip =
        value.isNumber() ? unitSlip(figure, value.number(-HUGE_VAL, HUGE_VAL)) : "";
    return value.number(kLeastGpuFigure, kMostGpuFigure, slip);
}

std::map<Math, double> parseRates(const JsonValue& object) {
    std::map<Math, double> rates;
    for (const auto& [key, value] : object.members()) {
        const auto math = parseMath(key);
        if (!math) value.fail(unknownMathText(key));
        rates[*math] = parseFigure(value, GpuFigure::Peak) * kTera;
    }
    return rates;
}

// Also of "NVIDIA Corp.". Other makers' GPUs need no more than their figures.
Vendor parseVendor(const JsonValue& value) {
    const std::vector<std::string> words = gpuNameWords(value.text());
    for (const Vendor vendor : {Vendor::Nvidia, Vendor::Amd}) {
        const std::string label = toLower(vendorLabel(vendor));
        if (std::ranges::count(words, label) > 0) return vendor;
    }
    return Vendor::Unknown;
}

GpuIdentity parseIdentity(const JsonValue& object) {
    object.allowOnly({"names", "architecture", "memory_gib"});
    GpuIdentity identity{object.texts("names"), object["architecture"].text()};
    for (const JsonValue& size : object["memory_gib"].items()) {
        identity.memoryGib.push_back(size.number(kLeastGpuFigure, kMostGpuFigure));
    }
    return identity;
}

GpuSpec parseGpu(const JsonValue& row) {
    GpuSpec gpu{
        .name = row["name"].text(),
        .bandwidth = parseFigure(row["bandwidth_gb_s"], GpuFigure::Bandwidth) * kGiga,
        .peaks = parseRates(row["tflops"]),
        .source = join(row.texts("source"), "; "),
        .unconfirmed = row.texts("unconfirmed"),
    };
    if (const auto link = row.find("link_gb_s"))
        gpu.linkBandwidth = parseFigure(*link, GpuFigure::Link) * kGiga;
    if (const auto cache = row.find("cache_mib"))
        gpu.cacheBytes = parseFigure(*cache, GpuFigure::Cache) * kBytesPerMib;
    if (const auto units = row.find("units"))
        gpu.units = static_cast<int>(units->number(kLeastGpuFigure, kMostGpuFigure));
    if (const auto vendor = row.find("vendor")) gpu.vendor = parseVendor(*vendor);
    if (const auto measured = row.find("measured_tflops")) gpu.measured = parseRates(*measured);
    if (const auto identity = row.find("detect")) gpu.identity = parseIdentity(*identity);
    return gpu;
}

struct BuiltInGpus {
    std::vector<GpuSpec> gpus;
    std::map<std::string, std::string> caveats;  // by the GPU's name
};

GpuSpec gpuOfTableRow(const JsonValue& row, const JsonValue& sourceTexts) {
    GpuSpec gpu = parseGpu(row);
    std::vector<std::string> sources = row.texts("source");
    if (const auto line = row.find("derive")) {
        gpu.peaks = rtxPeaks(gpu.identity.architecture,
                             line->text() == "geforce" ? RtxLine::GeForce : RtxLine::Professional,
                             gpu.peaks.at(Math::VectorFp32));
        sources.emplace_back("derived");
    }
    for (std::string& source : sources) source = sourceTexts[source].text();
    gpu.source = join(sources, "; ");
    return gpu;
}

const BuiltInGpus& builtInGpus() {
    static const BuiltInGpus kGpus = [] {
        const JsonValue file = JsonValue::parse(resource("gpus.json"), "GPU table", "gpus.json");
        BuiltInGpus table;
        for (const JsonValue& row : file["gpus"].items()) {
            const GpuSpec& gpu = table.gpus.emplace_back(gpuOfTableRow(row, file["sources"]));
            if (const auto caveat = row.find("caveat"))
                table.caveats[gpu.name] = file["caveats"][caveat->text()].text();
        }
        return table;
    }();
    return kGpus;
}

// Rounded, so that 989.4 does not come back as 989.4000000000001.
double figureInUnits(double value, double unit) {
    return parseReal(fmt::format("{:.12g}", value / unit)).value_or(0);
}

nlohmann::ordered_json ratesJson(const std::map<Math, double>& rates) {
    auto object = nlohmann::ordered_json::object();
    for (const auto& [math, rate] : rates) {
        object[std::string(mathKey(math))] = figureInUnits(rate, kTera);
    }
    return object;
}

// The GPUs whose name has every word typed. Of these, one named by just those words wins, and
// failing that the SXM form, which is what people mean by "H100", or the one with the fewest words,
// as "4090" does not mean the laptop's.
std::vector<const GpuSpec*> gpusCalled(std::string_view name) {
    std::vector<std::string> typed = gpuNameWords(name);
    std::erase_if(typed, [](const std::string& word) {
        return isOneOf(word, {"nvidia", "amd", "instinct", "geforce", "tesla", "radeon",
                              "generation", "blackwell", "edition", "gpu"});
    });
    std::vector<const GpuSpec*> fitting;
    for (const GpuSpec& gpu : gpuTable()) {
        const std::vector<std::string> words = gpuNameWords(gpu.name);
        if (join(words, "") == join(typed, "")) return {&gpu};
        const auto inName = [&](const std::string& word) {
            return std::ranges::any_of(words, [&](const std::string& own) {
                return own == word || own == word + "gb" ||
                       (own.starts_with("sxm") && word.starts_with("sxm"));
            });
        };
        if (!typed.empty() && std::ranges::all_of(typed, inName)) fitting.push_back(&gpu);
    }
    const auto isSxm = [](const GpuSpec* gpu) { return contains(gpu->name, "SXM"); };
    if (std::ranges::count_if(fitting, isSxm) == 1) return {*std::ranges::find_if(fitting, isSxm)};
    const auto wordCount = [](const GpuSpec* gpu) { return gpuNameWords(gpu->name).size(); };
    const auto plainest = std::ranges::min_element(fitting, {}, wordCount);
    if (!fitting.empty() && std::ranges::count(fitting, wordCount(*plainest), wordCount) == 1)
        return {*plainest};
    return fitting;
}

}  // namespace

std::vector<std::string> gpuNameWords(std::string_view name) {
    std::vector<std::string> words(1);
    for (const char c : toLower(name)) {
        if (isDigit(c) || (c >= 'a' && c <= 'z')) {
            words.back() += c;
        } else {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

std::span<const GpuSpec> gpuTable() {
    return builtInGpus().gpus;
}

std::string_view gpuCaveat(const GpuSpec& gpu) {
    const auto& caveats = builtInGpus().caveats;
    const auto found = caveats.find(gpu.name);
    return found == caveats.end() ? std::string_view() : found->second;
}

const GpuSpec* findGpu(std::string_view name) {
    const auto fitting = gpusCalled(name);
    return fitting.size() == 1 ? fitting.front() : nullptr;
}

std::vector<std::string> gpuChoices() {
    std::vector<std::string> names;
    for (const GpuSpec& gpu : gpuTable()) names.push_back(join(gpuNameWords(gpu.name), "-"));
    return names;
}

GpuSpec chooseGpu(const std::string& nameOrFile) {
    const auto fitting = gpusCalled(nameOrFile);
    std::error_code ignored;
    const bool isPath = nameOrFile.ends_with(".json") || contains(nameOrFile, "/");
    if (isPath || (fitting.size() != 1 && std::filesystem::is_regular_file(nameOrFile, ignored))) {
        return readGpuFile(nameOrFile);
    }
    if (fitting.size() == 1) return *fitting.front();
    if (fitting.empty()) {
        throw UsageError(
            fmt::format("There is no GPU called '{}'. Choose one that `roofwalk gpus` "
                        "lists, or give a GPU file.",
                        validUtf8(nameOrFile)));
    }
    std::vector<std::string> names;
    for (const GpuSpec* gpu : fitting) names.push_back(gpu->name);
    throw UsageError(
        fmt::format("'{}' fits {}. Say which.", validUtf8(nameOrFile), listInWords(names)));
}

std::string gpuFileText(const GpuSpec& gpu) {
    nlohmann::ordered_json file{{"format", kGpuFileFormat}, {"name", gpu.name}};
    if (gpu.vendor != Vendor::Unknown) file["vendor"] = vendorLabel(gpu.vendor);
    file["bandwidth_gb_s"] = figureInUnits(gpu.bandwidth, kGiga);
    file["tflops"] = ratesJson(gpu.peaks);
    if (!gpu.measured.empty()) file["measured_tflops"] = ratesJson(gpu.measured);
    if (gpu.linkBandwidth) file["link_gb_s"] = figureInUnits(*gpu.linkBandwidth, kGiga);
    if (gpu.cacheBytes) file["cache_mib"] = figureInUnits(*gpu.cacheBytes, kBytesPerMib);
    if (gpu.units > 0) file["units"] = gpu.units;
    if (!gpu.source.empty()) file["source"] = gpu.source;
    if (!gpu.unconfirmed.empty()) file["unconfirmed"] = gpu.unconfirmed;
    return dumpJson(file, 2) + "\n";
}

GpuSpec gpuOfFile(const JsonValue& file) {
    file.requireFormat(kGpuFileFormat);
    file.allowOnly({"format", "name", "vendor", "bandwidth_gb_s", "tflops", "measured_tflops",
                    "link_gb_s", "cache_mib", "units", "source", "unconfirmed", "detect"});
    return parseGpu(file);
}

GpuSpec parseGpuFile(std::string_view text, const std::filesystem::path& origin) {
    return gpuOfFile(JsonValue::parse(text, "GPU file", origin));
}

GpuSpec readGpuFile(const std::filesystem::path& path) {
    GpuSpec gpu = gpuOfFile(JsonValue::read(path, "GPU file"));
    gpu.file = path.string();
    return gpu;
}

}  // namespace roofwalk
