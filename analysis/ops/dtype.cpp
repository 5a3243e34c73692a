#include "analysis/ops/dtype.h"

#include <array>
#include <unordered_map>

#include "analysis/base/ids.h"

namespace roofwalk {
namespace {

struct DTypeFacts {
    std::string_view label;
    double bytes;
};

// In the order of the enum.
constexpr std::array<DTypeFacts, 15> kDTypeFacts{{
    {"?", 0},
    {"bool", 1},
    {"uint8", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"fp4x2", 1},
    {"fp8", 1},
    {"fp16", 2},
    {"bf16", 2},
    {"fp32", 4},
    {"fp64", 8},
    {"complex64", 8},
    {"complex128", 16},
}};

}  // namespace

DType parseDType(std::string_view name) {
    using enum DType;
    // C++ names, which vary with the compiler that built PyTorch, then ScalarType names.
    static const std::unordered_map<std::string_view, DType> kSpellings{
        {"bool", Bool},
        {"unsigned char", UInt8},
        {"signed char", Int8},
        {"char", Int8},
        {"short", Int16},
        {"short int", Int16},
        {"unsigned short", Int16},
        {"short unsigned int", Int16},
        {"int", Int32},
        {"unsigned int", Int32},
        {"long", Int64},
        {"long int", Int64},
        {"long long", Int64},
        {"long long int", Int64},
        {"__int64", Int64},
        {"unsigned long", Int64},
        {"long unsigned int", Int64},
        {"float", Fp32},
        {"double", Fp64},
        {"complex<float>", Complex64},
        {"complex<double>", Complex128},
        {"quint8", UInt8},
        {"qint8", Int8},
        {"qint32", Int32},
        {"Bool", Bool},
        {"Byte", UInt8},
        {"Char", Int8},
        {"Short", Int16},
        {"UInt16", Int16},
        {"Int", Int32},
        {"UInt32", Int32},
        {"Long", Int64},
        {"UInt64", Int64},
        {"Half", Fp16},
        {"BFloat16", Bf16},
        {"Float", Fp32},
        {"Double", Fp64},
        {"ComplexFloat", Complex64},
        {"ComplexDouble", Complex128},
    };
    for (const std::string_view prefix : {"struct ", "c10::"}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    if (name.starts_with("Float8_")) return Fp8;
    if (name.starts_with("Float4_")) return Fp4Pair;
    const auto found = kSpellings.find(name);
    return found == kSpellings.end() ? Unknown : found->second;
}

DType dtypeOfCode(std::int64_t code) {
    using enum DType;
    constexpr std::array kFirstCodes{UInt8, Int8,  Int16,   Int32,     Int64,      Fp16,
                                     Fp32,  Fp64,  Unknown, Complex64, Complex128, Bool,
                                     Int8,  UInt8, Int32,   Bf16};
    if (code >= 0 && code < std::ssize(kFirstCodes)) return kFirstCodes[code];
    if ((code >= 23 && code <= 26) || code == 44) return Fp8;
    return code == 45 ? Fp4Pair : Unknown;
}

std::string_view dtypeLabel(DType dtype) {
    return kDTypeFacts[indexOf(dtype)].label;
}

double byteSize(DType dtype) {
    return kDTypeFacts[indexOf(dtype)].bytes;
}

}  // namespace roofwalk
