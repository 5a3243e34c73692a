# An unfused norm against layer_norm or rms_norm.

from __future__ import annotations

import math

import torch

from bench import ReplayError, aten
from steps import Fusion, Step, run_steps


class NormWiring:
    """Follows a hand-written layer or RMS norm, giving each op its inputs."""

    EPSILON = 1e-6
    REDUCTIONS = ("mean", "sum", "var", "std", "var_mean", "std_mean")

    def __init__(self, steps: list[Step]) -> None:
        reduction = next((step for step in steps if step.name in self.REDUCTIONS), None)
        if reduction is None:
            raise ReplayError("the sequence has no mean or sum.")
        self.shape = reduction.specs[0]["shape"]
        axes = next((v for v in reduction.values if isinstance(v, list)), None) or [-1]
        self.axes = sorted(axis % len(self.shape) for axis in axes)
        self.elements = math.prod(self.shape)
        self.width = math.prod(self.shape[axis] for axis in self.axes)
        self.row_shape = [1 if at in self.axes else size for at, size in enumerate(self.shape)]
        self.x: torch.Tensor | None = None
        self.weight: torch.Tensor | None = None
        self.bias: torch.Tensor | None = None
        self.current = "x"  # the activations so far
        self.source = "x"  # the same before centring
        self.squared = self.centred = self.normalised = False
        for at, step in enumerate(steps):
            if full := step.slots_of_size(self.elements):
                self.wire_activations(step, full, f"result{at}")
            elif rows := self.row_slots(step):
                step.reads, step.writes = {rows[0]: "spread"}, "spread"
                step.set_number(self.width if step.name == "div" else
                                1 / self.width if step.name == "mul" else self.EPSILON)

    def row_slots(self, step: Step) -> list[int]:
        """Of the tensors with one value per row, which a weight of the same size is not."""
        return [slot for slot in step.slots_of_size(self.elements // self.width)
                if self.elements != self.width ** 2 or step.specs[slot]["shape"] == self.row_shape]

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
        step.writes = self.current = result
        if not self.centred:
            self.source = result


def norm_fusion(steps: list[Step]) -> Fusion:
    wiring = NormWiring(steps)
    if wiring.x is None or not wiring.normalised:
        raise ReplayError("the sequence does not divide its input by a statistic of each row.")
    x, last = wiring.x.reshape(wiring.shape), list(range(-len(wiring.axes), 0))
    row = [wiring.shape[axis] for axis in wiring.axes]
    weight, bias = (None if tensor is None else tensor.reshape(row).to(x.dtype)
                    for tensor in (wiring.weight, wiring.bias))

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

    return Fusion("layer_norm" if wiring.centred else "rms_norm", traced, fused,
                  lambda: (fused(), traced())[::-1])  # the traced ops may overwrite x
