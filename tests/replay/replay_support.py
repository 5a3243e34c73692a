"""Makes traces for the replay tests, and runs what `roofwalk replay` writes.

The ops are really recorded by PyTorch's profiler, on the CPU. Their kernels are synthetic.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from operator import itemgetter
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from unittest import mock

from torch.profiler import ProfilerActivity, profile

Json = dict[str, Any]
H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3", "numSms": 132}
KERNEL_US = 100


def recorded_ops(run: Callable[[], object], names: Collection[str]) -> list[Json]:
    """The outermost calls that `run` makes of the aten ops in `names`."""
    with profile(activities=[ProfilerActivity.CPU], record_shapes=True) as profiler:
        run()
    with tempfile.TemporaryDirectory() as folder:
        profiler.export_chrome_trace(f"{folder}/trace.json")
        events = json.loads(Path(folder, "trace.json").read_text())["traceEvents"]
    ops: list[Json] = []
    for event in sorted((e for e in events if e.get("cat") == "cpu_op"), key=itemgetter("ts")):
        is_inside = ops and event["ts"] < ops[-1]["ts"] + ops[-1]["dur"]
        if event["name"].removeprefix("aten::") in names and not is_inside:
            ops.append(event)
    return ops


def synthetic_trace(ops: list[Json]) -> Json:
    """Each op launches one kernel, and may name it and the call by "kernel" and "launch"."""
    events = []
    for number, op in enumerate(ops, 1):
        start, link = number * KERNEL_US, {"correlation": number}
        host = {"ph": "X", "pid": 1, "tid": 1}
        events += [
            {**host, "cat": "cpu_op", "name": op["name"], "ts": start, "dur": 9,
             "args": op["args"]},
            {**host, "cat": "cuda_runtime", "name": op.get("launch", "cudaLaunchKernel"),
             "ts": start + 1, "dur": 2, "args": link},
            {"ph": "X", "pid": 0, "tid": 7, "cat": "kernel", "ts": start + 5, "dur": KERNEL_US,
             "name": op.get("kernel", "void apply<Functor<float> >()"),
             "args": {**link, "device": 0, "stream": 7}},
        ]
    return {"synthetic": True, "deviceProperties": [H100], "traceEvents": events}


@cache
def compiled(source: str) -> CodeType:
    code: CodeType = compile(source, "replay.py", "exec")
    return code


def run_main(path: Path) -> int:
    """Spares the script what would take most of its time: being compiled, and flushing caches."""
    script: Any = ModuleType("replay")
    script.__file__ = str(path)
    sys.modules["replay"] = script  # where dataclasses look for it
    exec(compiled(path.read_text()), vars(script))
    make_bench = script.make_bench
    script.make_bench = lambda *args: replace(make_bench(*args), cache_bytes=0)
    return int(script.main())


class ReplayTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.scratch / "trace.json"
        self.folder = self.scratch / "replay"

    def roofwalk(self, command: str, *options: object) -> Json:
        done = subprocess.run(
            [os.environ["ROOFWALK"], command, str(self.trace), "--json", *map(str, options)],
            capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        result: Json = json.loads(done.stdout)
        return result

    def export_op(self, op: Json, *options: object) -> None:
        self.trace.write_text(json.dumps(synthetic_trace([op])))
        group = self.roofwalk("ops")["ops"][0]
        self.roofwalk("replay", "--op", group["id"], "-o", self.folder, *options)

    def run_script(self, *options: str) -> tuple[int, str]:
        """In this process, as importing PyTorch takes longer than any of these replays."""
        argv = ["replay.py", "--device", "cpu", "--repeats", "1", *options]
        output = io.StringIO()
        with (mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(output),
              contextlib.redirect_stderr(output)):
            code = run_main(self.folder / "replay.py")
        return code, output.getvalue()

    def replayed(self, *options: str) -> Json:
        code, output = self.run_script("--json", *options)
        self.assertEqual(code, 0, output)
        result: Json = json.loads(output[output.index("{\n"):])
        return result
