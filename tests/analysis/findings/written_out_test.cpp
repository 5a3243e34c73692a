#include "tests/support/catch.h"
#include "tests/support/eager_ops.h"
#include "tests/support/queries.h"

// Softmaxes, norms, gates and updates that are written out as separate ops, each of 100 µs.
namespace roofwalk::test {
namespace {

const Arg kLastAxis = scalarList({-1});
const Arg kKeepAxis = scalar("True");

void addWrittenSoftmax(EagerOps& ops, const Dims& dims) {
    Dims ofRows = dims;
    ofRows.back() = 1;
    const Arg whole = fp32(dims), rows = fp32(ofRows);
    ops.add("amax", {whole, kLastAxis, kKeepAxis});
    ops.add("sub", {whole, rows, scalar("1")});
    ops.add("exp", {whole});
    ops.add("sum", {whole, kLastAxis, kKeepAxis, none()});
    ops.add("div", {whole, rows});
}

// PyTorch's kernels for these functors, as a graph replays them.
std::vector<Work> kernelsOfFunctors(std::initializer_list<std::string> functors) {
    std::vector<Work> work;
    for (const std::string& functor : functors) {
        const bool reduces = functor.ends_with("Ops<float>");
        work.push_back({reduces ? "void at::native::reduce_kernel<512, 1, "
                                  "at::native::ReduceOp<float, at::native::" +
                                      functor + ", unsigned int, float, 4> >(int)"
                                : "void at::native::vectorized_elementwise_kernel<4, at::native::" +
                                      functor + ", std::array<char*, 2ul> >(int)",
                        100us});
    }
    return work;
}

void addUpdate(TraceBuilder& trace, const std::string& optimizer,
               std::initializer_list<const char*> ops) {
    trace.annotation("Optimizer.step#" + optimizer + ".step", [&] {
        for (const char* op : ops) trace.op(op, {}, {{"multi_tensor_apply_kernel", 100us}});
    });
}

}  // namespace

TEST_CASE("a softmax that is written out is found, with or without shapes", "[findings]") {
    EagerOps ops{.shapes = GENERATE(true, false)};
    addWrittenSoftmax(ops, {64, 32000});
    const Finding finding = findingOf(ops.trace, "unfused-softmax").value();
    CHECK(finding.time == 500us);
    CHECK(finding.likely == !ops.shapes);
    CHECK_CONTAINS(finding.pathA.plain(), "torch.softmax");
}

TEST_CASE("a log-sum-exp that is subtracted again is a log-softmax", "[findings]") {
    const Arg whole = fp32({64, 32000}), rows = fp32({64, 1});
    EagerOps ops;
    ops.add("amax", {whole, kLastAxis, kKeepAxis});
    ops.add("sub", {whole, rows, scalar("1")});
    ops.add("exp", {whole});
    ops.add("sum", {whole, kLastAxis, kKeepAxis, none()});
    ops.add("log", {rows});
    ops.add("sub", {whole, rows, scalar("1")});
    const Finding finding = findingOf(ops.trace, "unfused-softmax").value();
    CHECK(finding.time == 600us);
    CHECK_CONTAINS(finding.pathA.plain(), "torch.log_softmax");
}

TEST_CASE("a mean of exponentials is no softmax", "[findings]") {
    const Arg whole = fp32({64, 32000});
    EagerOps ops;
    ops.add("exp", {whole});
    ops.add("sum", {whole, kLastAxis, kKeepAxis, none()});
    ops.add("div", {fp32({64, 1}), tensor("double", {})});
    CHECK_FALSE(findingOf(ops.trace, "unfused-softmax"));
}

TEST_CASE("between two matmuls, a softmax that is written out is attention", "[findings]") {
    EagerOps ops;
    ops.add("bmm", {fp32({8, 512, 64}), fp32({8, 64, 512})});
    addWrittenSoftmax(ops, {8, 512, 512});
    ops.add("bmm", {fp32({8, 512, 512}), fp32({8, 512, 64})});
    const Finding finding = findingOf(ops.trace, "unfused-attention").value();
    CHECK(finding.time == 700us);
    CHECK_CONTAINS(finding.pathA.plain(), "these are fp32, so it will pick its memory-efficient");
    CHECK_FALSE(findingOf(ops.trace, "unfused-softmax"));
}

TEST_CASE("attention is never completed by a matmul beyond its own", "[findings]") {
    const Arg scores = fp32({8, 512, 512}), heads = fp32({8, 512, 64});
    EagerOps ops;
    ops.add("bmm", {heads, fp32({8, 64, 512})});
    ops.add("exp", {scores});
    ops.add("bmm", {scores, heads});
    ops.add("sum", {scores, kLastAxis, kKeepAxis, none()});
    ops.add("bmm", {scores, heads});
    CHECK_FALSE(findingOf(ops.trace, "unfused-attention"));
}

TEST_CASE("an RMS norm may take its weight before it divides", "[findings]") {
    const Arg whole = fp32({2, 256, 1024}), rows = fp32({2, 256, 1});
    EagerOps ops;
    ops.add("pow", {whole, scalar("2")});
    ops.add("mean", {whole, kLastAxis, kKeepAxis, none()});
    ops.add("sqrt", {rows});
    ops.add("mul", {whole, fp32({1024})});
    ops.add("div", {whole, rows});
    CHECK(findingOf(ops.trace, "unfused-norm").value().time == 500us);
}

TEST_CASE("a softmax between two linear layers is no attention", "[findings]") {
    EagerOps ops;
    ops.add("mm", {fp32({1024, 512}), fp32({512, 1024})});
    ops.add("_softmax", {fp32({8, 128, 1024}), scalar("-1"), scalar("False")});
    ops.add("addmm", {fp32({50000}), fp32({1024, 1024}), fp32({1024, 50000})});
    CHECK_FALSE(findingOf(ops.trace, "unfused-attention"));
}

TEST_CASE("rows divided by their norm() are an RMS norm only if a weight follows", "[findings]") {
    const Arg whole = fp32({4, 256, 1024}), rows = fp32({4, 256, 1});
    EagerOps ops;
    ops.add("linalg_vector_norm", {whole, scalar("2"), kLastAxis, kKeepAxis, none()});
    ops.add("mul", {rows, tensor("double", {})});
    ops.add("add", {rows, tensor("double", {}), scalar("1")});
    ops.add("div", {whole, rows});
    CHECK_FALSE(findingOf(ops.trace, "unfused-norm"));
    ops.add("mul", {fp32({1024}), whole});
    const Finding finding = findingOf(ops.trace, "unfused-norm").value();
    CHECK(finding.time == 500us);
    CHECK_CONTAINS(finding.title.plain(), "1 RMS norm runs as 5 ops");
}

TEST_CASE("an unfused norm covers its own backward pass, and no other", "[findings]") {
    const Arg whole = fp32({4, 256, 1024}), rows = fp32({4, 256, 1});
    const std::vector<std::pair<std::string, std::vector<Arg>>> forward{
        {"pow", {whole, scalar("2")}},
        {"mean", {whole, kLastAxis, kKeepAxis, none()}},
        {"rsqrt", {rows}},
        {"mul", {whole, rows}},
        {"tanh", {whole}}};
    EagerOps ops;
    int sequence = 0;
    for (const auto& [op, inputs] : forward) {
        ops.trace.op("aten::" + op, inputs, {{"kernel_of_op", 100us}},
                     R"("Fwd thread id": 0, "Sequence number": )" + std::to_string(++sequence));
    }
    ops.trace.useThread(2);
    for (; sequence > 0; --sequence)
        ops.trace.backwardNode("Backward0", sequence, [&] { ops.add("mul", {whole, whole}); });
    const Finding finding = findingOf(ops.trace, "unfused-norm").value();
    CHECK(finding.occurrences == 1);
    CHECK(finding.time == 800us);  // four ops each way; tanh and its gradient are not the norm's
}

TEST_CASE("a norm is found in a graph, from its kernels' names", "[findings]") {
    const auto replayed = [](const std::string& root) {
        TraceBuilder trace;
        trace.graphLaunch(
            kernelsOfFunctors({"MulFunctor<float>", "MeanOps<float>",
                               "CUDAFunctorOnSelf_add<float>", root, "MulFunctor<float>"}));
        return findingOf(trace, "unfused-norm");
    };
    const Finding finding = replayed("rsqrt_kernel_cuda(at::TensorIteratorBase&)").value();
    CHECK(finding.time == 500us);
    CHECK(finding.likely);
    CHECK_CONTAINS(finding.pathB.plain(), "cannot be replayed");
    CHECK_FALSE(replayed("exp_kernel_cuda(at::TensorIteratorBase&)"));
}

TEST_CASE("an activation times a tensor of its size is a gate, and times a scale is none",
          "[findings]") {
    const Arg hidden = bf16({2048, 5504});
    const auto timesTensor = [&](const Arg& factor) {
        EagerOps ops;
        ops.trace.module("Mlp_0", [&] {
            ops.trace.module("SiLU_0", [&] { ops.add("silu", {hidden}); });
            ops.add("mm", {bf16({2048, 1024}), bf16({1024, 5504})});
            ops.add("mul", {hidden, factor});
        });
        return findingOf(ops.trace, "fusable-chain");
    };
    const Finding finding = timesTensor(hidden).value();
    CHECK(finding.id == "fusable-chain.gated");
    CHECK(finding.time == 200us);
    CHECK(finding.title.plain() == "1 gated activation in Mlp runs silu and mul as two kernels");
    CHECK_FALSE(timesTensor(bf16({5504})));
}

TEST_CASE("an optimiser's update is told to fuse only in a way that exists", "[findings]") {
    const auto updating = [](const std::string& optimizer, std::initializer_list<const char*> ops) {
        TraceBuilder trace;
        addUpdate(trace, optimizer, ops);
        return findingOf(trace, "unfused-optimizer");
    };
    const auto separate = {"aten::_foreach_lerp_", "aten::_foreach_sqrt",
                           "aten::_foreach_addcdiv_"};
    const Finding finding = updating("AdamW", separate).value();
    CHECK(finding.time == 300us);
    CHECK_CONTAINS(finding.pathA.plain(), "torch.optim.AdamW(…, fused=True)");
    CHECK(updating("NAdam", separate)
              .value()
              .pathA.plain()
              .starts_with("PyTorch has no fused NAdam"));
    CHECK_FALSE(updating("AdamW", {"aten::_foreach_add_", "aten::_fused_adamw_"}));
    CHECK_FALSE(updating("SGD", {"aten::_foreach_add_", "aten::_foreach_add_"}));
}

}  // namespace roofwalk::test
