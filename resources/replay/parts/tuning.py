# Sweeping a Triton kernel's settings, and judging it against PyTorch.

from __future__ import annotations

import importlib.util
import math
import os
import tempfile
from pathlib import Path
from typing import Any

import torch

from belonging import require_own_files
from bench import Bench, FOLDER, Json, ReplayError, first_line, rates, relative_error, tolerance
from fragment import fragment_baseline
from inputs import make_tensor, scalar_value
from launcher import Config, Launcher, import_file, load_kernel

WORTH_KEEPING = 1.1  # how much faster than PyTorch a kernel must be to repay its upkeep


def time_of(row: Json) -> float:
    return float(row["time_us"] or math.inf)


def sweep(launcher: Launcher, bench: Bench) -> list[Json]:
    """Tries each setting in turn with the best of the others. The first row is the traced one."""
    buffers = [value for value in launcher.arguments.values() if isinstance(value, torch.Tensor)]
    # Through the storage, as an expanded tensor cannot be written to.
    pristine = [buffer.untyped_storage().clone() for buffer in buffers]

    def run_afresh(config: Config) -> None:
        for buffer, contents in zip(buffers, pristine):
            buffer.untyped_storage().copy_(contents)
        launcher.bound(config)()

    def measure(config: Config) -> Json:
        try:
            run_afresh(config)
        except Exception as error:  # Triton's compile and resource errors share no base
            return {"config": config, "time_us": None, "problem": first_line(error)}
        if any(relative_error(got, want) > tolerance(want.dtype)
               for got, want in zip(buffers, wanted) if not torch.equal(got, want)):
            return {"config": config, "time_us": None, "problem": "wrong result"}
        return {"config": config, "time_us": bench.time_us(launcher.bound(config)), "problem": None}

    try:
        run_afresh(launcher.base)
    except Exception as error:
        raise ReplayError(f"the kernel does not run on {bench.name}: {error}") from error
    wanted = [buffer.clone() for buffer in buffers]
    base_us = bench.time_us(launcher.bound(launcher.base))
    rows: list[Json] = [{"config": launcher.base, "time_us": base_us, "problem": None}]
    for name, options in [*launcher.choices()] * (2 if bench.on_gpu else 1):
        best = min(rows, key=time_of)["config"]
        for config in ({**best, name: option} for option in options):
            if all(row["config"] != config for row in rows):
                rows.append(measure(config))
    return rows


def time_baseline(case: Json, values: list[Any], bench: Bench) -> Json | None:
    if (FOLDER / "baseline.py").exists():
        baseline = import_file(FOLDER / "baseline.py").baseline
        if baseline(*values) is not NotImplemented:
            return {"from": "baseline.py", "time_us": bench.time_us(lambda: baseline(*values))}
    if fragment := case["triton"]["graph_fragment"]:
        try:
            run = fragment_baseline(fragment, bench)
            return {"from": "graph fragment", "time_us": bench.time_us(run)}
        except KeyError as error:
            bench.note(f"The graph fragment does not give the shape of {str(error)[7:-1]}.")
        except (ReplayError, RuntimeError, AttributeError, SyntaxError, ValueError) as error:
            bench.note(f"The graph fragment cannot be run: {first_line(error)}.")
    return None


def verdict_on(best_us: float, baseline: Json | None, bench: Bench) -> str:
    if baseline is None:
        return "There is nothing to compare the kernel with: fill in baseline.py."
    if not bench.on_gpu:
        return "No verdict: Triton's interpreter checks results, but its times mean nothing."
    ratio = baseline["time_us"] / best_us
    if ratio >= WORTH_KEEPING:
        return f"Keep the kernel: at its best it is {ratio:.2f}x as fast as the PyTorch ops."
    return f"Not worth keeping: at its best it is only {ratio:.2f}x as fast as the PyTorch ops."


def replay_triton(case: Json, bench: Bench, overrides: Config) -> Json:
    call, facts = case["calls"][0], case["triton"]
    if not (FOLDER / "kernel.py").exists():
        raise ReplayError("kernel.py is missing; README.md says which file to fetch.")
    require_own_files(case)
    if not bench.on_gpu:
        os.environ["TRITON_INTERPRET"] = "1"
    if importlib.util.find_spec("triton") is None:
        raise ReplayError("this case needs Triton, which is not installed.")
    if bench.shrink_to:
        bench.note("A Triton kernel cannot be shrunk: its sizes are compiled into it.")
    # Which integers are indices is unknown, and 0 is the only index that is always in range.
    values = [make_tensor(spec, bench.device, integers=range(1)) if spec["kind"] == "tensor"
              else scalar_value(spec) for spec in call["arguments"]]
    if any(spec.get("dtype", "").startswith("int") for spec in call["arguments"]):
        bench.note("Integer inputs are all 0, so a gather reads one row and may look too fast.")
    with tempfile.TemporaryDirectory() as scratch:
        source = (FOLDER / "kernel.py").read_text(encoding="utf-8")
        function, kernel = load_kernel(source, facts["kernel"], Path(scratch))
        launcher = Launcher(function, kernel, values, {**facts["config"], **overrides})
        if any(launcher.base[key] != facts["config"].get(key) for key in launcher.tiles()):
            bench.note("The row marked as traced has tile sizes that the trace did not record.")
        rows = sweep(launcher, bench)
    for row in rows:
        row["traced"] = row is rows[0]
        row.update(rates(row["time_us"], call, case["gpu"] if bench.on_gpu else None))
    rows.sort(key=time_of)
    baseline = time_baseline(case, values, bench)
    return {"traced": rates(call["time_us"], call, case["gpu"]), "sweep": rows,
            "baseline": baseline, "verdict": verdict_on(rows[0]["time_us"], baseline, bench)}
