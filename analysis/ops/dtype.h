#pragma once

#include <cstdint>
#include <string_view>

namespace roofwalk {

// Narrowest first within the integers and within the floats, which type promotion relies on.
enum class DType : std::uint8_t {
    Unknown,
    Bool,
    UInt8,
    Int8,
    Int16,
    Int32,
    Int64,
    Fp4Pair,
    Fp8,
    Fp16,
    Bf16,
    Fp32,
    Fp64,
    Complex64,
    Complex128,
};

// Any of the profiler's spellings: "c10::BFloat16", "long int", a collective's "Float".
DType parseDType(std::string_view name);
// From the number that a dtype argument is recorded as: 15 is bf16.
DType dtypeOfCode(std::int64_t code);
std::string_view dtypeLabel(DType dtype);  // "bf16"
double byteSize(DType dtype);              // 0 for Unknown

constexpr bool isFloating(DType dtype) {
    return dtype >= DType::Fp4Pair;
}

}  // namespace roofwalk
