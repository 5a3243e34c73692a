// Mixtures of experts. The routing is not recorded, so the weights that are read are a range: from
// those of the fewest experts that can be active to those of the most.
#include "analysis/ops/cost/experts.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

struct ExpertRouting {
    double rows = 0;        // one for each token and each of its experts
    double perToken = 1;    // experts, as far as known
    bool isSpread = false;  // over several GPUs, so that any number of the rows may be here
};

// `weights` are [experts, …], and `products` the multiply-adds of one row.
Working expertWorking(const Inputs& in, const ExpertRouting& routing, double products,
                      std::initializer_list<const Tensor*> weights) {
    const double experts = extent(**weights.begin(), 0);
    double bytesEach = 0;
    for (const Tensor* weight : weights) bytesEach += weight->bytes() / experts;
    // Their scales, wherever a release puts them.
    for (const Argument& slot :
         std::span(in.call().args.slots)
             .subspan(std::min(in.names().size(), in.call().args.slots.size()))) {
        if (slot.tensor.dims.size() == 3 && extent(slot.tensor, 0) == experts)
            bytesEach += slot.tensor.bytes() / experts;
    }
    const double most = std::min(experts, routing.rows);
    const double fewest = routing.isSpread ? 0 : std::min(most, routing.perToken);
    Working work;
    work.flops("2 × routed rows × an expert's weights",
               {2, routing.isSpread ? 0 : routing.rows, products});
    work.addBytes(fmt::format("Read the weights of {:.0f} of {:.0f} experts", fewest, experts),
                  fewest * bytesEach);
    work.mayAlsoMove((most - fewest) * bytesEach,
                     fmt::format("if {:.0f} experts are active, as even routing tends to", most));
    if (routing.isSpread) {
        work.mayAlsoCompute(2 * routing.rows * products, "if no row goes to another GPU's experts");
        work.assume("The experts are spread over several GPUs.");
    } else {
        work.assume(
            "Every row is taken to go to an expert on this GPU. Under expert parallelism the work "
            "is less.");
    }
    return work;
}

// The model's sizes, from w1 [experts, gate and up, width] and w2 [experts, width, inner]. Their
// last axes may be packed.
struct ExpertSizes {
    double width = 0;
    double inner = 0;
    double up = 0;  // twice `inner` with a gate
};

std::optional<ExpertSizes> expertSizesOf(const Inputs& in) {
    const Tensor *w1 = in.tensor("w1"), *w2 = in.tensor("w2");
    if (!w1 || !w2 || w1->dims.size() != 3 || w2->dims.size() != 3 || w1->dims[0] != w2->dims[0] ||
        w1->elements() == 0)
        return std::nullopt;
    const double packing = extent(*w2, 1) / extent(*w1, 2);
    const ExpertSizes sizes{extent(*w2, 1), extent(*w2, 2) * packing, extent(*w1, 1)};
    const bool agree = packing >= 1 && (sizes.up == sizes.inner || sizes.up == 2 * sizes.inner);
    return agree ? std::optional(sizes) : std::nullopt;
}

std::optional<ExpertRouting> expertRoutingOf(const Inputs& in, const Tensor& tokens) {
    const Tensor* ids = in.tensor("topk_ids");
    const std::optional<double> perToken =
        ids && ids->dims.size() == 2 ? extent(*ids, 1) : in.real("top_k");
    if (!(perToken >= 1.0) || tokens.dims.size() != 2) return std::nullopt;
    const double local = extent(*in.tensor("w1"), 0);
    // A map from the model's experts to this GPU's is the only list of integers that these take.
    const auto mapsExperts = [&](const Argument& slot) {
        return slot.tensor.dtype == DType::Int32 && slot.tensor.dims.size() == 1 &&
               extent(slot.tensor, 0) > local;
    };
    const bool isSpread = in.real("all_experts") > local ||
                          (ids && std::ranges::any_of(in.call().args.slots, mapsExperts));
    return ExpertRouting{extent(tokens, 0) * *perToken, *perToken, isSpread};
}

// Integer and 4-bit weights are widened to the activations' type; fp8 ones narrow those.
Math expertMath(const Inputs& in, const Tensor& activations, const Tensor& weights) {
    return matrixMath(weights.dtype == DType::Fp8 ? DType::Fp8 : activations.dtype, in.call());
}

// Such an op may leave its multiplications to ops inside it, and launch only their helpers.
bool launchesBothProjections(const OpCall& call) {
    const auto doesBoth = [](std::string_view kernel) {
        return contains(kernel, "fmoe") && !contains(kernel, "stage");
    };
    return std::ranges::count_if(call.kernels, isExpertGemm) >= 2 ||
           std::ranges::any_of(call.kernels, doesBoth);
}

CostResult fusedExpertsCost(const Inputs& in) {
    const Tensor* input = in.tensor("input");
    const auto sizes = expertSizesOf(in);
    const auto routing = input && sizes ? expertRoutingOf(in, *input) : std::nullopt;
    if (!routing) return NoCost::ShapesDisagree;
    if (!launchesBothProjections(in.call())) return NoCost::NoModel;
    Working work = expertWorking(in, *routing, sizes->width * (sizes->up + sizes->inner),
                                 {in.tensor("w1"), in.tensor("w2")});
    work.read("input", input);
    work.write("output", extent(*input, 0) * sizes->width,
               byteSize(input->dtype) == 1 ? DType::Bf16 : input->dtype);
    return work.finish(expertMath(in, *input, *in.tensor("w1")));
}

// aiter gives both weights to each of its two stages.
CostResult expertStageCost(const Inputs& in) {
    const bool isUp = in.call().name.ends_with('1');
    const Tensor *input = in.tensor("input"), *out = in.tensor("out");
    const auto sizes = expertSizesOf(in);
    const auto routing =
        input && out && sizes ? expertRoutingOf(in, isUp ? *input : *out) : std::nullopt;
    if (!routing) return NoCost::ShapesDisagree;
    const Tensor* weights = in.tensor(isUp ? "w1" : "w2");
    Working work =
        expertWorking(in, *routing, sizes->width * (isUp ? sizes->up : sizes->inner), {weights});
    work.read("input", input);
    work.write("output", out);
    return work.finish(expertMath(in, *input, *weights));
}

// Its rows are sorted by expert already.
CostResult sortedExpertsCost(const Inputs& in) {
    const Tensor *input = in.tensor("input"), *out = in.tensor("out"),
                 *weights = in.tensor("weights");
    if (!input || !out || !weights || input->dims.size() != 2 || out->dims.size() != 2 ||
        weights->dims.size() != 3 || weights->elements() == 0 ||
        extentFrom(*weights, 1) != extent(*input, 1) * extent(*out, 1))
        return NoCost::ShapesDisagree;
    Working work = expertWorking(in, {extent(*input, 0)}, extentFrom(*weights, 1), {weights});
    work.read("input", input);
    work.write("output", out);
    return work.finish(expertMath(in, *input, *weights));
}

// Releases add and drop arguments before these, which keep their order: the routing weights
// [tokens, top-k], a block size, how many rows each of the input's becomes, and a flag. M, N and K
// follow later.
CostResult marlinExpertsCost(const Inputs& in) {
    const OpArgs& args = in.call().args;
    const Tensor *input = in.tensor("input"), *weights = in.tensor("weights");
    if (!input || !weights || input->dims.size() != 2 || weights->dims.size() != 3 ||
        weights->elements() == 0)
        return NoCost::ShapesDisagree;
    std::size_t flag = 3;
    while (flag < args.slots.size() && !args.flag(flag).has_value()) ++flag;
    std::size_t m = flag;
    while (m < args.slots.size() &&
           (args.integer(m) != input->dims[0] || args.integer(m + 2) != input->dims[1]))
        ++m;
    const Tensor* choices = args.tensor(flag - 3);
    const std::optional<double> copies = args.real(flag - 1), n = args.real(m + 1);
    if (!choices || choices->dims.size() != 2 || !(copies >= 1.0) || !(n >= 1.0))
        return NoCost::HiddenArgument;

    const ExpertRouting routing{extent(*input, 0) * *copies, extent(*choices, 1)};
    Working work = expertWorking(in, routing, *n * extent(*input, 1), {weights});
    work.read("input", input);
    work.write("output", routing.rows * *n,
               byteSize(input->dtype) == 1 ? DType::Bf16 : input->dtype);
    return work.finish(matrixMath(input->dtype, in.call()));
}

// The weights are attributes of the layer, not arguments.
CostResult expertLayerCost(const Inputs&) {
    return NoCost::HiddenArgument;
}

}  // namespace

bool isExpertGemm(std::string_view kernel) {
    const std::string name = toLower(kernel);
    return containsAny(name,
                       {"gemm", "matmul", "bmm_", "fused_moe_kernel", "marlin", "fmoe", "cijk_"}) &&
           !containsAny(name, {"finalize", "scatter", "routing"});
}

std::vector<OpModel> expertModels() {
    return {
        {"vllm::inplace_fused_experts vllm::outplace_fused_experts vllm::fused_experts "
         "vllm::rocm_aiter_fused_moe sglang::inplace_fused_experts sglang::outplace_fused_experts "
         "aiter::fused_moe_",
         "input w1 w2 topk_weights topk_ids", fusedExpertsCost},
        {"vllm::flashinfer_fused_moe_blockscale_fp8",
         "router_logits router_bias input w1 w1_scale w2 w2_scale all_experts top_k",
         fusedExpertsCost},
        {"aiter::fmoe aiter::fmoe_g1u1 aiter::fmoe_g1u1_tkw1 aiter::fmoe_g1u1_a16 "
         "aiter::fmoe_int8_g1u0 aiter::fmoe_fp8_blockscale_g1u1",
         "out input w1 w2 sorted_tokens sorted_weights sorted_experts valid_count top_k",
         fusedExpertsCost},
        {"aiter::ck_moe_stage1 aiter::ck_moe_stage2",
         "input w1 w2 sorted_tokens sorted_experts valid_count out top_k", expertStageCost},
        {"_C::cutlass_moe_mm", "out input weights", sortedExpertsCost},
        {"_moe_C::moe_wna16_marlin_gemm sgl_kernel::moe_wna16_marlin_gemm", "input out weights",
         marlinExpertsCost},
        {"vllm::moe_forward vllm::moe_forward_shared", "hidden_states router_logits",
         expertLayerCost},
    };
}

}  // namespace roofwalk
