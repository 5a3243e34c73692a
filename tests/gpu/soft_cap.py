"""A hand-written Triton kernel and its gradient: cap * tanh(x / cap), as used on logits."""
# mypy: allow-subclassing-any, allow-untyped-decorators

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

CAP = 30.0
BLOCK = 1024


@triton.jit
def soft_cap_kernel(source: tl.tensor, result: tl.tensor, count: tl.tensor, CAP: tl.constexpr,
                    BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + at, mask=at < count).to(tl.float32)
    tl.store(result + at, CAP * (2 * tl.sigmoid(2 * x / CAP) - 1), mask=at < count)


@triton.jit
def soft_cap_backward_kernel(capped: tl.tensor, grad: tl.tensor, result: tl.tensor,
                             count: tl.tensor, CAP: tl.constexpr, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tanh = tl.load(capped + at, mask=at < count).to(tl.float32) / CAP
    slope = 1 - tanh * tanh
    tl.store(result + at, tl.load(grad + at, mask=at < count) * slope, mask=at < count)


def soft_cap(x: Tensor) -> Tensor:
    result = torch.empty_like(x)
    soft_cap_kernel[(triton.cdiv(x.numel(), BLOCK),)](x, result, x.numel(), CAP, BLOCK)
    return result


class SoftCap(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        capped = soft_cap(x)
        context.save_for_backward(capped)
        return capped

    @staticmethod
    def backward(context: Any, grad: Tensor) -> Tensor:
        capped, = context.saved_tensors
        result = torch.empty_like(capped)
        soft_cap_backward_kernel[(triton.cdiv(capped.numel(), BLOCK),)](
            capped, grad.contiguous(), result, capped.numel(), CAP, BLOCK)
        return result
