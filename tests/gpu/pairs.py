"""Records a workload before and after a fix, with step times that owe nothing to Roofwalk."""

import statistics
import subprocess
from collections.abc import Callable
from typing import Any

import torch

import host_pairs
import kernel_pairs
from recorder import Recorder
from target import Step, Target

Json = dict[str, Any]
TIMED_STEPS = 50
PAIRS: dict[str, Callable[[Target, bool], Step]] = {
    "attention": kernel_pairs.attention,
    "norm": kernel_pairs.norm,
    "softmax": kernel_pairs.softmax,
    "tf32": kernel_pairs.tf32,
    "bf16": kernel_pairs.bf16,
    "channels-last": kernel_pairs.channels_last,
    "optimiser": kernel_pairs.fused_optimiser,
    "compile": kernel_pairs.compiled,
    "pinned-memory": host_pairs.pinned_memory,
    "overlap": host_pairs.overlap,
    "graphs": host_pairs.graphs,
    "no-sync": host_pairs.no_sync,
    "loader": host_pairs.loader_workers,
}


def spread(times_us: list[float]) -> Json:
    lower, median, upper = statistics.quantiles(times_us, method="inclusive")
    figures = {"median": median, "min": min(times_us), "lower_quartile": lower,
               "upper_quartile": upper, "max": max(times_us)}
    return {"steps": len(times_us), **{name: round(us, 1) for name, us in figures.items()}}


def record_side(recorder: Recorder, pair: str, side: str) -> Json:
    step = PAIRS[pair](recorder.target, side == "after")
    recorder.warm_up(step)
    # First, as a process stays slower once it has been profiled.
    unprofiled = [recorder.time_us(step) for _ in range(TIMED_STEPS)]
    profiled = recorder.record(step, side)
    return {"unprofiled_step_us": spread(unprofiled), "profiled_step_us": spread(profiled)}


def describe_machine(target: Target) -> Json:
    gpu = driver = None
    if target.is_gpu:
        query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        gpu, driver = subprocess.check_output(query, text=True).strip().split(", ")
    return {"gpu": gpu, "driver": driver, "pytorch": str(torch.__version__)}
