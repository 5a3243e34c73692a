"""The table of `./dev record --predict`, on synthetic pairs."""

import contextlib
import gzip
import io
import json
import os
import re
import runpy
import sys
from pathlib import Path
from unittest import mock

from replay_support import H100, Json, ReplayTest

GPU_TESTS = Path(__file__).resolve().parents[1] / "gpu"
CHECK = runpy.run_path(str(GPU_TESTS / "check_predictions.py"))


def launch_bound_trace(has_gpu: bool = True) -> Json:
    """A step launches 100 kernels of 4 us, 20 us apart.

    As one graph, that is a launch of 80 us, and 450 us of kernels and gaps to wait for.
    """
    host = {"ph": "X", "pid": 1, "tid": 1}
    events: list[Json] = []
    for step in range(6):
        events.append({**host, "cat": "user_annotation", "name": f"ProfilerStep#{step}",
                       "ts": step * 2000, "dur": 2000})
        for number in range(step * 100, step * 100 + 100):
            start, link = number * 20, {"correlation": number + 1}
            events.append({**host, "cat": "cpu_op", "name": "aten::mm", "ts": start + 1, "dur": 9})
            events += has_gpu * [
                {**host, "cat": "cuda_runtime", "name": "cudaLaunchKernel", "ts": start + 2,
                 "dur": 2, "args": link},
                {"ph": "X", "pid": 0, "tid": 7, "cat": "kernel", "name": "gemm", "ts": start + 7,
                 "dur": 4, "args": {**link, "device": 0, "stream": 7}}]
        events += has_gpu * [{**host, "cat": "cuda_runtime", "name": "cudaDeviceSynchronize",
                              "ts": step * 2000 + 1990, "dur": 2}]
    return {"synthetic": True, "deviceProperties": [H100], "traceEvents": events}


class PredictionTableTest(ReplayTest):
    def add_pair(self, name: str, trace: Json, after_us: float | None = None) -> None:
        folder = self.scratch / name
        folder.mkdir()
        (folder / "before.json.gz").write_bytes(gzip.compress(json.dumps(trace).encode()))
        if after_us:
            (folder / "measured.json").write_text(json.dumps(
                {side: {"profiled_step_us": {"median": time}}
                 for side, time in (("before", 2000), ("after", after_us))}))

    def table(self, exit_code: int = 0) -> dict[str, list[str]]:
        """By fix: before, predicted, range, measured, error and remark."""
        with contextlib.redirect_stdout(io.StringIO()) as output:
            code = CHECK["print_table"](Path(os.environ["ROOFWALK"]), self.scratch)
        self.assertEqual(code, exit_code)
        rows = [re.split(" {2,}", line) for line in output.getvalue().splitlines()[3:]]
        return {row[1]: row[2:] for row in rows}

    def test_a_prediction_is_held_against_the_measurement(self) -> None:
        self.add_pair("graphs", launch_bound_trace(), 500)
        self.add_pair("loader", launch_bound_trace(), 1000)
        table = self.table()
        self.assertEqual(table["launch-bound"], table["graph"])
        before, predicted, _, measured, _, remark = table["graph"]
        self.assertEqual((before, measured, remark), ("2,000", "500", "in range"))
        self.assertAlmostEqual(float(predicted), 530, delta=30)
        self.assertEqual(table["loader"],
                         ["2,000", "2,000", "2,000 to 2,000", "1,000", "+100%", "OUT OF RANGE"])

    def test_a_row_says_what_it_lacks(self) -> None:
        self.add_pair("attention", launch_bound_trace(), 500)
        self.add_pair("norm", launch_bound_trace(has_gpu=False), 500)
        self.add_pair("softmax", {"no": "trace"})
        self.add_pair("loader", launch_bound_trace())
        table = self.table(exit_code=1)
        self.assertEqual(table["unfused-attention"][-1], "The rule found nothing.")
        self.assertIn("no GPU work", table["unfused-norm"][-1])
        self.assertIn("FAILED", table["unfused-softmax"][-1])
        self.assertEqual(table["loader"], ["-", "2,000", "2,000 to 2,000", "-", "-"])

    def test_every_fix_names_a_pair_and_a_rule_or_change_that_exist(self) -> None:
        with mock.patch.object(sys, "path", [str(GPU_TESTS), *sys.path]):
            pairs = runpy.run_path(str(GPU_TESTS / "pairs.py"))["PAIRS"]
        self.trace.write_text(json.dumps(launch_bound_trace(has_gpu=False)))
        rules = self.roofwalk("findings")["not_run"]  # all that need a GPU
        for fix in CHECK["FIXES"]:
            self.assertIn(fix.pair, pairs)
            if fix.rule:
                self.assertIn(fix.rule, rules)
            else:
                self.roofwalk("whatif", "--change", fix.change)
