#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace roofwalk {

// What an op is. It can be several things; resources/op_traits.json says which ops are which.
enum class Trait : std::uint8_t {
    BatchedMatmul,

    Softmax,  // anyone's, of any kind, forward or backward
    LogSoftmax,
    Sum,
    Mean,
    Variance,
    Deviation,
    AlsoMean,  // a variance or deviation that gives the mean with it
    Max,
    VectorNorm,

    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Reciprocal,
    Power,
    Square,
    Root,  // or its reciprocal
    Exp,
    Log,
    Tanh,
    Clamp,
    Activation,
    Gate,  // an activation that gated MLPs use
    Mask,
    Dropout,

    Copy,  // a cast is a copy between two dtypes
    Dequantize,
    Join,
    Fill,           // writes a tensor and reads none
    Index,          // moves the elements that indices choose
    HiddenIndices,  // the profiler does not record their shapes
    View,           // launches nothing
    Allocate,       // makes room for a tensor that another op fills

    Backward,
};

// A set of traits, written `Trait::Sum | Trait::Mean`.
class Traits {
public:
    constexpr Traits() = default;
    constexpr Traits(Trait trait) : m_bits(std::uint64_t{1} << static_cast<int>(trait)) {}

    constexpr bool empty() const { return m_bits == 0; }
    // Whether it has any of `others`.
    constexpr bool has(Traits others) const { return (m_bits & others.m_bits) != 0; }
    constexpr Traits& operator|=(Traits more) {
        m_bits |= more.m_bits;
        return *this;
    }

private:
    std::uint64_t m_bits = 0;
};

constexpr Traits operator|(Traits some, Trait another) {
    return some |= another;
}
constexpr Traits operator|(Trait one, Trait another) {
    return Traits(one) | another;
}

// By the op's whole name: "aten::mul_". It compares text, so ask once per op group, not per call.
Traits traitsOf(std::string_view op);

// The op that one of PyTorch's generic kernels runs, by its short name: "reduce_kernel<mean>" is
// "aten::mean". Empty for any other kernel.
std::string opOfKernel(std::string_view shortName);

}  // namespace roofwalk
