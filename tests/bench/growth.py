"""Checks that ten times the input costs at most twelve times as much: ./dev bench --growth."""

import os
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

MOST_GROWTH = 12
RUNS = 3
# A run is stopped once it has missed beyond doubt: a quadratic one could go on for an hour.
HOPELESS_GROWTH = 2 * MOST_GROWTH
MOST_BYTES = 2_000_000_000  # or it could take all the machine's memory

Command = list[str | Path]


@dataclass(frozen=True)
class Line:
    title: str
    kind: str  # of input, as write_trace names it
    size: int  # the smaller one
    command: Callable[[Path], Command]
    times_itself: bool = False  # it prints the CPU seconds of the part that counts
    turns: int = RUNS


class RunFailed(Exception):
    pass


def lines_of(roofwalk: Path, bench_window: Path) -> list[Line]:
    def with_twin(folder: Path) -> Command:
        return [roofwalk, "ops", folder / "replay.json", "--capture", folder / "twin.json"]

    return [
        # It is short and waits on memory, so its time swings by 40% from turn to turn.
        Line("Call stacks, opened with * in the tree", "stacks", 2_000,
             lambda trace: [bench_window, "--expand", trace], times_itself=True, turns=15),
        Line("Attention shapes in a bundle", "attention", 1_000,
             lambda bundle: [roofwalk, "summary", bundle]),
        Line("Captured graphs", "graphs", 500,
             lambda folder: [roofwalk, "summary", folder / "replay.json",
                             "--capture", folder / "capture.json"]),
        Line("Kernels aligned with a twin", "twins", 5_000, with_twin),
        Line("The same, repeating, with insertions", "repeats", 5_000, with_twin),
        Line("Depth of nested modules", "nested", 4_000,
             lambda trace: [roofwalk, "summary", trace]),
        Line("The same, compared with itself", "nested", 2_000,
             lambda trace: [roofwalk, "compare", trace, trace]),
        Line("Launches in steps that must be inferred", "unmarked", 10_000,
             lambda trace: [roofwalk, "summary", trace]),
    ]


def cpu_seconds(command: Command, times_itself: bool = False,
                most_seconds: int = resource.RLIM_INFINITY) -> float:
    """Of all the program's threads."""
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))

    with subprocess.Popen(command, stdout=subprocess.PIPE if times_itself else subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, preexec_fn=set_limits) as process:
        _, status, usage = os.wait4(process.pid, 0)
        spent: float = usage.ru_utime + usage.ru_stime
        if status != 0:
            raise RunFailed(f"failed or was stopped at {spent:.1f} s and "
                            f"{usage.ru_maxrss * 1024 / 1e6:,.0f} MB")
        return float(process.stdout.read()) if process.stdout else spent


def check_line(line: Line, programs: Path, folder: Path) -> bool:
    sizes = (line.size, line.size * 10)
    inputs = [folder / f"{line.kind}-{size}" for size in sizes]
    for size, path in zip(sizes, inputs):
        subprocess.run([programs / "write_trace", line.kind, str(size), path], check=True)
    small: list[float] = []
    large: list[float] = []
    try:
        # In turns, so that a change in the machine's speed touches both sizes.
        for _ in range(line.turns):
            # Ten in a row, or a short run would catch quiet moments that a long one cannot.
            small.append(fmean(cpu_seconds(line.command(inputs[0]), line.times_itself)
                               for _ in range(10)))
            # The limit is on the whole process, of which one that times itself counts only a part.
            limit = int(small[-1] * HOPELESS_GROWTH) + (60 if line.times_itself else 1)
            large.append(cpu_seconds(line.command(inputs[1]), line.times_itself, limit))
        growth = min(large) / min(small)
        holds, outcome = growth <= MOST_GROWTH, f"{min(large):6.3f} s {growth:5.1f}x"
    except RunFailed as failure:
        holds, outcome = False, str(failure)
    if small:
        outcome = f"{min(small):6.3f} s {sizes[1]:8,}: {outcome}"
    print(f"{line.title:40}{sizes[0]:6,}: {outcome}  {'ok' if holds else 'MISSED'}", flush=True)
    return holds


def check_growth(programs: Path, folder: Path, roofwalk: Path | None) -> bool:
    """Prints every line; with another build's `roofwalk`, those of the command line."""
    program = roofwalk or programs / "roofwalk"
    start = min(cpu_seconds([program, "--version"]) for _ in range(RUNS))
    print(f"Ten times the input may cost {MOST_GROWTH} times as much. Synthetic inputs; CPU time, "
          f"the best of several turns.\nStarting {program} takes {start:.3f} s.")
    missed = [line.title for line in lines_of(program, programs / "bench_window")
              if not (roofwalk and line.times_itself) and not check_line(line, programs, folder)]
    if missed:
        print(f"Missed: {'; '.join(missed)}.")
    return not missed
