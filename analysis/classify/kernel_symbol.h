#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace roofwalk {

// A kernel's C++ name, without return type or parameters.
struct KernelSymbol {
    std::string scope;  // "at::native::"
    std::string name;   // "reduce_kernel"
    // The identifiers in its template arguments, in order and without their namespaces.
    std::vector<std::string> arguments;
};

// Takes demangled and mangled names. Anything else, such as "Memset (Device)", is all `name`.
KernelSymbol parseKernelSymbol(std::string_view text);

}  // namespace roofwalk
