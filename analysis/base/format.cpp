#include "analysis/base/format.h"

#include <initializer_list>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roofwalk {
namespace {

// Picks the largest unit that leaves at least 1; each unit is 1000 times the one before.
std::string withUnit(double value, std::initializer_list<std::string_view> units) {
    const auto* unit = units.begin();
    for (; unit + 1 != units.end() && std::abs(value) >= 999.5; ++unit) value /= 1000;
    const bool wholeBaseUnits = unit == units.begin() && value == std::round(value);
    return fmt::format("{} {}", wholeBaseUnits ? fmt::format("{}", value) : formatNumber(value),
                       *unit);
}

}  // namespace

std::string formatNumber(double value) {
    const double size = std::abs(value);
    if (size == 0) return "0";
    if (!(size >= 1e-4 && size < 1e15)) return fmt::format("{:.3g}", value);
    if (size >= 99.95) return formatCount(std::llround(value));
    // 0.9995 and above round up into the next decade, which needs one decimal fewer.
    const int decade = static_cast<int>(std::floor(std::log10(size / 0.9995)));
    return fmt::format("{:.{}f}", value, 2 - decade);
}

std::string formatCount(std::int64_t count) {
    std::string digits = std::to_string(count);
    const std::ptrdiff_t firstDigit = count < 0 ? 1 : 0;
    for (auto at = std::ssize(digits) - 3; at > firstDigit; at -= 3) digits.insert(at, 1, ',');
    return digits;
}

std::string formatTime(Nanos time) {
    if (time == Nanos{}) return "0 µs";
    return withUnit(static_cast<double>(time.count()), {"ns", "µs", "ms", "s"});
}

std::string formatExactTime(Nanos time) {
    const std::int64_t size = std::abs(time.count());
    return fmt::format("{}{}.{:03} µs", time.count() < 0 ? "-" : "", formatCount(size / 1000),
                       size % 1000);
}

std::string formatMicros(Nanos time) {
    const std::int64_t size = std::abs(time.count());
    return fmt::format("{}{}.{:03}", time.count() < 0 ? "-" : "", size / 1000, size % 1000);
}

std::string formatPercent(double fraction) {
    const double percent = fraction * 100;
    if (percent == 0) return "0%";
    if (percent > 0 && percent < 0.05) return "<0.1%";
    // Rounding must not turn "nearly all" into "all".
    if (percent >= 99.5 && percent < 100) return fmt::format("{:.1f}%", std::min(percent, 99.9));
    return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

std::string formatBytes(double bytes) {
    return withUnit(bytes, {"B", "kB", "MB", "GB", "TB", "PB"});
}

std::string formatMemory(Bytes bytes) {
    return formatBytes(static_cast<double>(bytes));
}

std::string formatBandwidth(double bytesPerSecond) {
    return formatBytes(bytesPerSecond) + "/s";
}

std::string formatFlops(double flops) {
    return withUnit(flops, {"FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"});
}

std::string formatFlopRate(double flopsPerSecond) {
    // GPUs are quoted in TFLOP/s even above a thousand.
    return withUnit(flopsPerSecond, {"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s"});
}

std::string formatDims(std::span<const std::int64_t> dims) {
    return fmt::format("[{}]", fmt::join(dims, ","));
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
    if (count == 1) return fmt::format("1 {}", noun);
    if (plural.empty()) return fmt::format("{} {}s", formatCount(count), noun);
    return fmt::format("{} {}", formatCount(count), plural);
}

}  // namespace roofwalk
