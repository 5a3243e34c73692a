"""Records with real PyTorch on the CPU, and opens the result with the real Roofwalk."""

from __future__ import annotations

import contextlib
import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any
from unittest import mock

import torch

Json = dict[str, Any]
PACKAGES = Path(__file__).resolve().parents[2] / "resources" / "python"
sys.path.insert(0, str(PACKAGES))


def work() -> None:
    torch.ones(8, 16) @ torch.ones(16, 4)


def loop(recording: Any, steps: int, step: Callable[[], object] = work) -> None:
    for _ in range(steps):
        step()
        recording.step()


def read(trace: Path) -> Json:
    content: Json = json.loads(gzip.decompress(trace.read_bytes()))
    return content


def named(trace: Path, start: str) -> list[Json]:
    events = [event for event in read(trace)["traceEvents"] if event["name"].startswith(start)]
    return sorted(events, key=itemgetter("ts"))


def marks(trace: Path) -> list[int]:
    return [int(event["name"].split("#")[1]) for event in named(trace, "ProfilerStep#")]


def add_synthetic_kernels(trace: Path, kernel_of_op: dict[str, str]) -> None:
    """Gives each of these ops a launch and a kernel, as a GPU would have."""
    content = read(trace)
    events = content["traceEvents"]
    ops = [event for event in events if event["name"] in kernel_of_op]
    for number, op in enumerate(ops, 1_000_000):
        during = {"ph": "X", "ts": op["ts"] + op["dur"] / 4, "dur": op["dur"] / 2}
        events += [
            {**during, "cat": "cuda_driver", "name": "cuLaunchKernel", "pid": op["pid"],
             "tid": op["tid"], "args": {"correlation": number}},
            {**during, "cat": "kernel", "name": kernel_of_op[op["name"]], "pid": 0, "tid": 7,
             "args": {"correlation": number, "device": 0, "stream": 7}}]
    content.update(synthetic=True, deviceProperties=[{"id": 0, "name": "NVIDIA H100 80GB HBM3"}])
    trace.write_bytes(gzip.compress(json.dumps(content).encode()))


class RecorderTest(unittest.TestCase):
    def setUp(self) -> None:
        self.cleanups = contextlib.ExitStack()
        self.addCleanup(self.cleanups.close)
        self.scratch = Path(self.cleanups.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.out = self.scratch / "out"
        self.trace = self.out / "rank0.json.gz"
        self.said = self.cleanups.enter_context(contextlib.redirect_stderr(io.StringIO()))
        self.cleanups.enter_context(mock.patch.dict(os.environ, RANK="", WORLD_SIZE=""))

    def files(self) -> list[str]:
        return sorted(entry.name for entry in self.out.iterdir())

    def roofwalk(self, *arguments: object) -> Json:
        done = subprocess.run([os.environ["ROOFWALK"], *map(str, arguments), "--json"],
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        result: Json = json.loads(done.stdout)
        return result

    def step_states(self) -> dict[int, str]:
        add_synthetic_kernels(self.trace, {"aten::mm": "gemm"})
        summary = self.roofwalk("summary", self.out)
        return {step["number"]: step["state"] for step in summary["steps"]}
