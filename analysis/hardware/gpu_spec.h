#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roofwalk {

// The units and precision that do an op's arithmetic. Each has its own roof.
enum class Math : std::uint8_t {
    VectorFp64,
    VectorFp32,
    MatrixFp64,
    MatrixFp32,
    MatrixTf32,
    Matrix16,  // fp16 and bf16
    MatrixFp8,
    MatrixFp4,
    MatrixInt8,
};
inline constexpr std::array<Math, 9> kMaths{Math::VectorFp64, Math::VectorFp32, Math::MatrixFp64,
                                            Math::MatrixFp32, Math::MatrixTf32, Math::Matrix16,
                                            Math::MatrixFp8,  Math::MatrixFp4,  Math::MatrixInt8};

std::string_view mathKey(Math math);    // "matrix_16", as in GPU files and JSON
std::string_view mathLabel(Math math);  // "bf16/fp16 matrix"
std::optional<Math> parseMath(std::string_view key);
// For a key that parseMath does not know: the one that was probably meant, then all of them.
std::string unknownMathText(std::string_view typed);

enum class Vendor : std::uint8_t { Unknown, Nvidia, Amd };
std::string_view vendorLabel(Vendor vendor);  // "NVIDIA"; empty for Unknown

// How a trace's deviceProperties describe a GPU.
struct GpuIdentity {
    std::vector<std::string> names;  // each is words that the device's name must all contain
    std::string architecture;        // compute capability: "9.0"
    std::vector<double> memoryGib;   // the sizes that it is sold with

    bool operator==(const GpuIdentity&) const = default;
};

// A GPU's dense data-sheet peaks, and the rates that real kernels can reach.
struct GpuSpec {
    std::string name;  // "H100 SXM"
    Vendor vendor = Vendor::Unknown;
    double bandwidth = 0;                 // bytes/s
    std::map<Math, double> peaks;         // FLOP/s
    std::map<Math, double> measured;      // FLOP/s: the best published matmul rates
    std::optional<double> linkBandwidth;  // bytes/s to other GPUs, one direction
    std::optional<double> cacheBytes;     // last level
    int units = 0;                        // SMs or CUs; 0 when unknown
    std::string source;
    std::vector<std::string> unconfirmed;  // keys of the figures that no good source confirms
    GpuIdentity identity;                  // only of the GPUs in the table
    std::string file;                      // only of a user's GPU file, as they named it

    bool operator==(const GpuSpec&) const = default;
};

// FLOP/s, or nothing when the GPU has no figure for this maths. A GPU whose matrix units do not
// take fp32 or fp64 multiplies those on its vector units.
std::optional<double> peakRate(const GpuSpec& gpu, Math math);
std::optional<double> achievableRate(const GpuSpec& gpu, Math math);
double achievableBandwidth(const GpuSpec& gpu);

}  // namespace roofwalk
