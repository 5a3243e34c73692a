# Unfused attention against scaled_dot_product_attention.

from __future__ import annotations

import math

import torch

from bench import ReplayError, aten
from softmax import MAXIMA, SoftmaxWiring
from steps import Fusion, Step, run_steps


def without_repeats(tensor: torch.Tensor) -> torch.Tensor:
    """Broadcasts again along each leading axis on which nothing changes."""
    for axis in range(tensor.dim() - 1):
        if bool((tensor == tensor.narrow(axis, 0, 1)).all()):
            tensor = tensor.narrow(axis, 0, 1)
    return tensor.clone(memory_format=torch.contiguous_format)


def wire_where(step: Step, slots: list[int], masks: bool) -> None:
    """Before the softmax, `where` masks scores. After it, it guards rows that are all masked."""
    slot = max(slots)
    step.reads, step.writes = {slot: "scores"}, "scores"
    keeps = slot == 1  # the value of the condition that lets a score through
    condition = step.values[0] = step.values[0].clone()
    if not masks:
        condition.fill_(keeps)
        return
    condition[..., 0] = keeps  # a row with every key masked has no softmax
    fill = step.values[3 - slot]
    step.values[3 - slot] = torch.full_like(fill, -1e4) if torch.is_tensor(fill) else -1e4


def mark_dropout(steps: list[Step]) -> None:
    """It is one op on a GPU, but can also be a random mask that is scaled and multiplied in."""
    in_mask = False
    for step in steps:
        in_mask |= step.name == "bernoulli"
        step.is_dropout = in_mask or "dropout" in step.name
        in_mask &= step.name != "mul"


def wire_scores(steps: list[Step], elements: int, head_size: int, before_softmax: bool) -> float:
    """Passes the scores through `steps`, and returns the factor by which they scale them."""
    scale, root = 1.0, math.sqrt(head_size)
    factors = {"mul": 1 / root, "div": root}
    for step in steps:
        slots = step.slots_of_size(elements)
        makes_mask = step.name in ("isneginf", "eq", "all", "bernoulli") or (
            step.is_dropout and step.name == "div")
        if not slots or makes_mask:
            continue
        step.reads, step.writes = {slots[0]: "scores"}, "scores"
        if step.name in factors and step.set_number(factors[step.name]):
            scale /= root
        elif step.name == "where":
            wire_where(step, slots, masks=before_softmax)
        elif step.name == "masked_fill":
            step.values[1] = step.values[1].clone()
            step.values[1][..., 0] = False  # a row with every key masked has no softmax
        elif step.name == "maximum":
            step.values[1] = torch.full_like(step.values[1], -1e4)
    return scale


def after_last(steps: list[Step], *names: str) -> int:
    return 1 + max(at for at, step in enumerate(steps) if step.name in names)


def softmax_span(steps: list[Step]) -> range:
    """One op, or those of a softmax that is written out."""
    names = [step.name for step in steps]
    for at, name in enumerate(names):
        if name.endswith("softmax"):
            return range(at, at + 1)
    if "exp" not in names or "sum" not in names:
        raise ReplayError("the sequence has no forward softmax.")
    first = next(at for at, name in enumerate(names) if name in ("exp", *MAXIMA))
    end = after_last(steps, "exp", "sum")  # `logsumexp` puts its sum before the last exp
    return range(first, end + (names[end] in ("div", "mul") and not steps[end].is_dropout))


def attention_fusion(steps: list[Step]) -> Fusion:
    matmuls = [at for at, step in enumerate(steps) if step.name in ("mm", "bmm", "baddbmm")]
    if len(matmuls) != 2:
        raise ReplayError("the sequence is not a forward matmul, softmax and matmul.")
    mark_dropout(steps)
    span = softmax_span(steps)
    first, last, softmax = steps[matmuls[0]], steps[matmuls[1]], steps[span.start]
    q_slot = int(first.name == "baddbmm")
    q, keys, v = first.values[q_slot], first.values[q_slot + 1], last.values[1]
    scores = softmax.specs[0]["shape"]
    written_out = SoftmaxWiring(steps[span.start:span.stop]) if len(span) > 1 else None
    if not written_out:
        softmax.reads, softmax.writes = {0: "scores"}, "scores"
    first.reads, first.writes = {q_slot: "q"}, "scores"
    last.reads, last.writes = {0: "scores"}, "output"
    sizes = math.prod(scores), q.shape[-1]
    scale = wire_scores(steps[matmuls[0] + 1:span.start], *sizes, before_softmax=True)
    wire_scores(steps[span.stop:matmuls[1]], *sizes, before_softmax=False)
    if first.name == "baddbmm" and first.values[4] is not None:
        scale *= first.values[4]
    q = q / (scale * q.shape[-1] ** 0.5)  # scores near 1, as in a trained model

    def as_heads(tensor: torch.Tensor) -> torch.Tensor:
        heads = scores[-3] if len(scores) > 2 else 1
        return tensor.reshape(-1, heads, *tensor.shape[-2:]).contiguous()

    # What the softmax sees when the queries are zero is the sum of all masks and biases.
    # One that is written out can also mask its exponentials.
    end = after_last(steps, "exp", "sum") if written_out else span.start
    seen = run_steps(steps[:end], q=torch.zeros_like(q))["scores"].reshape(scores)
    bias = seen.log() if written_out else seen
    mask = without_repeats(as_heads(bias)).to(q.dtype) if bool(bias.any()) else None
    operands = as_heads(q), as_heads(keys.mT), as_heads(v).to(q.dtype), mask
    certain = [step for step in steps if not step.is_dropout]
    dropout = 0.1 if len(certain) < len(steps) else 0.0  # any rate but 0 costs the same

    def fused(drop: float) -> torch.Tensor:
        return aten.scaled_dot_product_attention(*operands, drop, scale=scale)

    def to_compare() -> tuple[torch.Tensor, torch.Tensor]:
        results = run_steps(certain, q=q)
        output = results["output"]
        # The division comes after the last matmul, or rests on ops that are not among the steps.
        if written_out and not written_out.normalised:
            output = output / results["scores"].sum(-1).reshape(*output.shape[:-1], 1)
        return output, fused(0.0)

    return Fusion("scaled_dot_product_attention", lambda: run_steps(steps, q=q)["output"],
                  lambda: fused(dropout), to_compare)
