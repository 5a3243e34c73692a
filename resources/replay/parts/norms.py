# An unfused norm against layer_norm or rms_norm.

from __future__ import annotations

import math

import torch

from bench import ReplayError, aten
from steps import Fusion, Step, reduced_axes, run_steps


class NormWiring:
    """Follows a hand-written layer or RMS norm, giving each op its inputs."""

    EPSILON = 1e-6
    LENGTHS = ("norm", "linalg_vector_norm")
    REDUCTIONS = ("mean", "sum", "var", "std", "var_mean", "std_mean", *LENGTHS)

    def __init__(self, steps: list[Step]) -> None:
        reduction = next((step for step in steps if step.name in self.REDUCTIONS), None)
        if reduction is None:
            raise ReplayError("the sequence has no mean, sum or norm.")
        self.shape = reduction.specs[0]["shape"]
        self.axes = reduced_axes(reduction)
        self.by_length = reduction.name in self.LENGTHS
        self.elements = math.prod(self.shape)
        self.width = math.prod(self.shape[axis] for axis in self.axes)
        self.row_shape = [1 if at in self.axes else size for at, size in enumerate(self.shape)]
        self.x: torch.Tensor | None = None
        self.weight: torch.Tensor | None = None
        self.bias: torch.Tensor | None = None
        self.current = "x"  # the activations so far
        self.source = "x"  # the same before centring and weighing
        self.squared = self.centred = self.rooted = self.normalised = False
        for at, step in enumerate(steps):
            if full := step.slots_of_size(self.elements):
                self.wire_activations(step, full, f"result{at}")
            elif rows := self.row_slots(step):
                step.reads, step.writes = {rows[0]: "spread"}, "spread"
                step.set_number(self.number_for(step))
                self.rooted |= step.name in ("sqrt", "rsqrt")

    def number_for(self, step: Step) -> float:
        """In an op on the rows' statistic. The weight takes up what a length is scaled by."""
        width = 1 if self.by_length or self.rooted else self.width
        return {"div": width, "mul": 1 / width}.get(step.name, self.EPSILON)

    def row_slots(self, step: Step) -> list[int]:
        """Of the tensors with one value per row, which a weight of the same size is not."""
        return [slot for slot in step.slots_of_size(self.elements // self.width)
                if self.elements != self.width ** 2 or step.shape_at(slot) == self.row_shape]

    def wire_activations(self, step: Step, full: list[int], result: str) -> None:
        if self.x is None:
            self.x = step.values[full[0]].normal_()
        step.reads = {slot: self.current for slot in full}
        if step.name in self.REDUCTIONS:
            is_spread = self.squared or step.name not in ("mean", "sum")
            step.reads = {0: "squares" if self.squared else self.source}
            step.writes, step.also_writes = "spread" if is_spread else "mean", "mean"
            self.squared = False
            return
        if step.name in ("pow", "square") or (step.name == "mul" and len(full) == 2):
            step.writes, self.squared = "squares", True
            return
        rows, columns = self.row_slots(step), step.slots_of_size(self.width)
        if rows and step.name == "sub":
            step.reads, self.centred = {full[0]: self.source, rows[0]: "mean"}, True
        elif rows:
            step.reads[rows[0]], self.normalised = "spread", True
        elif columns and step.name == "mul":
            self.weight = step.values[columns[0]]
        elif columns and step.name == "add":
            self.bias = step.values[columns[0]]
        elif step.name == "mul" and full == [0]:
            step.set_operand(1)  # one gain for all
        step.writes = self.current = result
        if not self.centred and self.weight is None:
            self.source = result


def norm_fusion(steps: list[Step]) -> Fusion:
    wiring = NormWiring(steps)
    if wiring.x is None or not wiring.normalised:
        raise ReplayError("the sequence does not divide its input by a statistic of each row.")
    x, last = wiring.x.reshape(wiring.shape), list(range(-len(wiring.axes), 0))
    row = [wiring.shape[axis] for axis in wiring.axes]
    weight, bias = (None if tensor is None else tensor.reshape(row).to(x.dtype)
                    for tensor in (wiring.weight, wiring.bias))
    if wiring.by_length and weight is not None:
        weight = weight / math.sqrt(wiring.width)  # a root mean square is that much shorter

    def fused() -> torch.Tensor:
        rows = x.movedim(wiring.axes, last)
        if wiring.centred:
            rows = aten.layer_norm(rows, row, weight, bias, wiring.EPSILON)
        else:
            rows = aten.rms_norm(rows, row, weight, wiring.EPSILON)
            rows = rows if bias is None else rows + bias
        return rows.movedim(last, wiring.axes)

    def traced() -> torch.Tensor:
        return run_steps(steps, x=x)[wiring.current]

    # `var` and `std` divide by one less than the width unless told otherwise.
    may_be_unbiased = any(step.name.startswith(("var", "std")) for step in steps)
    return Fusion("layer_norm" if wiring.centred else "rms_norm", traced, fused,
                  lambda: (fused(), traced())[::-1],  # the traced ops may overwrite x
                  slack=1 / wiring.width if may_be_unbiased else 0.0)
