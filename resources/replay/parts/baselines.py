# The PyTorch that a Triton kernel is held against.

from __future__ import annotations

import math
from typing import Any

from bench import Bench, FOLDER, Json, ReplayError, first_line, tensors_in
from binding import Binder, KernelRun, mismatch
from fragment import parse_fragment
from launcher import import_file
from originals import original_program


def agreement(errors: list[float], run: KernelRun) -> Json:
    """Both are null if nothing could be compared."""
    worst = max(errors, default=math.inf)
    return {"agrees": worst <= run.tolerance if errors else None,
            "relative_error": worst if math.isfinite(worst) else None}


def own_baseline(values: list[Any], run: KernelRun, bench: Bench) -> Json | None:
    if not (FOLDER / "baseline.py").exists():
        return None
    baseline = import_file(FOLDER / "baseline.py").baseline
    result = baseline(*values)
    if result is NotImplemented:
        return None
    errors = [min(mismatch(got.to(wanted.dtype), wanted) for wanted in run.written.values())
              for got in tensors_in(result) if run.written]
    if not errors:
        bench.note("baseline.py was not checked against the kernel: return its results.")
    return {"from": "baseline.py", "ops": [], **agreement(errors, run),
            "time_us": bench.time_us(lambda: baseline(*values))}


def fragment_baseline(facts: Json, run: KernelRun, bench: Bench) -> Json:
    if not facts.get("original_ops"):
        raise ReplayError("case.json does not name the original ops; export it again")
    if not run.written:
        raise ReplayError("the kernel changes nothing on these inputs")
    fragment = parse_fragment(facts["graph_fragment"], facts["graph_results"], bench.device)
    if not fragment.layouts:
        raise ReplayError("the graph fragment has no shapes, which a newer PyTorch writes")
    reading = Binder(fragment, run).reading()
    originals = [op.rpartition(".")[2] for op in facts["original_ops"]]
    nodes = original_program(reading, originals, fragment.ops, run.tolerance)
    values: Json = {}
    for node in nodes:
        values[node.name] = node.run_harmlessly(values)
    checked = agreement([mismatch(values[name], run.written[parameter])
                         for parameter, name in reading.outputs.items()], run)
    if not checked["agrees"]:
        raise ReplayError("the original ops do not give the kernel's results")

    def run_ops() -> None:
        for node in nodes:
            values[node.name] = node.run(values)

    return {"from": "graph fragment", "ops": [node.op for node in nodes if node.op], **checked,
            "time_us": bench.time_us(run_ops)}


def time_baseline(facts: Json, values: list[Any], run: KernelRun, bench: Bench) -> Json | None:
    if own := own_baseline(values, run, bench):
        return own
    try:
        return fragment_baseline(facts, run, bench) if facts["graph_fragment"] else None
    except (ReplayError, RuntimeError, SyntaxError, ValueError, ArithmeticError) as error:
        bench.note(f"There is no fair baseline: {first_line(error)}.")
        return None
