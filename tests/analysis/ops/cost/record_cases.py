"""Record pytorch_cases.json: ops as PyTorch's profiler writes them, with PyTorch's own figures.

FLOPs are from its flop counter. Bytes are the sizes of the tensors that really went in and came
out. Ops with no CPU form run on meta tensors, which the profiler records alike.

usage: python record_cases.py > pytorch_cases.json
"""

import json
import tempfile
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerActivity, profile
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import FlopCounterMode

Call = tuple[str, tuple[Any, ...]]
INPUT_KEYS = ("Input Dims", "Input type", "Input Strides", "Concrete Inputs")


def cpu(*dims: int, dtype: Any = torch.float32) -> Any:
    return torch.ones(dims, dtype=dtype)


def half(*dims: int) -> Any:
    return cpu(*dims, dtype=torch.bfloat16)


def index(*dims: int) -> Any:
    return torch.zeros(dims, dtype=torch.int64)


def meta(*dims: int, dtype: Any = torch.bfloat16) -> Any:
    return torch.empty(dims, dtype=dtype, device="meta")


def matmuls() -> Iterator[Call]:
    yield "mm", (cpu(7, 5), cpu(5, 3))
    yield "mm", (half(33, 16), half(9, 16).t())
    yield "addmm", (cpu(3), cpu(7, 5), cpu(5, 3))
    yield "addmm", (cpu(7, 3), cpu(7, 5), cpu(5, 3))
    yield "bmm", (cpu(4, 7, 5), cpu(4, 5, 3))
    yield "baddbmm", (cpu(4, 7, 3), cpu(4, 7, 5), cpu(4, 5, 3))
    fp8, scale = torch.float8_e4m3fn, cpu(1)
    yield "_scaled_mm", (cpu(32, 16).to(fp8), cpu(48, 16).to(fp8).t(), scale, scale, None, None,
                         torch.bfloat16)


def convolutions() -> Iterator[Call]:
    # Input, weight, stride, padding, dilation, transposed, output padding, groups.
    for x, weight, *settings in [
        (cpu(2, 3, 17, 15), cpu(8, 3, 3, 3), [1, 1], [1, 1], [1, 1], False, [0, 0], 1),
        (cpu(2, 3, 17, 15), cpu(8, 3, 5, 3), [2, 3], [2, 0], [1, 2], False, [0, 0], 1),
        (cpu(2, 8, 10, 10), cpu(12, 2, 3, 3), [1, 1], [0, 0], [1, 1], False, [0, 0], 4),
        (cpu(3, 4, 21), cpu(6, 4, 4), [3], [1], [1], False, [0], 1),
        (cpu(1, 2, 6, 7, 8), cpu(5, 2, 2, 3, 3), [1, 2, 1], [0, 1, 1], [1, 1, 1], False,
         [0, 0, 0], 1),
        (cpu(2, 6, 7, 5), cpu(6, 4, 3, 3), [2, 2], [1, 1], [1, 1], True, [1, 0], 1),
        (cpu(2, 6, 7, 5), cpu(6, 2, 4, 4), [2, 2], [1, 1], [2, 1], True, [0, 0], 3),
    ]:
        forward = (x, weight, None, *settings)
        yield "convolution", forward
        grad = torch.ops.aten.convolution(*forward)
        # The counter multiplies a grouped weight gradient by the groups, so those are left out.
        if settings[-1] == 1:
            yield "convolution_backward", (grad, x, weight, None, *settings, [True, True, False])


def attention() -> Iterator[Call]:
    # The counter ignores causality and misreads _flash_attention_forward's layout.
    q, k = meta(2, 4, 96, 64), meta(2, 4, 160, 64)
    lse, seed = meta(2, 4, 96, dtype=torch.float32), meta(dtype=torch.int64)
    yield "_scaled_dot_product_flash_attention", (q, k, k)
    yield "_scaled_dot_product_flash_attention", (q, meta(2, 2, 160, 64), meta(2, 2, 160, 64))
    yield "_scaled_dot_product_efficient_attention", (q, k, meta(2, 4, 160, 32), None, True)
    yield "_scaled_dot_product_cudnn_attention", (q, k, k, None, True)
    yield "_scaled_dot_product_flash_attention_backward", (
        q, q, k, k, q, lse, None, None, 96, 160, 0.0, False, seed, seed)
    yield "_scaled_dot_product_efficient_attention_backward", (
        q, q, k, k, None, q, lse, seed, seed, 0.0, [True, True, True, False], False)


def memory_bound() -> Iterator[Call]:
    image = half(2, 3, 13, 10)
    yield "add", (half(8, 1, 6), cpu(5, 6))
    yield "add", (half(8, 6), cpu(8, 6, dtype=torch.float16))
    yield "mul", (index(8, 6), half(6))
    yield "div", (cpu(8, 6, dtype=torch.int16), cpu(6, dtype=torch.int16))
    yield "lt", (index(5), index(5, 1))
    yield "where", (cpu(4, 1, dtype=torch.bool), half(4, 9), half(9))
    yield "masked_fill_", (half(4, 9), cpu(9, dtype=torch.bool), 0.0)
    yield "add_", (half(8, 6), cpu(6))
    yield "gelu_backward", (half(8, 6), half(8, 6))
    yield "native_dropout", (half(8, 6), 0.1, True)
    yield "_softmax", (half(4, 5, 6), -1, False)
    yield "_softmax_backward_data", (half(4, 6), half(4, 6), -1, torch.bfloat16)
    yield "sum", (half(4, 5, 6), [0, -1])
    yield "sum", (cpu(4, 5, dtype=torch.bool), [1])
    yield "mean", (half(4, 5, 6),)
    yield "max", (half(4, 5, 6), 1)
    yield "argmax", (half(4, 5, 6), -1)
    yield "var_mean", (cpu(4, 5, 6), [2])
    yield "linalg_vector_norm", (cpu(4, 5, 6), 2, [1])
    yield "cumsum", (cpu(4, 5, dtype=torch.int32), 1)
    yield "topk", (half(4, 20), 3)
    yield "sort", (half(4, 20),)
    yield "max_pool2d_with_indices", (image, [3, 3], [2, 2], [1, 1])
    yield "max_pool2d_with_indices", (image, [2, 2], [], [1, 1], [1, 1], True)
    yield "avg_pool2d", (image, [3, 2], [2, 3], [0, 0], True)
    yield "_adaptive_avg_pool2d", (image, [4, 5])
    yield "upsample_nearest2d", (image, [26, 20])
    yield "upsample_bilinear2d_backward", (cpu(2, 3, 8, 8), [8, 8], [2, 3, 4, 4], False)
    yield "reflection_pad2d", (image, [1, 2, 3, 4])
    yield "index_select", (half(3, 50, 4), 1, index(50))


def tensor_bytes(values: Any) -> int:
    return sum(leaf.nbytes for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor))


def record(name: str, args: tuple[Any, ...], with_flops: bool, with_bytes: bool) -> dict[str, Any]:
    op = getattr(torch.ops.aten, name)
    with profile(activities=[ProfilerActivity.CPU], record_shapes=True) as profiler:
        result = op(*args)
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(trace))
        events = json.loads(trace.read_text())["traceEvents"]
    event = min((e for e in events if e["name"] == f"aten::{name}"), key=itemgetter("ts"))
    case = {"op": event["name"], "args": {key: event["args"][key] for key in INPUT_KEYS}}
    if with_flops:
        with FlopCounterMode(display=False) as counter:
            op(*args)
        case["flops"] = counter.get_total_flops()
    if with_bytes:
        case["bytes"] = tensor_bytes(args) + tensor_bytes(result)
    return case


def main() -> None:
    cases = [record(*call, True, True) for call in (*matmuls(), *convolutions())]
    cases += [record(*call, True, False) for call in attention()]
    cases += [record(*call, False, True) for call in memory_bound()]
    rows = ",\n".join(json.dumps(case) for case in cases)
    print(f'{{"pytorch": "{torch.__version__}", "cases": [\n{rows}\n]}}')


if __name__ == "__main__":
    main()
