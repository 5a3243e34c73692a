#include "tests/support/inductor_text.h"

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk::test {

std::string inductorKernel(std::string_view name, std::string_view body) {
    std::string code = fmt::format(R"(
@triton_heuristics.pointwise(
    triton_meta={{'signature': {{'in_ptr0': '*bf16', 'in_ptr1': '*i64', 'out_ptr0': '*bf16', 'xnumel': 'i32'}}}},
)
@triton.jit
def {}(in_ptr0, in_ptr1, out_ptr0, xnumel, XBLOCK : tl.constexpr):
)",
                                   name);
    for (const std::string_view line : split(body, '\n')) code += fmt::format("    {}\n", line);
    return code;
}

std::string pointwiseOver(std::int64_t points) {
    return fmt::format(
        "xnumel = {}\nxindex = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)[:]\nxmask = xindex "
        "< xnumel\n",
        points);
}

}  // namespace roofwalk::test
