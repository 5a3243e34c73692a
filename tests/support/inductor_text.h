#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Synthetic kernels, laid out as Inductor lays out its own. Real ones are in tests/replay/inductor.
namespace roofwalk::test {

// Its parameters are in_ptr0 (bf16), in_ptr1 (int64), out_ptr0 (bf16) and xnumel. `body` is not
// indented.
std::string inductorKernel(std::string_view name, std::string_view body);

// The lines that define `xindex` and `xmask`.
std::string pointwiseOver(std::int64_t points);

}  // namespace roofwalk::test
