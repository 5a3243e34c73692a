#pragma once

#include "tests/support/trace_builder.h"

namespace roofwalk::test {

constexpr Bytes kMegabyte = 1'000'000;

// Two synthetic steps on an H100, with 100 MB allocated before recording and 1 GB reserved. In
// each, under the module Net:
//   aten::mm    in Linear (model.py:10)   allocates `hidden`
//   aten::relu  in ReLU   (model.py:20)   allocates 200 MB, the peak; then the first block goes
//   aten::sum             (model.py:30)   allocates 1 MB; then the other two go
TraceBuilder allocatingRun(Bytes hidden = 300 * kMegabyte);

}  // namespace roofwalk::test
