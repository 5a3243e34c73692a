"""Small functions under torch.compile, for the Triton source that Inductor writes for each."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import models
from recorder import Recorder
from soft_cap import soft_cap

ROWS, COLUMNS = 8192, 4096
MATRIX, ROW = (ROWS, COLUMNS), (COLUMNS,)


@dataclass(frozen=True)
class Kernel:
    function: Callable[..., object]
    shapes: list[tuple[int, ...]]  # of its bf16 arguments
    compile_options: dict[str, Any] = field(default_factory=dict)
    needs_gpu: bool = False


def softmax(x: Tensor) -> Tensor:
    return x.softmax(-1)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.layer_norm(x, weight.shape, weight, bias)


def moving_average(average: Tensor, x: Tensor) -> None:
    average.mul_(0.9).add_(x, alpha=0.1)


def matmul_relu(a: Tensor, b: Tensor) -> Tensor:
    return (a @ b).relu()


TEMPLATES_ONLY = {"options": {"max_autotune": True, "max_autotune_gemm_backends": "TRITON"}}
KERNELS = {
    "softmax": Kernel(softmax, [MATRIX]),
    "dynamic-softmax": Kernel(softmax, [MATRIX], {"dynamic": True}),
    "layer-norm": Kernel(layer_norm, [MATRIX, ROW, ROW]),
    "rms-norm": Kernel(models.unfused_rms_norm, [MATRIX, ROW]),
    "swiglu": Kernel(models.swiglu, [MATRIX, MATRIX]),
    "in-place": Kernel(moving_average, [MATRIX, MATRIX]),
    "matmul": Kernel(matmul_relu, [MATRIX, (COLUMNS, 2048)], TEMPLATES_ONLY, needs_gpu=True),
    "hand-written": Kernel(soft_cap, [MATRIX], needs_gpu=True),
}


def record_kernel(recorder: Recorder, name: str) -> None:
    kernel, target = KERNELS[name], recorder.target
    if kernel.needs_gpu:
        target.require_gpu("a Triton kernel")
    arguments = [target.random(*map(target.size, shape)) for shape in kernel.shapes]
    run = torch.compile(kernel.function, **kernel.compile_options)
    recorder.record(lambda: run(*arguments), steps=4)
