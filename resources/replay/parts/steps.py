# Running a traced sequence of ops. A trace has each op's shapes but not which tensor went where,
# so each kind of fusion works that out.

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

from bench import Json
from calling import Runner
from inputs import is_python_number


def distinct_shape(spec: Json) -> list[int]:
    """That of a tensor before it was expanded."""
    strides = spec["strides"] or [1] * len(spec["shape"])
    return [size if stride else 1 for size, stride in zip(spec["shape"], strides)]


@dataclass
class Step:
    """One op of a traced sequence. Its slots in `reads` take earlier results, by their names."""

    name: str
    specs: list[Json]
    run: Runner
    values: list[Any]
    reads: dict[int, str] = field(default_factory=dict)
    writes: str = "unused"
    also_writes: str = "unused"  # the second result of an op that has two
    is_dropout: bool = False

    def shape_at(self, slot: int) -> list[int]:
        """A later operand, such as the divisor of `normalize()`, counts as it was unexpanded."""
        return distinct_shape(self.specs[slot]) if slot else list(self.specs[slot]["shape"])

    def slots_of_size(self, elements: int) -> list[int]:
        """Of the tensors that it reads. copy_ only writes its first."""
        return [slot for slot, spec in enumerate(self.specs[:3]) if spec["kind"] == "tensor"
                and math.prod(self.shape_at(slot)) == elements and not is_python_number(spec)
                and (self.name, slot) != ("copy", 0)]

    def set_number(self, number: float) -> bool:
        """Gives the op's Python number a value, if it has one."""
        if len(self.specs) < 2 or not is_python_number(self.specs[1]):
            return False
        self.values[1] = torch.tensor(number, dtype=torch.float64)
        return True

    def set_operand(self, number: float) -> None:
        """The same for a second operand of any kind."""
        if torch.is_tensor(self.values[1]) and not self.set_number(number):
            self.values[1] = torch.full_like(self.values[1], number)


def reduced_axes(reduction: Step) -> list[int]:
    rank = len(reduction.specs[0]["shape"])
    axes = next((value for value in reduction.values if isinstance(value, list)), None)
    return sorted(axis % rank for axis in axes or range(rank))


def shaped_as(result: torch.Tensor, spec: Json) -> torch.Tensor:
    if result.numel() == math.prod(spec["shape"]):
        return result.reshape(spec["shape"])
    return result.reshape(distinct_shape(spec)).expand(spec["shape"])


def run_steps(steps: list[Step], **results: torch.Tensor) -> dict[str, torch.Tensor]:
    for step in steps:
        values = list(step.values)
        for slot, name in step.reads.items():
            values[slot] = shaped_as(results[name], step.specs[slot])
        result = step.run(values)
        outputs = result if isinstance(result, tuple) else (result,)
        results.update(zip((step.writes, step.also_writes), outputs))
    return results


@dataclass
class Fusion:
    """A traced sequence and the op that should replace it."""

    op: str
    traced: Callable[[], torch.Tensor]
    fused: Callable[[], torch.Tensor]
    to_compare: Callable[[], tuple[torch.Tensor, torch.Tensor]]  # without dropout
    slack: float = 0.0  # a relative error that the fused op brings by its definition
