"""Writes the files of inductor/: what Inductor really generates for a few tiny programs.

Run it with CPU PyTorch and Triton; compiling takes too long to be part of the tests. Each NAME.txt
is a graph's wrapper up to its last kernel, and launches.json has the arguments of each launch as
the profiler would record them. No kernel is compiled or run.
"""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch._inductor.fx_passes import post_grad
from torch._inductor.utils import fresh_cache, run_and_get_code
from torch.nn import functional

Json = dict[str, Any]
PROFILER_TYPES = {torch.float32: "float", torch.float16: "c10::Half",
                  torch.bfloat16: "c10::BFloat16", torch.int64: "long int", torch.bool: "bool"}


@dataclass(frozen=True)
class Program:
    function: Callable[..., Any]
    shapes: list[tuple[int, ...]]
    dtype: torch.dtype = torch.float32
    options: Json = field(default_factory=dict)
    dynamic: bool = False
    trains: bool = False


def residual_layer_norm(x: Tensor, residual: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.layer_norm(x + residual, weight.shape, weight, bias)


def written_out_rms_norm(x: Tensor, weight: Tensor) -> Tensor:
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def batch_norm_relu(x: Tensor, mean: Tensor, var: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.batch_norm(x, mean, var, weight, bias).relu()


def swiglu(x: Tensor) -> Tensor:
    up, gate = x.chunk(2, -1)
    return functional.silu(gate) * up


def masked_softmax(x: Tensor, mask: Tensor) -> Tensor:
    return x.masked_fill(mask == 0, -1e4).softmax(-1)


def quantise(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.abs().amax(-1, keepdim=True) / 448
    return (x / scale).clamp(-448, 448).half(), scale


def moving_average(average: Tensor, x: Tensor) -> None:
    average.mul_(0.9).add_(x, alpha=0.1)


def double_kernel(source: tl.tensor, target: tl.tensor, count: tl.tensor,
                  BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, 2 * tl.load(source + at, at < count), at < count)


TUNED_DOUBLE = triton.autotune([triton.Config({"BLOCK": 16}, 1), triton.Config({"BLOCK": 512}, 8)],
                               key=[])(triton.jit(double_kernel))


def autotuned(x: Tensor) -> Tensor:
    result, count = torch.empty_like(x), x.numel()
    TUNED_DOUBLE[lambda meta: (triton.cdiv(count, meta["BLOCK"]),)](x, result, count)
    return result


BF16 = torch.bfloat16
PROGRAMS = {
    "softmax": Program(lambda x: x.softmax(-1), [(3, 40)], BF16),
    "dynamic-softmax": Program(lambda x: (x.view(-1, x.shape[2]) / x.shape[2]).softmax(-1),
                               [(2, 3, 20)], dynamic=True),
    "layer-norm": Program(residual_layer_norm, [(3, 24), (3, 24), (24,), (24,)], BF16),
    "layer-norm-training": Program(lambda x, w, b: functional.layer_norm(x, [24], w, b),
                                   [(3, 24), (24,), (24,)], trains=True),
    "rms-norm": Program(written_out_rms_norm, [(3, 24), (24,)], BF16),
    "swiglu": Program(swiglu, [(3, 48)], BF16),
    "in-place": Program(moving_average, [(3, 24), (3, 24)]),
    "matmul": Program(lambda a, b: (a @ b).relu(), [(24, 40), (40, 20)], torch.float16,
                      {"max_autotune": True, "max_autotune_gemm_backends": "TRITON"}),
    "linear-gelu": Program(lambda x, w, b: functional.gelu(functional.linear(x, w, b)),
                           [(3, 8), (24, 8), (24,)]),
    "gelu-training": Program(functional.gelu, [(3, 24)], trains=True),
    "batch-norm-relu": Program(batch_norm_relu, [(2, 3, 4, 4), (3,), (3,), (3,), (3,)]),
    "mish": Program(functional.mish, [(3, 24)]),
    "mix-order": Program(lambda x: (x.sum(1), x.sum(0)), [(40, 12)],
                         options={"triton.mix_order_reduction_non_strict_mode": True}),
    "transpose": Program(lambda x, y: x.t() + y, [(20, 44), (44, 20)], dynamic=True),
    "autotuned": Program(autotuned, [(100,)], dynamic=True),
    "masked-softmax": Program(masked_softmax, [(3, 24), (3, 24)]),
    "quantise": Program(quantise, [(3, 24)]),
}


def profiler_arguments(values: tuple[Any, ...]) -> Json:
    def each(of_tensor: Callable[[Any], Any], of_scalar: Callable[[Any], Any]) -> list[Any]:
        return [(of_tensor if isinstance(value, Tensor) else of_scalar)(value) for value in values]

    return {"Input Dims": each(Tensor.size, lambda _: []),
            "Input Strides": each(Tensor.stride, lambda _: []),
            "Input type": each(lambda tensor: PROFILER_TYPES[tensor.dtype], lambda _: "Scalar"),
            "Concrete Inputs": each(lambda _: "", str)}


@contextlib.contextmanager
def as_for_a_gpu(launches: list[Json]) -> Iterator[None]:
    """Makes Inductor choose what it would for a GPU, and only note each launch."""
    def kernel(_: object, name: str, *args: object, **options: object) -> object:
        return SimpleNamespace(run=lambda *values, stream: launches.append(
            {"name": name, "args": profiler_arguments(values)}))

    def first_choice(_: object, name: str, choices: Any, *args: object, **options: object) -> Any:
        return choices[0].output_node(), choices[0]

    def always(*_: object, **__: object) -> bool:
        return True

    stand_ins = {
        "torch._inductor.config.cpu_backend": "triton",
        "torch._inductor.async_compile.AsyncCompile.triton": kernel,
        "torch._inductor.select_algorithm.AlgorithmSelectorCache.__call__": first_choice,
        "torch._inductor.scheduler._is_gpu_triton_backend": always,
        "torch._inductor.scheduler.has_triton": always,
        "torch._inductor.fx_passes.post_grad.is_gpu": always,
        "torch.utils._triton.has_triton": always,
        "torch.utils._triton.triton_hash_with_backend": lambda: "0",
    }
    # The pattern of online softmax holds this function itself, and not its name.
    post_grad.prepare_softmax_extra_check.__code__ = (lambda match: True).__code__
    with contextlib.ExitStack() as stack:
        for target, stand_in in stand_ins.items():
            stack.enter_context(mock.patch(target, stand_in))
        yield


def generate(program: Program) -> tuple[str, list[Json]]:
    def run() -> None:
        result = compiled(*(torch.zeros(shape, dtype=program.dtype, requires_grad=program.trains)
                            for shape in program.shapes))
        if program.trains:
            result.backward(torch.zeros_like(result))

    launches: list[Json] = []
    torch.compiler.reset()
    compiled = torch.compile(program.function, dynamic=program.dynamic, options=program.options)
    with fresh_cache(), as_for_a_gpu(launches):
        wrappers = run_and_get_code(run)[1]
        text = "".join(code.split("\nasync_compile.wait")[0].split("AsyncCompile()")[1]
                       for code in wrappers)
        text = text.replace(os.environ["TORCHINDUCTOR_CACHE_DIR"], "/elsewhere")
    return text.replace(str(Path(__file__).resolve().parent), "/elsewhere").strip(), launches


def write(programs: dict[str, Program], folder: Path) -> None:
    lines = []
    for name, program in programs.items():
        wrapper, launches = generate(program)
        (folder / f"{name}.txt").write_text(f"# From PyTorch {torch.__version__}\n{wrapper}\n")
        lines.append(f'"{name}": {json.dumps(launches)}')
    (folder / "launches.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write(PROGRAMS, Path(__file__).parent / "inductor")
