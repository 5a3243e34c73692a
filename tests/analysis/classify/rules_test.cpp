#include "analysis/classify/rules.h"

#include <random>

#include "analysis/base/glob.h"
#include "analysis/classify/rule_list.h"
#include "analysis/trace/copy_name.h"
#include "tests/support/catch.h"
#include "tests/support/op_cost.h"

namespace roofwalk::test {
namespace {

// The category's key, or for "other" the kind's.
std::string placedIn(std::string_view op, std::string_view kernel, const Rules& rules = {},
                     PlacementEvidence evidence = {}) {
    const KernelName name = decodeKernelName(kernel);
    evidence.op = op;
    evidence.kernel = kernel.empty() ? nullptr : &name;
    if (kernel.starts_with("Memcpy")) evidence.kind = GpuEventKind::Memcpy;
    if (kernel.starts_with("Memset")) evidence.kind = GpuEventKind::Memset;
    evidence.copy = copyNamed(kernel);
    const Placement placed = rules.place(evidence);
    return std::string(placed.kind == Kind::None ? categoryKey(placed.category)
                                                 : kindKey(placed.kind));
}

Rules userRules(const std::string& rules) {
    return Rules::withUserText(R"({"format": 1, "rules": [)" + rules + "]}", "mine.json");
}

}  // namespace

TEST_CASE("a glob's stars stand for any text", "[rules]") {
    CHECK(matchesGlob("*", ""));
    CHECK(matchesGlob("a*b*c", "a-b-b-c"));
    CHECK(matchesGlob("*ab", "abab"));
    CHECK(!matchesGlob("ab*ba", "aba"));
    CHECK(!matchesGlob("a", "ab"));
}

TEST_CASE("kernels are placed by their names alone", "[rules]") {
    const std::map<std::string, std::vector<std::string>> kernels{
        {"gemm",
         {"nvjet_sm100_qqtst_128x256_128x6", "Custom_Cijk_Alik_Bljk_F8_MT64x64x64",
          "cublasLt::splitKreduce_kernel<32>(int)", "deep_gemm::sm90_fp8_gemm_1d2d_impl<1>()",
          "marlin::Marlin<half>(int)",
          "_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIiEEEEvv"}},
        {"sdpa",
         {"fmha_cutlassF_bf16_aligned_64x128_rf_sm80(Params)",
          "flash::flash_fwd_splitkv_kernel<T>()",
          "cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<T> > >(P)",
          "cudnn_generated_fort_native_sdpa_sm90_flash_bprop_wgmma_f16",
          "aiter::fmha_fwd_hd128_bf16", "flashinfer::BatchDecodeWithPagedKVCacheKernel<1>()",
          "chunk_gated_delta_rule_fwd_kernel_h"}},
        {"convolution",
         {"sm80_xmma_fprop_implicit_gemm_tf32f32_tilesize64x128x32", "igemm_wrw_gtcx3_nhwc_bf16",
          "cudnn::ops::nchwToNhwcKernel<float>()", "_causal_conv1d_update_kernel",
          "at::native::conv_depthwise2d_forward_kernel<3>()"}},
        {"norm",
         {"cudnn::bn_fw_tr_1C11_kernel_NCHW<float>()", "MIOpenBatchNormBwdSpatial",
          "transformer_engine::normalization::ln_fwd_tuned_kernel<T>()",
          "at::native::vectorized_elementwise_kernel<4, at::native::batch_norm_calc_invstd()>()"}},
        {"moe",
         {"fused_moe_kernel", "marlin_moe_wna16::Marlin<half>()", "_matmul_ogs_NNT_bf16xbf16xmxfp4",
          "vllm::moe::topkGatingSoftmax<8>()"}},
        {"reduce",
         {"softmax_warp_forward<float>()", "cudnn::pooling_fw_4d_kernel<float>()",
          "at::native::reduce_kernel<512, ReduceOp<float, at::native::NormTwoOps<float> > >()",
          "at_cuda_detail::cub::DeviceScanKernel<P>()",
          "at::native::max_pool_forward_nhwc<float>()"}},
        {"elementwise",
         {"vllm::reshape_and_cache_flash_kernel<half>()", "vllm::act_and_mul_kernel<half>()",
          "at::native::multi_tensor_apply_kernel<at::native::FusedAdamMathFunctor<float> >()",
          "fbgemm_gpu::permute_2D_data_kernel<false>()", "at::native::CatArrayBatchedCopy<float>()",
          "transformer_engine::cast_transpose_kernel<8>()"}},
        {"triton", {"triton_red_fused_addmm_native_layer_norm_5", "triton_poi_fused_all_reduce_0"}},
        {"communication",
         {"ncclDevKernel_Generic(Args)", "vllm::cross_device_reduce_1stage<half, 8>()",
          "multimem_all_reduce_kernel<c10::BFloat16, 16>()"}},
        {"memory", {"__amd_rocclr_fillBufferAligned.kd"}},
        {"misc", {"mystery(int)"}},
    };
    for (const auto& [category, names] : kernels) {
        for (const std::string& name : names) {
            CAPTURE(name);
            CHECK(placedIn("", name) == category);
        }
    }
}

TEST_CASE("ops are placed by their names alone", "[rules]") {
    CHECK(placedIn("aten::addmm_", "") == "gemm");
    CHECK(placedIn("aten::_softmax_backward_data", "") == "reduce");
    CHECK(placedIn("aten::adaptive_avg_pool2d", "") == "reduce");
    CHECK(placedIn("aten::_foreach_norm", "") == "reduce");
    CHECK(placedIn("aten::_foreach_lerp_", "") == "elementwise");
    CHECK(placedIn("aten::normal_", "") == "elementwise");
    CHECK(placedIn("aten::_efficient_attention_backward", "") == "sdpa");
    CHECK(placedIn("fbgemm::permute_2D_sparse_data", "") == "elementwise");
    CHECK(placedIn("fbgemm::asynchronous_complete_cumsum", "") == "reduce");
    CHECK(placedIn("fbgemm::f8f8bf16_rowwise", "") == "gemm");
    CHECK(placedIn("_moe_C::topk_softmax", "") == "moe");
}

TEST_CASE("the op outranks its kernel, unless that is a collective or Inductor's", "[rules]") {
    CHECK(placedIn("aten::cudnn_convolution", "ampere_sgemm_128x64_nn") == "convolution");
    CHECK(placedIn("vllm::moe_forward", "ncclDevKernel_AllGather_RING_LL") == "communication");
    CHECK(placedIn("vllm::moe_forward", "triton_poi_fused_mul_0") == "triton");
    CHECK(placedIn("mine::op", "ampere_sgemm_128x64_nn") == "gemm");
}

TEST_CASE("a memset or device copy belongs to its op, but a host transfer never does", "[rules]") {
    CHECK(placedIn("aten::mm", "Memset (Device)") == "gemm");
    CHECK(placedIn("aten::cat", "Memcpy DtoD (Device -> Device)") == "elementwise");
    CHECK(placedIn("aten::copy_", "Memcpy DtoD (Device -> Device)") == "memory");
    CHECK(placedIn("aten::nonzero", "Memcpy DtoH (Device -> Pinned)") == "memory");
    CHECK(placedIn("", "Memset (Device)") == "memory");
}

TEST_CASE("a kernel that no rule knows takes its nearest known op's category", "[rules]") {
    const std::array<std::string_view, 3> around{"Inner", "aten::layer_norm", "aten::linear"};
    CHECK(placedIn("mine::op", "mystery", {}, {.enclosingOps = around}) == "norm");
    CHECK(placedIn("", "mystery", {}, {.triton = TritonOrigin::HandWritten, .replayed = true}) ==
          "triton");
    CHECK(placedIn("", "mystery", {}, {.replayed = true}) == "graph");
    CHECK(Rules().place({.op = "aten::_softmax"}).reason == "op name matches aten::_softmax");
}

TEST_CASE("a user's rules come first", "[rules]") {
    const Rules rules = userRules(R"(
        {"ops": "aten::bmm", "category": "sdpa"},
        {"kernels": ["Mystery*"], "category": "norm", "equivalent": ["add", "rms_norm"]})");
    CHECK(placedIn("aten::bmm", "ampere_sgemm_128x64_nn", rules) == "sdpa");
    CHECK(placedIn("aten::mm", "void ns::mystery_v2<float>(int)", rules) == "norm");
    CHECK(placedIn("aten::mm", "other", rules) == "gemm");
    CHECK(rules.equivalentOps("mystery_v2") == std::vector<std::string>{"add", "rms_norm"});
    CHECK(rules.equivalentOps("other").empty());
}

TEST_CASE("the index of patterns finds the first rule that fits", "[rules]") {
    std::mt19937 random(7);
    const auto wordOf = [&](std::string_view letters) {
        std::string word(1 + random() % 7, ' ');
        for (char& letter : word) letter = letters[random() % letters.size()];
        return word;
    };
    for (int round = 0; round < 50; ++round) {
        PatternIndex index;
        std::vector<std::string> patterns(20);
        for (std::size_t rule = 0; rule < patterns.size(); ++rule)
            index.add(rule, {patterns[rule] = wordOf("aabb*")});
        for (int trial = 0; trial < 20; ++trial) {
            const std::string name = wordOf("ab");
            const std::optional<RuleMatch> found = index.find(name);
            CHECK((found ? found->rule : SIZE_MAX) ==
                  firstMatch(patterns, name).value_or(SIZE_MAX));
        }
    }
}

TEST_CASE("a user's composite op leaves known kernels their categories", "[rules]") {
    const auto placed = [](const std::string& more, std::string_view kernel) {
        const KernelName name = decodeKernelName(kernel);
        return userRules(R"({"ops": "MyBlock", "category": "gemm")" + more + "}")
            .place({.op = "MyBlock", .kernel = &name});
    };
    const std::string composite = R"(, "composite": true)";
    CHECK(placed("", "rms_norm_kernel").category == Category::Gemm);
    CHECK(placed(composite, "rms_norm_kernel").category == Category::Norm);
    CHECK(placed(composite, "rms_norm_kernel").isSideWork);
    CHECK(placed(composite, "mystery").category == Category::Gemm);
    CHECK(!placed(composite, "mystery").isSideWork);
}

TEST_CASE("a user's formulas cost a custom op", "[rules]") {
    const Rules rules = userRules(R"json({"ops": "mine::linear", "category": "gemm",
        "flops": "2 * numel(0) * dim(1, -2) * max(value(3), 1)",
        "bytes": "bytes(0) + bytes(1) + bytes(2) + (numel(0) / dim(0, -1)) * dim(1, 0) * itemsize(0) - -1"})json");
    const auto costWith = [&](const std::vector<Arg>& inputs) {
        return rules.costOf({"mine::linear", argsOf(inputs)});
    };
    const Cost cost = std::get<Cost>(costWith({bf16({4, 8}), bf16({5, 8}), none(), scalar("3")}));
    CHECK(cost.flops == 2 * 32 * 5 * 3);
    CHECK(cost.bytes == 64 + 80 + 40 + 1);
    CHECK(cost.math == Math::Matrix16);
    CHECK(std::get<NoCost>(costWith({})) == NoCost::ShapesNotRecorded);
    CHECK(std::get<NoCost>(costWith({bf16({4, 8}), bf16({5}), none(), scalar("3")})) ==
          NoCost::ShapesDisagree);
    CHECK(std::get<NoCost>(costWith({bf16({4, 0}), bf16({5, 8}), none(), scalar("3")})) ==
          NoCost::ShapesMalformed);
}

TEST_CASE("a mistake in a rules file is reported with its place", "[rules]") {
    const auto mistake = [](const std::string& members) {
        return errorFrom(
            [&] { userRules(R"({"ops": "a", "category": "gemm"}, {)" + members + "}"); });
    };
    CHECK_CONTAINS(mistake(R"("ops": "a", "category": "matmul")"),
                   "'mine.json' has a mistake at rules[1].category");
    CHECK_CONTAINS(mistake(R"("ops": ["a", 3], "category": "gemm")"),
                   "rules[1].ops[1]: expected text");
    CHECK_CONTAINS(mistake(R"("category": "gemm")"), "needs \"ops\" or \"kernels\"");
    CHECK_CONTAINS(mistake(R"("ops": "a", "category": "gemm", "kind": "misc")"), "rules[1].kind");
    CHECK_CONTAINS(mistake(R"("kernels": "a", "category": "gemm", "composite": true)"),
                   "rules[1].composite");
    CHECK_CONTAINS(mistake(R"("ops": "a", "flops": 1)"), "\"bytes\" is missing");
    CHECK_CONTAINS(mistake(R"("ops": "a", "bytes": "2 * (3")"),
                   "rules[1].bytes: expected ')' at character 7");
    CHECK_CONTAINS(mistake(R"("ops": "a", "bytes": "2 x 3")"),
                   "expected an operator at character 3");
    CHECK_CONTAINS(mistake(R"("ops": "a", "bytes": ")" + std::string(10'000, '(') + '"'),
                   "too many nested");
}

}  // namespace roofwalk::test
