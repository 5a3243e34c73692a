#include "analysis/ops/collective.h"

#include "tests/support/catch.h"
#include "tests/support/op_cost.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {

TEST_CASE("a collective is measured as nccl-tests measures it", "[cost]") {
    const auto describe = [](const char* name, int in, int out) {
        return describeCollective({.onKernel = {name, DType::Bf16, in, out, 8},
                                   .kernelName = "ncclDevKernel_Generic",
                                   .worldSize = 64});
    };
    CHECK(describe("allreduce", 100, 100).bytes == 200);
    CHECK(busFactor(describe("allreduce", 100, 100)) == 1.75);
    CHECK(describe("_allgather_base", 100, 800).bytes == 1600);
    CHECK(busFactor(describe("_allgather_base", 100, 800)) == 0.875);
    CHECK(describe("_reduce_scatter_base", 800, 100).bytes == 1600);
    CHECK(busFactor(describe("_reduce_scatter_base", 800, 100)) == 0.875);
    CHECK(busFactor(describe("broadcast", 100, 100)) == 1);
}

TEST_CASE("older collectives fall back on their annotation, and orphans on their name", "[cost]") {
    const Collective old = describeCollective({.annotation = "nccl:all_to_all",
                                               .annotationInputs = argsOf({fp32({50})}),
                                               .kernelName = "ncclKernel_SendRecv_RING",
                                               .worldSize = 4});
    CHECK(old.name == "all_to_all");
    CHECK(old.bytes == 200);
    CHECK(busFactor(old) == 0.75);

    const Collective orphan = describeCollective({.kernelName = "ncclKernel_AllReduce_RING"});
    CHECK(orphan.name == "allreduce");
    CHECK(!orphan.bytes);
    CHECK(!busFactor(orphan));
}

}  // namespace roofwalk::test
