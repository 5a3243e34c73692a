#include "analysis/profile/kernel.h"

#include <random>

#include "analysis/import/kineto/arguments.h"
#include "tests/support/catch.h"

namespace roofwalk::test {
namespace {

Kernel described(std::string_view name, std::string_view call, std::string_view args = "{}",
                 Vendor vendor = Vendor::Nvidia, bool hasPythonStack = false) {
    return describeKernel({{},
                           decodeKernelName(name),
                           GpuEventKind::Kernel,
                           parseLaunchFacts(name, args),
                           call,
                           {},
                           false,
                           false,
                           hasPythonStack,
                           vendor});
}

}  // namespace

TEST_CASE("a short name keeps what tells a kernel apart", "[kernel]") {
    const std::vector<std::array<std::string_view, 3>> cases{
        {"void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<at::native"
         "::CUDAFunctor_add<float> >(at::TensorIteratorBase&)::{lambda(int)#1}>(int)",
         "elementwise_kernel<add>", "PyTorch"},
        {"void at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<c10::Half, "
         "float, at::native::binary_internal::MulFunctor<float> > >(int) [clone .kd]",
         "vectorized_elementwise_kernel<mul>", "PyTorch"},
        {"void at::native::(anonymous namespace)::cunn_SoftMaxForward<8, c10::BFloat16>(int)",
         "cunn_SoftMaxForward", "PyTorch"},
        {"std::enable_if<(((8)>(0)))&&vllm::_t<c10::Half>::exists, void>::type "
         "vllm::fused_add_rms_norm_kernel<c10::Half, 8>(long)",
         "fused_add_rms_norm_kernel", "vLLM"},
        {"std::enable_if<true, void>::type internal::gemvx::kernel<int, float>(int)",
         "gemvx::kernel", "cuBLAS"},
        {"void cutlass::Kernel2<cutlass_80_simt_sgemm_128x32_8x5_nn_align1>(Params)",
         "cutlass_80_simt_sgemm_128x32_8x5_nn_align1", "CUTLASS"},
        {"_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdIDF16bEEJEEEvDpT1_", "kentry<Rmsnorm2dFwd>",
         "Composable Kernel"},
        {"_ZN5aiter12_GLOBAL__N_124add_rmsnorm_quant_kernelIDF16bLi256EEEvPT_.kd",
         "add_rmsnorm_quant_kernel", "aiter"},
        {"Cijk_Alik_Bljk_BBS_BH_MT256x128x64_MI16x16x1_SN_LDSB1",
         "Cijk_Alik_Bljk_BBS_BH_MT256x128x64", "Tensile"},
        {"Memcpy HtoD (Pageable -> Device)", "Memcpy HtoD (Pageable -> Device)", ""},
        {"my kernel", "my kernel", ""},
    };
    for (const auto& [full, shortName, library] : cases) {
        CHECK(decodeKernelName(full).shortName == shortName);
        CHECK(decodeKernelName(full).library == library);
    }
}

TEST_CASE("any text has a short name", "[kernel]") {
    const std::array pieces{"_ZN",
                            "_Z",
                            "3",
                            "99",
                            "I",
                            "E",
                            "L",
                            "S",
                            "<",
                            ">",
                            "(",
                            ")",
                            "::",
                            " ",
                            "x",
                            "kernel",
                            "triton_poi_fused_",
                            "_",
                            "Cijk_",
                            "_MT",
                            ".kd"};
    std::mt19937 random(1);
    for (int round = 0; round < 1000; ++round) {
        std::string name;
        for (int piece = 0; piece <= round % 8; ++piece) name += pieces[random() % pieces.size()];
        if (decodeKernelName(name).shortName.empty()) FAIL(name);
    }
    CHECK(decodeKernelName("").shortName.empty());
}

TEST_CASE("a tile's first size is along PyTorch's N", "[kernel]") {
    for (const char* name : {"ampere_sgemm_128x64_nn", "nvjet_tst_128x64_64x6_2x1_v_bz_TNN",
                             "sm90_xmma_gemm_bf16_tilesize128x64x32_warpgroupsize1x1x1",
                             "Cijk_Ailk_Bljk_SB_MT128x64x16_MI16x16x4"}) {
        const auto tile = decodeKernelName(name).tile;
        REQUIRE(tile);
        CHECK((tile->n == 128 && tile->m == 64));
    }
    CHECK(!decodeKernelName("batched_transpose_32x64_half").tile);
    CHECK(decodeKernelName("batched_transpose_32x64_half").isLayoutTranspose);
}

TEST_CASE("an Inductor name gives its kind and ops", "[kernel]") {
    const KernelName name = decodeKernelName(
        "triton_per_fused__to_copy__unsafe_view_add_gelu_backward_native_layer_norm_t_12");
    CHECK(name.inductorKind == "persistent reduction");
    CHECK(name.fusedOps == std::vector<std::string>{"_to_copy", "_unsafe_view", "add",
                                                    "gelu_backward", "native_layer_norm", "t"});
    CHECK(described("triton__0d1d2d", "").triton == TritonOrigin::Generated);
}

TEST_CASE("a bare name launched through the driver is probably Triton", "[kernel]") {
    const char* fourWarps = R"({"grid": [8, 1, 1], "block": [128, 1, 1]})";
    using enum TritonOrigin;
    CHECK(described("my_add", "cuLaunchKernelEx", fourWarps).triton == ProbablyHandWritten);
    CHECK(described("_my_add", "cudaGraphLaunch", fourWarps).triton == ProbablyHandWritten);
    CHECK(described("my_add", "cudaLaunchKernel", fourWarps).triton == None);
    CHECK(described("nvjet_tst_64x8", "cuLaunchKernelEx", fourWarps).triton == None);
    CHECK(described("my_add", "cuLaunchKernel", R"({"grid": [8, 1, 1], "block": [96, 1, 1]})")
              .triton == None);
    // A stack would have shown Triton's launcher.
    CHECK(described("my_add", "cuLaunchKernelEx", fourWarps, Vendor::Nvidia, true).triton == None);
}

TEST_CASE("AMD's grids are turned into blocks", "[kernel]") {
    const auto blocks = [](std::string_view call, std::string_view args) {
        return described("k", call, args, Vendor::Amd).launch->blocks();
    };
    const char* args = R"({"grid": [71680, 1, 1], "block": [256, 1, 1]})";
    CHECK(blocks("hipExtModuleLaunchKernel", args) == 280);
    CHECK(blocks("hipLaunchKernel", args) == 71680);
    CHECK(blocks("hipLaunchKernel", R"({"grid": [256, 1, 1], "block": [71680, 1, 1]})") == 280);
    CHECK(!described("k", "hipLaunchKernel", R"({"grid": [1, 1, 1], "block": [0, 0, 0]})").launch);
}

TEST_CASE("a compiled op records its Triton settings", "[kernel]") {
    const auto launch =
        parseOpFacts(R"({"kernel_backend": "triton", "kernel_kwargs": "XBLOCK=2", "num_warps": 8})")
            .triton;
    CHECK(launch->settings == "XBLOCK=2");
    CHECK(launch->warps == 8);
    CHECK(!launch->stages);
    CHECK(!parseOpFacts("").triton);
}

}  // namespace roofwalk::test
