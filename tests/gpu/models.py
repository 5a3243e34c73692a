"""Small models, each part in the form that people write by hand and in the fused one."""
# mypy: allow-subclassing-any

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_SIZE = 64
EPSILON = 1e-6


def unfused_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q @ k.transpose(-2, -1) * q.shape[-1] ** -0.5
    future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).triu(1)
    return scores.masked_fill(future, float("-inf")).softmax(-1) @ v


def fused_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def unfused_softmax(x: Tensor) -> Tensor:
    powers = (x - x.amax(-1, keepdim=True)).exp()
    return powers / powers.sum(-1, keepdim=True)


def unfused_rms_norm(x: Tensor, weight: Tensor) -> Tensor:
    wide = x.float()
    return weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + EPSILON)).to(x.dtype)


def fused_rms_norm(x: Tensor, weight: Tensor) -> Tensor:
    return functional.rms_norm(x, weight.shape, weight, EPSILON)


def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    return functional.silu(gate) * up


Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
Normalise = Callable[[Tensor, Tensor], Tensor]


class Attention(nn.Module):
    def __init__(self, width: int, attend: Attend, normalise: Normalise) -> None:
        super().__init__()
        self.attend, self.normalise = attend, normalise
        self.heads = max(1, width // HEAD_SIZE)
        self.scale = nn.Parameter(torch.ones(width))
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(self.normalise(x, self.scale)).unflatten(-1, (3, self.heads, -1))
        q, k, v = qkv.permute(2, 0, 3, 1, 4).unbind()
        return x + self.out(self.attend(q, k, v).transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width: int, normalise: Normalise = fused_rms_norm) -> None:
        super().__init__()
        self.normalise = normalise
        self.scale = nn.Parameter(torch.ones(width))
        self.gate = nn.Linear(width, 3 * width, bias=False)
        self.up = nn.Linear(width, 3 * width, bias=False)
        self.down = nn.Linear(3 * width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        normal = self.normalise(x, self.scale)
        return x + self.down(swiglu(self.gate(normal), self.up(normal)))


def transformer(width: int, layers: int = 2, attend: Attend = fused_attention,
                normalise: Normalise = fused_rms_norm) -> nn.Sequential:
    return nn.Sequential(*(part for _ in range(layers) for part in (
        Attention(width, attend, normalise), FeedForward(width, normalise))))


def perceptron(width: int, layers: int = 2) -> nn.Sequential:
    return nn.Sequential(*(part for _ in range(layers) for part in (
        nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))))


def convnet(channels: int, layers: int = 2) -> nn.Sequential:
    """Takes RGB images, and works at a quarter of their resolution."""
    body = (part for _ in range(layers) for part in (
        nn.Conv2d(channels, channels, 3, padding=1, bias=False), nn.BatchNorm2d(channels),
        nn.ReLU()))
    return nn.Sequential(nn.Conv2d(3, channels, 4, stride=4), *body, nn.AdaptiveAvgPool2d(1))
