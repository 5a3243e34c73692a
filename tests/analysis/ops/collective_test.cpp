#include "analysis/ops/collective.h"

#include <nlohmann/json.hpp>

#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {

TEST_CASE("a collective is measured as nccl-tests measures it", "[cost]") {
    const nlohmann::json nothing;
    const auto describe = [&](const char* name, int in, int out) {
        const nlohmann::json args{{"Collective name", name},
                                  {"In msg nelems", in},
                                  {"Out msg nelems", out},
                                  {"dtype", "BFloat16"},
                                  {"Group size", 8}};
        return describeCollective({args, nothing, "", nothing, "", "ncclDevKernel_Generic", 64});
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
    const nlohmann::json nothing,
        shapes = nlohmann::json::parse("{" + inputsJson({fp32({50})}) + "}");
    const Collective old = describeCollective(
        {nothing, nothing, "nccl:all_to_all", shapes, "", "ncclKernel_SendRecv_RING", 4});
    CHECK(old.name == "all_to_all");
    CHECK(old.bytes == 200);
    CHECK(busFactor(old) == 0.75);

    const Collective orphan =
        describeCollective({nothing, nothing, "", nothing, "", "ncclKernel_AllReduce_RING", {}});
    CHECK(orphan.name == "allreduce");
    CHECK(!orphan.bytes);
    CHECK(!busFactor(orphan));
}

}  // namespace roofwalk::test
