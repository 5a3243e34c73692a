# Replaying a Triton kernel: sweeping its settings, and judging it against PyTorch.

from __future__ import annotations

import importlib.util
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from baselines import time_baseline
from belonging import require_own_files
from bench import Bench, FOLDER, Json, ReplayError, rates
from custom_ops import is_registered, op_launcher
from grids import Config, tiles_of
from inputs import make_tensor, scalar_value
from interpreting import use_interpreter
from isolating import Progress, outlive_faults
from launcher import Launcher, kernel_launcher, load_kernel
from sweeping import Trials, configs_to_try, time_of

WORTH_KEEPING = 1.1  # how much faster than PyTorch a kernel must be to repay its upkeep


@dataclass
class Tuning:
    case: Json
    set_up: Callable[[], Bench]  # for a worker to call
    overrides: Config
    on_gpu: bool
    sweeps: bool


def kernel_inputs(call: Json, bench: Bench) -> list[Any]:
    def make(spec: Json) -> Any:
        if spec["kind"] == "tensor_list":
            return [make({**tensor, "kind": "tensor"}) for tensor in spec["tensors"]]
        if spec["kind"] != "tensor":
            return scalar_value(spec)
        # Which integers are indices is unknown, and 0 is the only index that is always in range.
        if spec["dtype"].startswith("int"):
            bench.note("Integers are all 0, so any gather reads one row and may look too fast.")
        return make_tensor(spec, bench.device, integers=range(1))

    return [make(spec) for spec in call["arguments"]]


def launcher_and_inputs(tuning: Tuning, bench: Bench, scratch: Path) -> tuple[Launcher, list[Any]]:
    call, facts = tuning.case["calls"][0], tuning.case["triton"]
    if facts.get("launched_by_op"):
        launcher = op_launcher(tuning.case, partial(kernel_inputs, call, bench), tuning.overrides,
                               bench)
        return launcher, list(launcher.arguments.values())
    values = kernel_inputs(call, bench)
    function, kernel = load_kernel(kernel_source(), facts["kernel"], scratch)
    launcher = kernel_launcher(function, kernel, values, {**facts["config"], **tuning.overrides})
    if any(launcher.base[key] != facts["config"].get(key) for key in tiles_of(launcher.base)):
        bench.note("The row marked as traced has tile sizes that the trace did not record.")
    return launcher, values


def kernel_source() -> str:
    path = FOLDER / "kernel.py"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def sweep(trials: Trials, tuning: Tuning, progress: Progress, report: Callable[[], None]) -> None:
    """Goes on from the rows that `progress` has. The first row is the traced one."""
    rows = progress.rows
    if not rows:
        row = trials.measure(trials.launcher.base)
        if row["problem"]:
            raise ReplayError(f"the kernel does not run on {progress.device}: {row['problem']}")
        rows.append(row)
    passes = 2 if tuning.on_gpu else 1
    for config in configs_to_try(trials.launcher, rows, passes) if tuning.sweeps else ():
        if any(row["config"] == config for row in rows):
            continue
        progress.trying = config
        report()
        row = trials.measure(config)
        progress.is_spoiled = bool(row["problem"]) and not trials.is_sound()
        progress.trying = None
        rows.append(row)
        if progress.is_spoiled:
            return


def tune(tuning: Tuning, scratch: Path, progress: Progress, report: Callable[[], None]) -> None:
    """A worker's job."""
    torch.set_num_threads(1)  # a pool of threads does not survive a fork
    # Before any of the user's code is imported, so that a trace cannot name just any op.
    if is_registered(tuning.case["calls"][0]["op"]):
        raise ReplayError("the op is one of PyTorch's own, and not one that your code defines.")
    if not tuning.on_gpu:
        use_interpreter()
    bench = tuning.set_up()
    bench.notes = progress.notes = list(dict.fromkeys(progress.notes + bench.notes))
    progress.device = bench.name
    if bench.shrink_to:
        bench.note("A Triton kernel cannot be shrunk: its sizes are compiled into it.")
    launcher, values = launcher_and_inputs(tuning, bench, scratch)
    trials = Trials(launcher, bench)
    sweep(trials, tuning, progress, report)
    report()
    if progress.is_spoiled:
        return
    # Triton multiplies fp32 as TF32 unless it is told not to, and PyTorch must do the same.
    is_exact = re.search(r"(?i)tf32[^=\n]*= ?False|['\"]ieee['\"]", kernel_source())
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = not is_exact
    progress.baseline = time_baseline(tuning.case["triton"], values, trials.traced_run(), bench)
    progress.is_done = True


def verdict_on(best_us: float, baseline: Json | None, on_gpu: bool) -> str:
    if baseline is None:
        return "There is nothing to compare the kernel with: fill in baseline.py."
    if baseline["agrees"] is False:
        return "No verdict: baseline.py does not give the kernel's results."
    if not on_gpu:
        return "No verdict: Triton's interpreter checks results, but its times mean nothing."
    ratio = baseline["time_us"] / best_us
    if ratio >= WORTH_KEEPING:
        return f"Keep the kernel: at its best it is {ratio:.2f}x as fast as the PyTorch ops."
    return f"Not worth keeping: at its best it is only {ratio:.2f}x as fast as the PyTorch ops."


def replay_triton(tuning: Tuning) -> Json:
    case, call = tuning.case, tuning.case["calls"][0]
    if not (FOLDER / "kernel.py").exists() and not case["triton"].get("launched_by_op"):
        raise ReplayError("kernel.py is missing; README.md says which file to fetch.")
    require_own_files(case)
    if importlib.util.find_spec("triton") is None:
        raise ReplayError("this case needs Triton, which is not installed.")
    with tempfile.TemporaryDirectory() as scratch:
        progress = outlive_faults(partial(tune, tuning, Path(scratch)))
    for row in progress.rows:
        row["traced"] = row is progress.rows[0]
        row.update(rates(row["time_us"], call, case["gpu"] if tuning.on_gpu else None))
    rows = sorted(progress.rows, key=time_of)
    verdict = (verdict_on(rows[0]["time_us"], progress.baseline, tuning.on_gpu) if progress.is_done
               else "No verdict: the baseline was not timed.")
    return {"device": progress.device, "traced": rates(call["time_us"], call, case["gpu"]),
            "sweep": rows, "baseline": progress.baseline, "verdict": verdict,
            "finished": progress.is_done, "notes": progress.notes}
