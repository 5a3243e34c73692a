#pragma once

#include "analysis/classify/kernel_name.h"
#include "analysis/hardware/gpu_spec.h"

// What the name of a matmul or convolution kernel proves of its arithmetic.
namespace roofwalk {

// VectorFp32, MatrixFp32 or Matrix16. Nothing for any other maths, or if the name does not say.
std::optional<Math> mathInName(const KernelName& kernel);

inline bool isFp32Maths(std::optional<Math> math) {
    return math == Math::VectorFp32 || math == Math::MatrixFp32;
}

bool runsInTf32(const KernelName& kernel);

// Its weights take 8 bits or fewer.
bool namesQuantisedWeights(const KernelName& kernel);

// It multiplies a matrix by one vector, or by a very few.
bool namesMatrixVector(const KernelName& kernel);

}  // namespace roofwalk
