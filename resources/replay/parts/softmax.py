# A softmax or log-softmax that is written out, against PyTorch's own.

from __future__ import annotations

import math

import torch

from bench import ReplayError, aten
from steps import Fusion, Step, reduced_axes, run_steps

MAXIMA = ("max", "amax")


class SoftmaxWiring:
    """Gives each op of a hand-written softmax its inputs. It starts from "scores", and replaces
    them with their exponentials and then with its result. "total" is each row's sum."""

    EPSILON = 1e-12

    def __init__(self, steps: list[Step]) -> None:
        total = next((step for step in steps if step.name == "sum"), None)
        self.exps = [step for step in steps if step.name == "exp"]
        if total is None or not self.exps:
            raise ReplayError("the sequence does not sum exponentials.")
        self.shape = total.specs[0]["shape"]
        self.axes = reduced_axes(total)
        self.row_shape = [1 if at in self.axes else size for at, size in enumerate(self.shape)]
        self.current = self.exponents = "scores"
        self.has_largest = self.raised = self.summed = self.takes_log = self.normalised = False
        self.inverted = False
        for step in steps:
            if not step.slots_of_size(math.prod(self.shape)):
                self.wire_total(step)
            elif self.summed:
                self.wire_scaling(step)
            else:
                self.wire_powers(step)

    def wire_powers(self, step: Step) -> None:
        step.reads = {0: self.current}
        if step.name in MAXIMA:
            step.writes, self.has_largest = "largest", True
        elif step.name == "sum":
            step.writes, self.summed = "total", self.raised
        elif step is self.exps[-1]:
            self.exponents, self.raised = self.current, True
            step.writes = self.current = "scores"
        elif step.name == "exp":
            self.current = "scores"  # the exponentials are computed again
        else:
            if step.name == "sub" and self.has_largest:
                step.reads[1] = "largest"
            elif step.name == "sub":
                step.set_operand(0)  # a maximum from elsewhere
            step.writes = self.current = "scores" if self.raised else "shifted"

    def wire_total(self, step: Step) -> None:
        step.reads, step.writes = {0: "total"}, "total"
        self.takes_log |= step.name == "log"
        self.inverted |= step.name == "reciprocal"
        if step.name == "add":
            step.set_operand(self.EPSILON)

    def wire_scaling(self, step: Step) -> None:
        step.reads, step.writes = {0: self.exponents if self.takes_log else "scores"}, "scores"
        if step.name in ("div", "sub") or self.inverted:
            step.reads[1], self.normalised = "total", True
        elif step.name == "mul":
            step.set_operand(1)  # by a reciprocal that is not among the steps


def softmax_fusion(steps: list[Step]) -> Fusion:
    wiring = SoftmaxWiring(steps)
    x = torch.randn_like(steps[0].values[0]).reshape(wiring.shape)
    op = "log_softmax" if wiring.takes_log else "softmax"
    softmax, last = getattr(aten, op), list(range(-len(wiring.axes), 0))

    def fused() -> torch.Tensor:
        if len(wiring.axes) == 1:
            return softmax(x, wiring.axes[0])
        rows = x.movedim(wiring.axes, last)
        return softmax(rows.flatten(last[0]), -1).view(rows.shape).movedim(last, wiring.axes)

    def to_compare() -> tuple[torch.Tensor, torch.Tensor]:
        results = run_steps(steps, scores=x.clone())  # the traced ops may overwrite it
        if wiring.normalised:
            return results["scores"], fused()
        # A loss stops at the log of each row's sum.
        logs = results["scores"].log().reshape(wiring.shape)
        return logs - results["total"].reshape(wiring.row_shape), fused()

    return Fusion(op, lambda: run_steps(steps, scores=x)["scores"], fused, to_compare)
