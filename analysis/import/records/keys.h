#pragma once

#include <cstdint>

// The vendors' profilers write records of numbers, where PyTorch's writes events of text.
namespace roofwalk {

// A field that a record lacks, or that is no integer. It is below any real value.
constexpr std::int64_t kAbsent = INT64_MIN;

struct ProcessKey {
    std::uint32_t machine = 0;  // or whatever else tells apart two processes with one id
    std::uint32_t pid = 0;
};

struct ThreadKey {
    ProcessKey process;
    std::uint32_t tid = 0;
};

}  // namespace roofwalk
