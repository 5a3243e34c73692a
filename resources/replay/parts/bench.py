# Timing, and comparing results.

from __future__ import annotations

import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

try:
    import torch
except ImportError:
    sys.exit("replay.py needs PyTorch: see https://pytorch.org/get-started/")

FORMAT = 1
FOLDER = Path(__file__).resolve().parent
Json = dict[str, Any]
aten = torch.ops.aten


class ReplayError(Exception):
    """The case cannot run here. The message says why."""


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


@dataclass
class Bench:
    """Where and how to time, and what the reader should know about the result."""

    device: torch.device
    repeats: int
    shrink_to: int | None
    cache_bytes: int
    notes: list[str] = field(default_factory=list)

    @property
    def on_gpu(self) -> bool:
        return bool(self.device.type == "cuda")

    @property
    def name(self) -> str:
        return str(torch.cuda.get_device_name(self.device)) if self.on_gpu else "CPU"

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def time_us(self, run: Callable[[], object]) -> float:
        """The median time of `run`, with a cold cache."""
        # Flushing also keeps a GPU busy while the host launches, which hides the launch.
        flush = torch.empty(2 * self.cache_bytes, dtype=torch.int8, device=self.device)
        for _ in range(3 if self.on_gpu else 1):
            run()
        times = []
        for _ in range(self.repeats):
            flush.zero_()
            times.append(self._on_device(run) if self.on_gpu else self._on_host(run))
        return statistics.median(times)

    @staticmethod
    def _on_device(run: Callable[[], object]) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        run()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e3

    @staticmethod
    def _on_host(run: Callable[[], object]) -> float:
        start = time.perf_counter()
        run()
        return (time.perf_counter() - start) * 1e6


def rates(time_us: float, work: Json, gpu: Json | None) -> Json:
    """The rates of `work` (flops, bytes, peak_tflops) done in this time."""
    tflops = work["flops"] / time_us / 1e6 if work["flops"] and time_us else None
    gb_s = work["bytes"] / time_us / 1e3 if work["bytes"] and time_us else None
    efficiency = None
    if gpu and gb_s:
        compute = tflops / work["peak_tflops"] if tflops and work["peak_tflops"] else 0
        efficiency = max(compute, gb_s / gpu["bandwidth_gb_s"])
    return {"time_us": time_us, "tflops": tflops, "gb_s": gb_s, "efficiency": efficiency}


def tensors_in(value: object) -> list[torch.Tensor]:
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def relative_error(got: torch.Tensor, wanted: torch.Tensor) -> float:
    """The size of the difference over the size of `wanted`. NaNs must be in the same places."""
    got, wanted = got.double().flatten(), wanted.double().flatten()
    finite = wanted.isfinite()
    if not torch.equal(got.isfinite(), finite):
        return math.inf
    return float((got - wanted)[finite].norm() / wanted[finite].norm().clamp_min(1e-30))


def tolerance(dtype: torch.dtype) -> float:
    """Several roundings' worth. fp32 may have been multiplied as TF32."""
    return {torch.float64: 1e-9, torch.float32: 3e-3, torch.float16: 5e-3}.get(dtype, 3e-2)
