# Random inputs that are valid for the traced op.

from __future__ import annotations

import math
from typing import Any

import torch

from bench import Bench, Json, ReplayError

MATRIX_CATEGORIES = {"gemm", "sdpa", "convolution"}


def dtype_named(name: str) -> torch.dtype:
    dtype = getattr(torch, name, None)
    if not isinstance(dtype, torch.dtype):
        raise ReplayError(f"PyTorch {torch.__version__} has no dtype {name!r}.")
    return dtype


def random_values(count: int, dtype: torch.dtype, device: torch.device, centred: bool,
                  integers: range) -> torch.Tensor:
    if dtype == torch.bool:
        return torch.rand(count, device=device) < 0.5
    if "float4" in str(dtype):
        return torch.randint(256, (count,), dtype=torch.uint8, device=device).view(dtype)
    if not (dtype.is_floating_point or dtype.is_complex):
        return torch.randint(integers.start, integers.stop, (count,), device=device).to(dtype)
    values = torch.empty(count, dtype=dtype if dtype.itemsize > 1 else None, device=device)
    # Matrix units draw more power, and so clock lower, on realistic values. Other ops get values
    # that are valid for log, sqrt and division.
    return (values.normal_() if centred else values.uniform_(0.1, 0.9)).to(dtype)


def make_tensor(spec: Json, device: torch.device, centred: bool = False,
                integers: range = range(1, 4)) -> torch.Tensor:
    shape, dtype = spec["shape"], dtype_named(spec["dtype"])
    if 0 in shape:
        return torch.empty(shape, dtype=dtype, device=device)
    strides = spec["strides"] or [math.prod(shape[axis + 1:]) for axis in range(len(shape))]
    extent = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides))
    return random_values(extent, dtype, device, centred, integers).as_strided(shape, strides)


def is_python_number(spec: Json) -> bool:
    """The profiler records the 2 of `x * 2` as a tensor of no dimensions, without its value."""
    return spec["kind"] == "tensor" and not spec["shape"] and spec["dtype"] in ("float64", "int64")


def index_range(name: str, named: dict[str, Json]) -> range:
    """The values that an integer tensor may hold."""
    shapes = {key: spec["shape"] for key, spec in named.items() if spec.get("shape")}
    indexed = shapes.get("input") or shapes.get("weight") or shapes.get("cos_sin_cache")
    if name == "index" and "num_weights" in named:
        return range(named["num_weights"]["value"])
    if name == "slots":
        return range(shapes["key_cache"][0])
    if indexed and name in ("index", "positions"):
        return range(indexed[named["dim"]["value"] if "dim" in named else 0])
    if indexed and name == "target":
        return range(indexed[min(1, len(indexed) - 1)])
    if indexed and name == "indices":
        return range(math.prod(indexed[-3 if len(indexed) == 5 else -2:]))
    return range(1, 4)


def even_offsets(spec: Json, named: dict[str, Json], device: torch.device) -> torch.Tensor:
    """Boundaries that split a packed axis evenly."""
    count = spec["shape"][0]
    steps = torch.arange(count, device=device)
    if "A" in named:  # the ends of a grouped matmul's groups, which must be aligned
        a, b = named["A"]["shape"], named["B"]["shape"]
        total = b[-1] if len(a) == 3 else a[0] if len(b) == 3 else a[1]
        offsets = (steps + 1) * total // count // 16 * 16
    elif "index" in named:  # the starts of embedding bags
        offsets = steps * named["index"]["shape"][0] // count
    else:
        tokens = named["query" if spec["name"] == "offsets_q" else "key"]["shape"][-3]
        offsets = steps * tokens // max(count - 1, 1)
    return offsets.to(dtype_named(spec["dtype"]))


def scalar_value(spec: Json) -> Any:
    value = spec.get("value")
    return float(value) if isinstance(value, str) else value  # "inf", "-inf", "nan"


def make_values(call: Json, bench: Bench) -> list[Any]:
    named = {spec["name"]: spec for spec in call["arguments"]}

    def make(slot: int, spec: Json) -> Any:
        if spec["kind"] == "tensor_list":
            return [make_tensor(tensor, bench.device) for tensor in spec["tensors"]]
        if spec["kind"] != "tensor":
            return scalar_value(spec)
        if slot > 0 and is_python_number(spec):
            return torch.ones((), dtype=dtype_named(spec["dtype"]))
        if spec["name"] in ("offsets", "offsets_q", "offsets_k") and any(spec["shape"]):
            return even_offsets(spec, named, bench.device)
        centred = call["category"] in MATRIX_CATEGORIES and spec["name"] != "lse"
        return make_tensor(spec, bench.device, centred, index_range(spec["name"], named))

    return [make(slot, spec) for slot, spec in enumerate(call["arguments"])]
