#include "analysis/ops/collective.h"

#include "analysis/breakdown/breakdown.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"
#include "tests/support/rank_traces.h"

namespace roofwalk::test {
namespace {

OpGroup onlyGroupOf(const TraceBuilder& trace) {
    const auto profile = trace.profile();
    REQUIRE(profile->groups.size() == 1);
    return profile->groups.front();
}

OpGroup groupOfBareKernel(std::string name) {
    TraceBuilder trace = rankTrace(0, 8);
    trace.launch({std::move(name), 10us});
    return onlyGroupOf(trace);
}

}  // namespace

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
    CHECK(describe("gather", 100, 800).bytes == 1600);
    CHECK(describe("scatter", 800, 100).bytes == 1600);
    CHECK(describe("reduce", 100, 800).bytes == 200);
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

TEST_CASE("expert-parallel exchange is communication in any namespace", "[collective]") {
    const auto [kernel, name] = GENERATE(table<std::string, std::string>({
        {"void deep_ep::intranode::combine<__nv_bfloat16, 8>(int4*)", "all_to_all_combine"},
        {"void fork::ep::internode::dispatch_ll<true>(void*)", "all_to_all_dispatch"},
        {"void fork::internode::cached_notify<false>(int)", "all_to_all_notify"},
        {"_ZN4fork7deep_ep9intranode8dispatchILi8EEEvPf", "all_to_all_dispatch"},
        {"void hybrid_ep::combine_kernel<4>(Params)", "all_to_all_combine"},
        {"EpDispatchIntraNodeKernel_bf16", "all_to_all_dispatch"},
        {"void tensorrt_llm::moeA2ACombineKernel<half, 8>(Pointers)", "all_to_all_combine"},
        {"void a2a_dispatch_send_kernel<16>(int)", "all_to_all_dispatch"},
    }));
    TraceBuilder trace = rankTrace(0, 8);
    trace.op("vllm::moe_forward", {bf16({64, 512})}, {{kernel, 10us}});
    const OpGroup group = onlyGroupOf(trace);
    REQUIRE(group.kind == Kind::Communication);
    CHECK(group.collective->kind() == CollectiveKind::TokenExchange);
    CHECK(opLabel(group) == name);  // the op's input is not the message
    CHECK_FALSE(group.collective->groupSize);
}

TEST_CASE("local routing and other dispatchers are no communication", "[collective]") {
    CHECK(groupOfBareKernel("void deep_ep::layout::get_dispatch_layout<256>(long*)").category ==
          Category::Moe);
    for (const char* kernel :
         {"void hybrid_ep::permute_kernel<512>(int*)", "void fork::gemm::fp8_gemm_kernel<7168>()",
          "void flash::flash_fwd_splitkv_combine_kernel<64>()", "groupnorm_kernel_dispatch_f16",
          "void step::dispatch<4>(int)"}) {
        CAPTURE(kernel);
        CHECK(isCompute(groupOfBareKernel(kernel).kind));
    }
}

TEST_CASE("a custom all-reduce is compiled for its number of GPUs", "[collective]") {
    const auto [kernel, size] = GENERATE(table<std::string, int>({
        {"void vllm::cross_device_reduce_2stage<__half, 4>(vllm::RankData*, int)", 4},
        {"void sglang::cross_device_reduce_1stage<__half, (int)2>(int)", 2},
        {"_ZN5aiter26cross_device_reduce_1stageIDF16bLi2ELb0EEEvPi", 2},
        {"void allreduce_fusion_kernel_oneshot_lamport<(Pattern)3, __half, 4, true>(P)", 4},
        {"void quickreduce::allreduce_prototype_twoshot<Twoshot<half, Q4<half, 2>>, half>()", 2},
        // An alignment, and more GPUs than there are: these take the world's size.
        {"void (anonymous namespace)::multimem_all_reduce_kernel<c10::Half, 4>(int)", 8},
        {"void vllm::cross_device_reduce_1stage<__half, 16>(int)", 8},
    }));
    const Collective collective = groupOfBareKernel(kernel).collective.value();
    CHECK(collective.kind() == CollectiveKind::AllReduce);
    CHECK(collective.groupSize == size);
}

TEST_CASE("a custom all-reduce's message is its first tensor", "[collective]") {
    const auto groupUnder = [](const char* op) {
        TraceBuilder trace = rankTrace(0, 8);
        trace.op(op, {scalar("7001"), bf16({50, 1000}), bf16({50, 1000})},
                 {{"void vllm::cross_device_reduce_1stage<__half, 2>(int)", 10us}});
        return onlyGroupOf(trace);
    };
    CHECK(opLabel(groupUnder("_C_custom_ar::all_reduce")) == "allreduce, 100 kB");
    CHECK(opDetail(groupUnder("aiter::all_reduce")) == "2 ranks, aiter::all_reduce");
    CHECK_FALSE(groupUnder("mine::linear_block").collective->bytes);

    TraceBuilder staged = rankTrace(0, 8);
    staged.op("_C_custom_ar::all_reduce", {},
              {{"Memcpy DtoD (Device -> Device)", 2us},
               {"void vllm::cross_device_reduce_1stage<__half, 2>(int)", 10us}});
    CHECK(onlyGroupOf(staged).collective->groupSize == 2);
}

TEST_CASE("peer copies are communication inside a collective, and only there", "[collective]") {
    const Work peerCopy{"Memcpy PtoP (Device -> Device)", 300us, R"("bytes": 2000000)"};
    const auto copyInside = [&](const char* op, const Work& copy) {
        TraceBuilder trace = rankTrace(0, 4);
        trace.opAround(op, {}, [&] { trace.op("aten::copy_", {}, {copy}); });
        return trace;
    };
    const TraceBuilder gathering = copyInside("symm_mem::fused_all_gather_matmul", peerCopy);
    CHECK(opLabel(onlyGroupOf(gathering)) == "allgather copy, 2.00 MB");
    CHECK(onlyGroupOf(gathering).collective->kind() == CollectiveKind::AllGather);
    CHECK_FALSE(busFactor(*onlyGroupOf(gathering).collective));
    CHECK(breakDown(gathering.profile()).activity.exposedCommunication == 300us);

    CHECK(breakDown(copyInside("aten::to", peerCopy).profile()).activity.exposedTransfers == 300us);
    CHECK(onlyGroupOf(copyInside("aten::scatter", {"Memcpy DtoD (Device -> Device)", 1us})).kind ==
          Kind::Memory);
}

TEST_CASE("a collective on the copy engines is exposed but for the compute beside it",
          "[collective]") {
    TraceBuilder trace = rankTrace(0, 2);
    trace.op("record_param_comms", {}, {{"Memcpy PtoP (Device -> Device)", 300us, "", 20}},
             R"("Collective name": "_allgather_base", "In msg nelems": 250, )"
             R"("Out msg nelems": 500, "dtype": "Float", "Group size": 2)");
    trace.launch({"gemm", 100us});
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.activity.exposedCommunication == 200us);
    CHECK(breakdown.activity.exposedTransfers == 0us);
    const OpGroup& group = breakdown.group(breakdown.groups.front());
    CHECK(group.name == "record_param_comms");
    CHECK(opLabel(group) == "_allgather_base, 2.00 kB");
    CHECK(opDetail(group) == "2 ranks");
}

TEST_CASE("only a back end's annotation names a collective", "[collective]") {
    TraceBuilder trace = rankTrace(0, 2);
    for (const char* annotation : {"nccl:all_to_all", "reduce_grads"})
        trace.annotation(annotation, [&] { trace.launch({"ncclDevKernel_SendRecv", 10us}); });
    const auto profile = trace.profile();
    CHECK(opLabel(profile->groups.at(0)) == "all_to_all");
    CHECK(opLabel(profile->groups.at(1)) == "send_recv");
}

}  // namespace roofwalk::test
