#include "analysis/hardware/gpu_figures.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "analysis/base/ids.h"
#include "analysis/base/text.h"
#include "analysis/base/units.h"

namespace roofwalk {
namespace {

struct FigureUnit {
    std::string_view name;
    double size;  // in the unit that a GPU file takes, which is first in each list
};
using FigureUnits = std::span<const FigureUnit>;

constexpr FigureUnit kByteRateUnits[] = {
    {"GB/s", 1}, {"TB/s", 1e3}, {"MB/s", 1e-3}, {"bytes/s", 1e-9}};
constexpr FigureUnit kCacheUnits[] = {
    {"MiB", 1}, {"GiB", 0x1p10}, {"KiB", 0x1p-10}, {"bytes", 0x1p-20}};
constexpr FigureUnit kFlopRateUnits[] = {
    {"TFLOP/s", 1}, {"PFLOP/s", 1e3}, {"GFLOP/s", 1e-3}, {"FLOP/s", 1e-12}};

struct Plausible {
    double least;
    double most;
    FigureUnits units;

    bool holds(double figure) const { return least <= figure && figure <= most; }
    // The first unit in which `typed` is plausible, if any.
    const FigureUnit* unitOf(double typed) const {
        const auto fits = [&](const FigureUnit& unit) { return holds(typed * unit.size); };
        const auto unit = std::ranges::find_if(units, fits);
        return unit == units.end() ? nullptr : &*unit;
    }
};

// In the order of GpuFigure: from an embedded GPU to several times the table's largest.
constexpr Plausible kPlausibleFigures[] = {{25, 50'000, kByteRateUnits},
                                           {2, 20'000, kByteRateUnits},
                                           {0.2, 2'000, kCacheUnits},
                                           {0.01, 100'000, kFlopRateUnits}};

bool isFp64(Math math) {
    return math == Math::VectorFp64 || math == Math::MatrixFp64;
}

// Peaks differ a thousandfold between GPUs, and so would hide a wrong unit. Their ratio to the
// bandwidth differs far less: in the table it is 9 to 1,800 FLOP/byte, and 0.16 to 30 for fp64.
Plausible plausiblePeak(Math math, double gigabytesPerSecond) {
    const double mostRidge = isFp64(math) ? 150 : 5'000;
    const double perRidge = gigabytesPerSecond * kGiga / kTera;
    return {leastRidge(math) * perRidge, mostRidge * perRidge, kFlopRateUnits};
}

std::string slipText(const Plausible& plausible, double typed) {
    const FigureUnit* unit = plausible.unitOf(typed);
    if (!unit || plausible.holds(typed)) return {};
    return fmt::format("it looks like {}, so write {:.6g}", unit->name, typed * unit->size);
}

class FigureChecker {
public:
    explicit FigureChecker(const GpuSpec& gpu) : m_gpu(gpu) {}

    // Returns the figure as it was most likely meant.
    double check(std::string_view key, double typed, const Plausible& plausible) {
        if (plausible.holds(typed)) return typed;
        const std::string slip = slipText(plausible, typed);
        m_slips.push_back(fmt::format(
            "{} is {:.6g} {}, which is too {}{}", key, typed, plausible.units.front().name,
            typed < plausible.least ? "low" : "high", slip.empty() ? "" : ": " + slip));
        const FigureUnit* unit = plausible.unitOf(typed);
        return unit ? typed * unit->size : std::clamp(typed, plausible.least, plausible.most);
    }

    double check(std::string_view key, double typed, GpuFigure figure) {
        return check(key, typed, kPlausibleFigures[indexOf(figure)]);
    }

    void checkRates(double gigabytesPerSecond) {
        GpuSpec meant = m_gpu;
        for (auto& [math, peak] : meant.peaks) {
            peak = kTera * check(fmt::format("tflops.{}", mathKey(math)), peak / kTera,
                                 plausiblePeak(math, gigabytesPerSecond));
        }
        for (const auto& [math, rate] : m_gpu.measured) {
            const std::string key = fmt::format("measured_tflops.{}", mathKey(math));
            if (const std::optional<double> peak = peakRate(meant, math)) {
                // Cards boost past their rated clock, but not by half.
                check(key, rate / kTera,
                      {0.05 * *peak / kTera, 1.5 * *peak / kTera, kFlopRateUnits});
            } else {
                m_slips.push_back(key + " is ignored, as tflops has no such peak");
            }
        }
    }

    std::optional<Warning> warning() const {
        if (m_slips.empty()) return std::nullopt;
        return Warning{"gpu-figures",
                       fmt::format("Check the figures of the GPU '{}', which are used as they "
                                   "stand: {}.",
                                   m_gpu.name, join(m_slips, "; ")),
                       std::ssize(m_slips)};
    }

private:
    const GpuSpec& m_gpu;
    std::vector<std::string> m_slips;
};

}  // namespace

std::string unitSlip(GpuFigure figure, double typed) {
    return slipText(kPlausibleFigures[indexOf(figure)], typed);
}

double leastRidge(Math math) {
    return isFp64(math) ? 0.05 : 4;
}

std::optional<Warning> checkGpuFigures(const GpuSpec& gpu) {
    FigureChecker figures(gpu);
    figures.checkRates(
        figures.check("bandwidth_gb_s", gpu.bandwidth / kGiga, GpuFigure::Bandwidth));
    if (gpu.linkBandwidth) figures.check("link_gb_s", *gpu.linkBandwidth / kGiga, GpuFigure::Link);
    if (gpu.cacheBytes) figures.check("cache_mib", *gpu.cacheBytes / 0x1p20, GpuFigure::Cache);
    return figures.warning();
}

}  // namespace roofwalk
