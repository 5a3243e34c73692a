#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "analysis/base/units.h"

// Numbers as people read them: three significant digits, decimal units, the same in any locale.
namespace roofwalk {

std::string formatNumber(double value);                      // "0.0123", "12.3", "1,230"
std::string formatCount(std::int64_t count);                 // "12,345"
std::string formatTime(Nanos time);                          // "68.7 ms"
std::string formatExactTime(Nanos time);                     // "68,688.625 µs"
std::string formatMicros(Nanos time);                        // "68688.625": exact, for CSV and JSON
std::string formatPercent(double fraction);                  // "43%", "4.3%", "<0.1%"
std::string formatBytes(double bytes);                       // "1.89 GB"
std::string formatMemory(Bytes bytes);                       // the same
std::string formatBandwidth(double bytesPerSecond);          // "660 GB/s"
std::string formatFlops(double flops);                       // "2.83 GFLOP"
std::string formatFlopRate(double flopsPerSecond);           // "587 TFLOP/s"
std::string formatDims(std::span<const std::int64_t> dims);  // "[8,12,3137]"

// "1 kernel", "2,048 kernels". Pass `plural` where adding an s is wrong.
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

}  // namespace roofwalk
