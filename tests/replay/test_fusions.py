"""A fusion finding's replay rebuilds the traced sequence, and the fused op agrees with it."""

import json
from collections.abc import Callable

import torch
from replay_support import Json, ReplayTest, recorded_ops, synthetic_trace
from torch import Tensor, empty

WORK = ("bmm baddbmm _softmax native_dropout add add_ sub mul mul_ div pow sqrt rsqrt mean sum var "
        "masked_fill_ where copy_ bernoulli_ div_ isneginf all std var_mean max amax exp exp_ "
        "log sub_ clamp_min linalg_vector_norm reciprocal").split()
SIZES: list[list[str]] = [[], ["--shrink", "5000"]]


def half(*dims: int) -> Tensor:
    return torch.empty(dims, dtype=torch.bfloat16)


def scaled_attention() -> Tensor:
    q = half(2, 3, 130, 16)
    return (q @ q.mT * 0.25).softmax(-1) @ q


def masked_attention() -> Tensor:
    q, k = half(2, 3, 130, 16), half(2, 3, 70, 16)
    scores = q @ k.mT / 4 + half(2, 1, 130, 70)
    scores = scores.masked_fill(torch.ones(130, 70, dtype=torch.bool), float("-inf"))
    weights = scores.softmax(-1, dtype=torch.float32).bfloat16()
    return torch.native_dropout(weights, 0.1, True)[0] @ k


def biased_attention() -> Tensor:
    q = empty(6, 130, 16)
    return torch.baddbmm(empty(6, 130, 130), q, q.mT, alpha=0.25).softmax(-1).bmm(q)


def causal_attention() -> Tensor:
    q = empty(2, 3, 130, 16)
    scores = (q @ q.mT * 0.25).masked_fill(torch.ones(130, 130, dtype=torch.bool), -1e9)
    return torch.nn.functional.dropout(scores.softmax(-1), 0.1) @ q


def attention_masked_by_where() -> Tensor:
    q = empty(2, 3, 130, 16)
    return torch.where(torch.ones(130, 130, dtype=torch.bool), empty(()), q @ q.mT).softmax(-1) @ q


def fallback_attention() -> Tensor:
    q = empty(2, 3, 130, 16)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        return torch.nn.functional.scaled_dot_product_attention(q, q, q, is_causal=True)


def softmax_of(x: Tensor) -> Tensor:
    powers = (x - x.amax(-1, keepdim=True)).exp()
    return powers / powers.sum(-1, keepdim=True)


def written_out_attention() -> Tensor:
    q = half(2, 3, 130, 16)
    scores = (q @ q.mT / 4).masked_fill(torch.ones(130, 130, dtype=torch.bool), float("-inf"))
    return torch.native_dropout(softmax_of(scores), 0.1, True)[0] @ q


def attention_divided_last() -> Tensor:
    q = empty(2, 3, 130, 16)
    powers = (q @ q.mT * 0.25).exp() * empty(130, 130)
    totals = powers.sum(-1, keepdim=True)
    return powers @ q / totals


def attention_by_logsumexp() -> Tensor:
    q = empty(2, 3, 130, 16)
    scores = q @ q.mT * 0.25
    return (scores - scores.logsumexp(-1, keepdim=True)).exp() @ q


def shifted_softmax() -> Tensor:
    return softmax_of(half(4, 130, 200))


def softmax_by_reciprocal() -> Tensor:
    powers = empty(4, 130, 200).exp()
    return powers * powers.sum(-1, keepdim=True).reciprocal()


def softmax_with_exp_twice() -> Tensor:
    x = empty(4, 130, 200)
    largest = x.max(1, keepdim=True).values
    return (x - largest).exp() / (x - largest).exp().sum(1, keepdim=True)


def softmax_of_images() -> Tensor:
    powers = empty(4, 130, 200).exp_()
    return powers.div_((powers.sum((1, 2), keepdim=True) + 1e-8).expand_as(powers))


def log_softmax() -> Tensor:
    x = empty(200, 200)
    shifted = x - x.max(-1).values.unsqueeze(-1)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


def loss_without_log_softmax() -> Tensor:
    x = empty(4, 130, 200)
    return x.sub_(x.amax(-1, keepdim=True)).exp_().sum(-1).log()


def norm_by_normalize() -> Tensor:
    return torch.nn.functional.normalize(empty(200, 200), dim=-1) * 14.1 * empty(200)


def norm_by_length() -> Tensor:
    x = half(4, 130, 200)
    return half(200) * (x / (x.norm(2, dim=-1, keepdim=True) * 0.07 + 1e-8))


def norm_weighed_first() -> Tensor:
    x = half(4, 130, 200)
    return half(200) * x / (x.norm(2, dim=-1, keepdim=True) * 0.07 + 1e-8)


def norm_by_reciprocal() -> Tensor:
    x = half(4, 130, 200)
    return x * (1 / (x.pow(2).mean(-1, keepdim=True) + 1e-6).sqrt()) * half(200)


def norm_by_var_mean() -> Tensor:
    x, weight = empty(4, 130, 200), empty(200)
    variance, mean = torch.var_mean(x, -1, keepdim=True, correction=0)
    return (x - mean) * torch.rsqrt(variance + 1e-5) * weight + weight


def norm_by_std() -> Tensor:
    x, weight = empty(4, 130, 200), empty(200)
    scaled = weight * (x - x.mean(-1, keepdim=True))
    return scaled / (x.std(-1, keepdim=True) + 1e-6) + weight


def rms_norm() -> Tensor:
    x, weight = half(4, 130, 200).float(), half(200)
    return weight * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)).bfloat16()


def layer_norm() -> Tensor:
    x, weight = empty(200, 200), empty(200)
    mean = x.mean(-1, keepdim=True)
    variance = (x - mean).pow(2).mean(-1, keepdim=True)
    return (x - mean) / torch.sqrt(variance + 1e-5) * weight + weight


def channels_first_norm() -> Tensor:
    x, weight = empty(2, 24, 30, 30), empty(24, 1, 1)
    centred = x - x.mean(1, keepdim=True)
    return weight * (centred * torch.rsqrt((centred * centred).mean(1, keepdim=True) + 1e-6))


class FusionTest(ReplayTest):
    def export_finding(self, rule: str, model: Callable[[], Tensor]) -> None:
        self.trace.write_text(json.dumps(synthetic_trace(recorded_ops(model, WORK))))
        self.roofwalk("replay", "--finding", rule, "-o", self.folder)

    def check_agreement(self, result: Json, fused_op: str) -> None:
        self.assertEqual(result["fused_op"], fused_op)
        self.assertTrue(result["agree"])
        self.assertAlmostEqual(result["speed_up"], result["sequence_us"] / result["fused_us"])

    def test_attention_agrees_with_the_fused_op(self) -> None:
        for model in (scaled_attention, masked_attention, biased_attention, causal_attention,
                      attention_masked_by_where, fallback_attention, written_out_attention,
                      attention_divided_last, attention_by_logsumexp):
            with self.subTest(model.__name__):
                self.export_finding("unfused-attention", model)
                for options in SIZES:
                    self.check_agreement(self.replayed(*options), "scaled_dot_product_attention")

    def test_norms_agree_with_the_fused_op(self) -> None:
        for model, fused_op in ((rms_norm, "rms_norm"), (layer_norm, "layer_norm"),
                                (channels_first_norm, "layer_norm"), (norm_by_std, "layer_norm"),
                                (norm_by_var_mean, "layer_norm"), (norm_by_normalize, "rms_norm"),
                                (norm_by_length, "rms_norm"), (norm_weighed_first, "rms_norm"),
                                (norm_by_reciprocal, "rms_norm")):
            with self.subTest(model.__name__):
                self.export_finding("unfused-norm", model)
                for options in SIZES:
                    self.check_agreement(self.replayed(*options), fused_op)

    def test_softmaxes_agree_with_the_fused_op(self) -> None:
        for model, fused_op in ((shifted_softmax, "softmax"), (softmax_with_exp_twice, "softmax"),
                                (softmax_of_images, "softmax"), (log_softmax, "log_softmax"),
                                (loss_without_log_softmax, "log_softmax"),
                                (softmax_by_reciprocal, "softmax")):
            with self.subTest(model.__name__):
                self.export_finding("unfused-softmax", model)
                for options in SIZES:
                    self.check_agreement(self.replayed(*options), fused_op)

    def test_a_sequence_that_computes_something_else_fails(self) -> None:
        for rule, model, op, other in (("unfused-norm", rms_norm, "rsqrt", "exp"),
                                       ("unfused-softmax", log_softmax, "log", "sqrt")):
            with self.subTest(rule):
                self.folder = self.scratch / rule
                self.export_finding(rule, model)
                case = self.folder / "case.json"
                case.write_text(case.read_text().replace(f"aten::{op}", f"aten::{other}"))
                code, output = self.run_script()
                self.assertEqual(code, 1)
                self.assertIn("DO NOT AGREE", output)
