#include "analysis/hardware/gpu_spec.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/ids.h"
#include "analysis/base/spelling.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// What good kernels reach where no measurement is published.
constexpr double kAchievableShare = 0.8;

// In the order of the enum.
constexpr std::array<std::pair<std::string_view, std::string_view>, kMaths.size()> kMathNames{{
    {"vector_fp64", "fp64 vector"},
    {"vector_fp32", "fp32 vector"},
    {"matrix_fp64", "fp64 matrix"},
    {"matrix_fp32", "fp32 matrix"},
    {"matrix_tf32", "tf32 matrix"},
    {"matrix_16", "bf16/fp16 matrix"},
    {"matrix_fp8", "fp8 matrix"},
    {"matrix_fp4", "fp4 matrix"},
    {"matrix_int8", "int8 matrix"},
}};

}  // namespace

std::string_view mathKey(Math math) {
    return kMathNames[indexOf(math)].first;
}

std::string_view mathLabel(Math math) {
    return kMathNames[indexOf(math)].second;
}

std::optional<Math> parseMath(std::string_view key) {
    for (const Math math : kMaths) {
        if (mathKey(math) == key) return math;
    }
    return std::nullopt;
}

std::string unknownMathText(std::string_view typed) {
    std::vector<std::string_view> keys;
    for (const Math math : kMaths) keys.push_back(mathKey(math));
    // Data sheets name the type alone, and bf16 and fp16 share a key.
    const std::string lower = toLower(typed);
    const auto byType = std::ranges::find_if(
        keys, [&](std::string_view key) { return contains(lower, key.substr(key.find('_') + 1)); });
    auto meant = contains(lower, "16") ? std::nullopt : nearestSpelling(typed, keys);
    if (!meant && byType != keys.end()) meant = *byType;
    return fmt::format("unknown kind of maths{}; the kinds are {}",
                       meant ? fmt::format(", perhaps for \"{}\"", *meant) : "",
                       fmt::join(keys, ", "));
}

std::string_view vendorLabel(Vendor vendor) {
    constexpr std::array<std::string_view, 3> kLabels{"", "NVIDIA", "AMD"};
    return kLabels[indexOf(vendor)];
}

std::optional<double> peakRate(const GpuSpec& gpu, Math math) {
    if (const auto found = gpu.peaks.find(math); found != gpu.peaks.end()) return found->second;
    if (math == Math::MatrixFp64) return peakRate(gpu, Math::VectorFp64);
    if (math == Math::MatrixFp32) return peakRate(gpu, Math::VectorFp32);
    return std::nullopt;
}

std::optional<double> achievableRate(const GpuSpec& gpu, Math math) {
    const auto peak = peakRate(gpu, math);
    if (!peak) return std::nullopt;
    const auto measured = gpu.measured.find(math);
    if (measured == gpu.measured.end()) return *peak * kAchievableShare;
    // Some GeForce cards boost past their rated clock, but a saving must not count on that.
    return std::min(measured->second, *peak);
}

double achievableBandwidth(const GpuSpec& gpu) {
    return gpu.bandwidth * kAchievableShare;
}

}  // namespace roofwalk
