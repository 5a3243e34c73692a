# Cutting a case down until it runs on a CPU.

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from bench import Bench, Json

SMALLEST_SIZE = 64  # heads, channels and filters, which sizes elsewhere depend on, are no larger
SPATIAL_OPS = re.compile(r"conv|pool|upsample|_pad\dd|batch_norm|group_norm")
SIZE_ARGUMENTS = {"max_q", "max_k", "shape", "num_weights", "k", "end"}
PER_CHANNEL_ARGUMENTS = {"weight", "bias"}


def tensors_of(call: Json) -> Iterator[Json]:
    for argument in call["arguments"]:
        yield from [argument] if argument["kind"] == "tensor" else argument.get("tensors", [])


def resize(tensor: Json, shape: list[int]) -> None:
    """Gives `tensor` this shape, keeping the order of its axes in memory and its zero strides."""
    if shape != tensor["shape"] and (strides := tensor["strides"]):
        step = 1
        for axis in sorted(reversed(range(len(shape))), key=strides.__getitem__):
            if strides[axis]:
                strides[axis], step = step, step * shape[axis]
    tensor["shape"] = shape


def halved(size: int) -> int:
    return max(SMALLEST_SIZE, size // 32 * 16)


def shrink_sizes(calls: list[Json], limit: int, last_axes: int | None) -> None:
    """Halves the largest sizes until every tensor fits. Equal sizes stay equal."""
    tensors = [tensor for call in calls for tensor in tensors_of(call)]
    first = -last_axes if last_axes else 0
    sizes = {size: size for tensor in tensors for size in tensor["shape"][first:]}

    def shape_of(tensor: Json) -> list[int]:
        return [*tensor["shape"][:first], *(sizes[size] for size in tensor["shape"][first:])]

    while candidates := [size for tensor in tensors if math.prod(shape_of(tensor)) > limit
                         for size in tensor["shape"][first:] if sizes[size] > SMALLEST_SIZE]:
        largest = max(candidates, key=sizes.__getitem__)
        sizes[largest] = halved(sizes[largest])
    for tensor in tensors:
        resize(tensor, shape_of(tensor))
    for argument in (a for call in calls for a in call["arguments"] if a["name"] in SIZE_ARGUMENTS):
        value = argument.get("value")
        if isinstance(value, list):
            argument["value"] = [sizes.get(size, size) for size in value]
        elif value is not None:
            argument["value"] = sizes.get(value, value)


def shrink_batch(call: Json, limit: int) -> None:
    """An image's sizes are tied to each other by strides and padding, but its batch is free."""
    batched = [argument for argument in call["arguments"] if len(argument.get("shape", [])) > 1
               and argument["name"] not in PER_CHANNEL_ARGUMENTS]
    largest = max((math.prod(tensor["shape"]) for tensor in batched), default=0)
    if largest <= limit:
        return
    # Batch norm cannot train on a single value per channel.
    batch = min(batched[0]["shape"][0], max(2, batched[0]["shape"][0] * limit // largest))
    for tensor in batched:
        resize(tensor, [batch, *tensor["shape"][1:]])
    for argument in call["arguments"]:
        if argument["name"] == "N":
            argument["value"] = batch
        elif argument["name"] == "input_size":
            argument["value"][0] = batch
    if len(batched) == 1 and not re.search("backward|group", call["op"]):
        shape = batched[0]["shape"]
        while math.prod(shape) > limit and max(shape[2:], default=0) > SMALLEST_SIZE:
            shape = [*shape[:2], *(min(size, halved(size)) for size in shape[2:])]
        resize(batched[0], shape)


def shrink(calls: list[Json], bench: Bench, last_axes: int | None = None) -> bool:
    """Returns whether anything changed."""
    if bench.shrink_to is None:
        return False
    before = [tensor["shape"] for call in calls for tensor in tensors_of(call)]
    if len(calls) == 1 and SPATIAL_OPS.search(calls[0]["op"]):
        shrink_batch(calls[0], bench.shrink_to)
    else:
        shrink_sizes(calls, bench.shrink_to, last_axes)
    after = [tensor["shape"] for call in calls for tensor in tensors_of(call)]
    if after != before:
        _, old, new = max((math.prod(old), old, new) for old, new in zip(before, after)
                          if old != new)
        bench.note(f"Shrunk ({old} became {new}), so times do not compare with the trace's.")
    return after != before
