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

    def slots_of_size(self, elements: int) -> list[int]:
        """Of the tensors that it reads. copy_ only writes its first."""
        return [slot for slot, spec in enumerate(self.specs[:3]) if spec["kind"] == "tensor"
                and math.prod(spec["shape"]) == elements and not is_python_number(spec)
                and (self.name, slot) != ("copy", 0)]

    def set_number(self, number: float) -> bool:
        """Gives the op's Python number a value, if it has one."""
        if len(self.specs) < 2 or not is_python_number(self.specs[1]):
            return False
        self.values[1] = torch.tensor(number, dtype=torch.float64)
        return True


def run_steps(steps: list[Step], **results: torch.Tensor) -> dict[str, torch.Tensor]:
    for step in steps:
        values = list(step.values)
        for slot, name in step.reads.items():
            values[slot] = results[name].reshape(step.specs[slot]["shape"])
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
