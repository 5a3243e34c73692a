"""Ops of every family that has a cost model, forward and backward, to hold replays against."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from recorder import Recorder
from target import Step, Target


def both_ways(function: Callable[..., Tensor], *inputs: Tensor) -> Step:
    leaves = [tensor.detach().requires_grad_() for tensor in inputs]
    grad = torch.randn_like(function(*leaves))
    return lambda: torch.autograd.grad(function(*leaves), leaves, grad)


def attend(backend: SDPBackend, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    with sdpa_kernel(backend):
        return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def matrix_ops(target: Target) -> Iterator[Step]:
    rows, width = target.size(8192), target.size(4096)
    x, weight = target.random(rows, width), target.random(width, width)
    yield both_ways(functional.linear, x, weight, target.random(width))
    yield partial(torch.mm, x.float(), weight.float())
    yield partial(torch.bmm, x.view(8, -1, width), x.view(8, width, -1))
    heads = [target.random(target.size(8), 16, target.size(2048), 64) for _ in range(3)]
    yield both_ways(partial(attend, SDPBackend.FLASH_ATTENTION), *heads)
    if target.is_gpu:
        yield both_ways(partial(attend, SDPBackend.EFFICIENT_ATTENTION), *heads)
        yield both_ways(partial(attend, SDPBackend.CUDNN_ATTENTION), *heads)
        x8, weight8 = x.to(torch.float8_e4m3fn), weight.to(torch.float8_e4m3fn)
        one = torch.ones((), device=target.device)
        yield partial(torch._scaled_mm, x8, weight8.T, one, one, out_dtype=torch.bfloat16)


def image_ops(target: Target) -> Iterator[Step]:
    channels = target.size(128)
    images = target.random(target.size(128), channels, 56, 56)
    filters, scale = target.random(channels, channels, 3, 3), target.random(channels)
    convolve = partial(functional.conv2d, padding=1)
    yield both_ways(convolve, images, filters)
    yield both_ways(convolve, *(tensor.contiguous(memory_format=torch.channels_last)
                                for tensor in (images, filters)))
    yield both_ways(partial(convolve, groups=channels), images, target.random(channels, 1, 3, 3))
    yield partial(functional.conv_transpose2d, images, filters)
    yield both_ways(lambda x, w, b: functional.batch_norm(x, None, None, w, b, training=True),
                    images.float(), scale.float(), scale.float())
    yield both_ways(lambda x, w: functional.group_norm(x, 4, w, w), images, scale)
    yield both_ways(partial(functional.max_pool2d, kernel_size=2), images)


def row_ops(target: Target) -> Iterator[Step]:
    rows, width = target.size(16384), target.size(4096)
    x, y, scale = target.random(rows, width), target.random(rows, width), target.random(width)
    labels = torch.randint(width, (rows,), device=target.device)
    yield both_ways(lambda x, w: functional.layer_norm(x, (width,), w, w), x, scale)
    yield both_ways(lambda x, w: functional.rms_norm(x, (width,), w), x, scale)
    yield both_ways(partial(torch.softmax, dim=-1), x)
    yield both_ways(partial(functional.cross_entropy, target=labels), x)
    yield both_ways(partial(functional.embedding, labels), x)
    yield both_ways(functional.gelu, x)
    yield both_ways(functional.dropout, x)
    yield lambda: (x.sum(0), x.amax(-1), x.cumsum(-1), x.topk(8), x.sort())
    yield lambda: (x + y, x * 2, x.float(), x.T.contiguous(), torch.cat([x, y]))
    yield partial(x.index_select, 0, labels)


def record_op_families(recorder: Recorder) -> None:
    families = (matrix_ops, image_ops, row_ops)
    calls = [call for family in families for call in family(recorder.target)]

    def step() -> None:
        for call in calls:
            call()

    recorder.record(step, steps=3, stacks=False)
