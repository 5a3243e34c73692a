"""Runs that each show one thing that a profile's reader must recognise."""

import contextlib
import json

import torch
from torch import Tensor

import models
from loops import capture, for_inference, trainer, warm_up_for_capture
from recorder import Recorder
from target import Step, Target


def inference(target: Target, batch: int = 16) -> Step:
    width = target.size(1024)
    model = for_inference(target, models.transformer(width, layers=1))
    x = target.random(target.size(batch), target.size(1024), width)
    return lambda: model(x)


def training(target: Target) -> Step:
    width = target.size(2048)
    train = trainer(target, models.perceptron(width, layers=1).to(target.device))
    x = target.random(target.size(32768), width)
    return lambda: train(x)


def cold_start(recorder: Recorder) -> None:
    recorder.record(inference(recorder.target), cold=True, stacks=False)


def cold_compile(recorder: Recorder) -> None:
    """Without stacks, as the compiler makes millions of Python calls."""
    target = recorder.target
    width = target.size(1024)
    model = torch.compile(for_inference(target, models.FeedForward(width)))
    x = target.random(target.size(32768), width)
    recorder.record(lambda: model(x), cold=True, stacks=False)


def allocator_churn(recorder: Recorder) -> None:
    infer = inference(recorder.target)

    def step() -> None:
        infer()
        torch.cuda.empty_cache()

    recorder.record(step, memory=True)


def unmarked(recorder: Recorder) -> None:
    step = training(recorder.target)
    recorder.warm_up(step)
    with recorder.profiler() as profiler:
        for _ in range(5):
            recorder.time_us(step)
    recorder.save(profiler)


def host_ahead(recorder: Recorder) -> None:
    """Nothing waits for the GPU, so it is still at earlier steps when recording starts."""
    step = inference(recorder.target, batch=256)
    recorder.warm_up(step)
    with recorder.profiler(steps=6, warm_up=4) as profiler:
        step()
        for _ in range(9):
            profiler.step()
            step()
    recorder.save(profiler)


def graph_and_twin(recorder: Recorder) -> None:
    """One step three ways: eager, as it is captured, and replayed."""
    step = inference(recorder.target, batch=4)
    recorder.record(step, "eager")
    warm_up_for_capture(recorder.target, step)
    with recorder.profiler() as profiler:
        replay = capture(step)
    recorder.save(profiler, "capture")
    recorder.record(replay, "graphed")


def growing_memory(recorder: Recorder) -> None:
    """Every step's output is kept: 16 x 1024 x 1024 bf16 values, or 32 MiB."""
    infer = inference(recorder.target)
    outputs: list[object] = []
    recorder.record(lambda: outputs.append(infer()), memory=True)


def failed_allocation(recorder: Recorder) -> None:
    """The last of three steps asks for twice the card's memory, while it holds its output."""
    recorder.target.require_gpu("a failed allocation")
    infer = inference(recorder.target)
    too_much = 2 * torch.cuda.get_device_properties().total_memory
    requests = iter([0, 0, too_much])

    def step() -> tuple[object, Tensor] | None:
        with contextlib.suppress(torch.OutOfMemoryError):
            return infer(), torch.empty(next(requests), dtype=torch.uint8, device="cuda")
        return None

    recorder.warm_up(infer)
    torch.cuda.reset_peak_memory_stats()
    recorder.record(step, steps=3, cold=True, memory=True)
    measured = {"requested_bytes": too_much,
                "peak_allocated_bytes": torch.cuda.max_memory_allocated()}
    recorder.write("measured.json", json.dumps(measured, indent=2).encode() + b"\n")
