"""Records the traces of tests/recorded, each in a fresh process."""

import argparse
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch

import situations
from inductor_kernels import KERNELS, record_kernel
from op_families import record_op_families
from pairs import PAIRS, describe_machine, record_side
from recorder import Recorder
from sample import record_sample
from target import NeedsGpu, Target

Result = TypeVar("Result")
SIDES = ("before", "after")
SINGLES: dict[str, Callable[[Recorder], None]] = {
    "sample": record_sample,
    "op-families": record_op_families,
    "situations/cold-start": situations.cold_start,
    "situations/cold-compile": situations.cold_compile,
    "situations/allocator-churn": situations.allocator_churn,
    "situations/unmarked": situations.unmarked,
    "situations/host-ahead": situations.host_ahead,
    "situations/graph-and-twin": situations.graph_and_twin,
    "situations/growing-memory": situations.growing_memory,
    "situations/failed-allocation": situations.failed_allocation,
    **{f"kernels/{name}": partial(record_kernel, name=name) for name in KERNELS},
}
NAMES = [*(f"pairs/{name}" for name in PAIRS), *SINGLES]


def with_empty_caches(job: Callable[[Recorder], Result], target: Target, folder: Path) -> Result:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        torch.manual_seed(0)
        return job(Recorder(target, folder, Path(cache)))


def in_fresh_process(job: Callable[[Recorder], Result], target: Target, folder: Path) -> Result:
    """No job then inherits another's settings, warm libraries or faults."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
        return process.submit(with_empty_caches, job, target, folder).result()


def record_pair(pair: str, target: Target, folder: Path) -> str:
    # If this recording stops half way, an earlier one's times must not pass for its own.
    (folder / "measured.json").unlink(missing_ok=True)
    sides = {side: in_fresh_process(partial(record_side, pair=pair, side=side), target, folder)
             for side in SIDES}
    measured = {**describe_machine(target), **sides}
    (folder / "measured.json").write_text(json.dumps(measured, indent=2) + "\n")
    return "; ".join(
        f"{kind} " + " -> ".join(f"{sides[side][f'{kind}_step_us']['median']:,.0f} us"
                                 for side in SIDES) for kind in ("unprofiled", "profiled"))


def record(name: str, target: Target, folder: Path) -> str:
    """Returns what to say of it."""
    shutil.rmtree(folder / "inductor", ignore_errors=True)  # its files' names change
    try:
        if name not in SINGLES:
            return record_pair(name.removeprefix("pairs/"), target, folder)
        in_fresh_process(SINGLES[name], target, folder)
        return "recorded"
    except NeedsGpu as feature:
        return f"stopped where it needs a GPU, for {feature}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="names: " + " ".join(NAMES))
    parser.add_argument("names", nargs="*", default=[""], metavar="NAME",
                        help="record only those whose names start so")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    options = parser.parse_args()
    for start in options.names:
        if not any(name.startswith(start) for name in NAMES):
            parser.error(f"no name starts with {start!r}; --help lists them")
    # Inductor's pool of compilers would still be starting up while steps are timed.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    multiprocessing.set_forkserver_preload(["torch", "torch._dynamo"])
    target = Target("cuda" if torch.cuda.is_available() else "cpu")
    failures = 0
    for name in (name for name in NAMES if name.startswith(tuple(options.names))):
        try:
            outcome = record(name, target, options.output / name)
        except Exception:  # one fault should not cost the other recordings
            failures += 1
            outcome = f"FAILED\n{traceback.format_exc()}"
        print(f"{name:<30}{outcome}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
