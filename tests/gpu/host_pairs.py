"""Workloads whose fix changes what the host does, or when. Each is built with it or without."""
# mypy: allow-subclassing-any

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

import models
from loops import capture, for_inference, trainer, warm_up_for_capture
from target import Step, Target


def host_images(target: Target) -> Tensor:
    return torch.randn(target.size(256), 3, target.size(224), target.size(224))


def pinned_memory(target: Target, fixed: bool) -> Step:
    model, images = for_inference(target, models.convnet(target.size(256))), host_images(target)
    if fixed:
        target.require_gpu("pinned memory")
        images = images.pin_memory()
    return lambda: model(images.to(target.device, non_blocking=fixed).bfloat16())


def overlap(target: Target, fixed: bool) -> Step:
    """With the fix, the next batch is uploaded on a second stream while this one is worked on."""
    model, images = for_inference(target, models.convnet(target.size(256))), host_images(target)
    target.require_gpu("streams")
    images = images.pin_memory()
    buffers = [images.to(target.device) for _ in range(2)]
    main, side = torch.cuda.current_stream(), torch.cuda.Stream()

    def in_turn() -> None:
        model(buffers[0].copy_(images, non_blocking=True).bfloat16())

    def overlapped() -> None:
        side.wait_stream(main)
        with torch.cuda.stream(side):
            buffers[1].copy_(images, non_blocking=True)
        model(buffers[0].bfloat16())
        main.wait_stream(side)
        buffers.reverse()

    return overlapped if fixed else in_turn


def graphs(target: Target, fixed: bool) -> Step:
    width = target.size(1024)
    model = for_inference(target, models.transformer(width))
    x = target.random(1, target.size(128), width)

    def step() -> None:
        model(x)

    if not fixed:
        return step
    warm_up_for_capture(target, step)
    return capture(step)


def no_sync(target: Target, fixed: bool) -> Step:
    """Logs each layer's largest activation. With the fix, the values stay on the device."""
    width = target.size(1024)
    model = for_inference(target, models.transformer(width))
    batch = target.random(target.size(8), target.size(1024), width)

    def step() -> object:
        x, peaks = batch, []
        for layer in model:
            x = layer(x)
            peaks.append(x.amax() if fixed else x.amax().item())
        return peaks

    return step


class NoisyImages(Dataset[Tensor]):
    """Drawing the pixels takes about as long as decoding a small photograph."""

    def __init__(self, side: int) -> None:
        self.side = side

    def __len__(self) -> int:
        return 1 << 20

    def __getitem__(self, index: int) -> Tensor:
        return torch.randn(3, self.side, self.side)


def loader_workers(target: Target, fixed: bool) -> Step:
    train = trainer(target, models.convnet(target.size(512)).to(target.device))
    batches = iter(DataLoader(
        NoisyImages(target.size(320)), batch_size=target.size(16), pin_memory=target.is_gpu,
        num_workers=target.size(8) if fixed else 0,
        multiprocessing_context="fork" if fixed else None))
    return lambda: train(next(batches).to(target.device, non_blocking=True))
