"""The step of an inference loop, of a training loop, and of a GPU graph."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from target import Step, Target


def for_inference(target: Target, model: nn.Module) -> nn.Module:
    return model.to(target.device, torch.bfloat16).eval().requires_grad_(False)


def trainer(target: Target, model: nn.Module, optimiser: torch.optim.Optimizer | None = None,
            autocast: bool = True) -> Callable[[Tensor], None]:
    chosen = optimiser or torch.optim.SGD(model.parameters(), lr=1e-4)

    def train(batch: Tensor) -> None:
        with target.autocast(autocast):
            loss = model(batch).square().mean()
        loss.backward()
        chosen.step()
        chosen.zero_grad()

    return train


def warm_up_for_capture(target: Target, step: Step) -> None:
    """Libraries cannot set themselves up during a capture, which runs on a side stream."""
    target.require_gpu("graphs")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    target.finish()


def capture(step: Step) -> Step:
    """Returns a step that replays `step`, and that keeps the tensors of `step` alive."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay(_kept: Step = step) -> None:
        graph.replay()

    return replay
