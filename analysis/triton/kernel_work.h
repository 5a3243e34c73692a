#pragma once

#include <map>
#include <variant>

#include "analysis/ops/triton_tiling.h"
#include "analysis/triton/python_syntax.h"

// What one call of a generated kernel does, worked out from its loads and stores.
namespace roofwalk {

struct KernelParameter {
    std::string_view name;
    std::optional<DType> pointsTo;
    bool overwritesInput = false;  // an output that is one of the graph's inputs
};

// It refers to the text that it was parsed from.
struct ParsedKernel {
    std::vector<KernelParameter> parameters;  // without the tile sizes
    std::vector<python::Statement> body;
};
// Nothing for a kernel without Inductor's signature, or in syntax that Inductor does not use.
std::optional<ParsedKernel> parseKernel(std::string_view code);

// How the lanes of a tile meet a buffer in its largest load or store.
struct LanePattern {
    double stride = 0;     // the least between neighbours on any axis, in elements; 0 if none moves
    std::string tileName;  // of that axis
    bool isIndirect = false;  // the address comes from loaded data
};

struct BufferUse {
    std::string name;  // "in_ptr0"
    std::size_t parameter = 0;
    DType dtype = DType::Unknown;
    // Distinct elements. Reading back what the kernel itself stored does not count.
    double read = 0;
    double written = 0;
    int readPasses = 0;  // loops over the reduced axis that load it
    bool isAtomic = false;
    bool isInPlace = false;
    LanePattern lanes;

    double bytes() const { return (read + written) * byteSize(dtype); }
};

struct KernelWork {
    std::vector<BufferUse> buffers;
    Tiling axes;  // empty for a kernel that joins several, each with its own
    double flops = 0;
    bool multipliesMatrices = false;
    bool allowsTf32 = false;
};

enum class Unworkable : std::uint8_t {
    SizesUnknown,  // they are arguments, and no call gives them
    SizesDiffer,   // from the call's
    OtherForm,     // such as block pointers, or a template other than a matmul
};

// `numbers` holds what a call shows, by name: "xnumel", "ks0", "XBLOCK".
using KernelNumbers = std::map<std::string_view, double>;
std::variant<KernelWork, Unworkable> workOf(const ParsedKernel& kernel,
                                            const KernelNumbers& numbers);

}  // namespace roofwalk
