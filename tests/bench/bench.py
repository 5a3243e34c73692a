"""Measures Roofwalk against other readers in one run. Start it with ./dev bench [TRACE]."""

import argparse
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from database import QUERIES, write_database
from growth import check_growth

JSON_LOAD = """
import gzip, json, sys
json.load((gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rb"))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:6,.0f} MB"


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def measure(*command: object, runs: int = 3) -> Cost:
    """The quickest of some runs, with its peak resident memory."""
    words = [str(word) for word in command]
    return min((run_once(words) for _ in range(runs)), key=lambda cost: cost.seconds)


def generate(programs: Path, kind: str, size: int, path: Path) -> Path:
    subprocess.run([programs / "write_trace", kind, str(size), path], check=True)
    return path


def both_forms(trace: Path, folder: Path) -> tuple[Path, Path]:
    """The trace plain and gzipped, making whichever it is not."""
    with trace.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    other = folder / (trace.stem + (".plain.json" if is_gzip else ".json.gz"))
    if is_gzip:
        with gzip.open(trace) as packed, other.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        return other, trace
    with trace.open("rb") as source, gzip.open(other, "wb", compresslevel=6) as target:
        shutil.copyfileobj(source, target)
    return trace, other


def compare_readers(programs: Path, plain: Path, packed: Path) -> Cost:
    """Prints a row for each form, and returns Roofwalk's cost on the plain one."""
    costs = []
    for path, form in ((plain, "plain"), (packed, "gzip")):
        # A shared machine's speed drifts, so Roofwalk runs on both sides of the long json.load.
        summary = [str(programs / "roofwalk"), "summary", str(path)]
        runs = [run_once(summary) for _ in range(4)][1:]  # the first fills the page cache
        python = measure(sys.executable, "-c", JSON_LOAD, path, runs=1)
        runs += [run_once(summary) for _ in range(4)]
        ours = sorted(runs, key=lambda cost: cost.seconds)[len(runs) // 2]
        bare = measure(programs / "bare_simdjson", path, runs=2)
        print(f"{plain.stat().st_size / 1e9:5.2f} GB {form:5} | {ours} | "
              f"{python} {python.seconds / ours.seconds:5.1f}x | "
              f"{bare} {bare.seconds / ours.seconds:5.1f}x", flush=True)
        costs.append(ours)
    return costs[0]


def print_growth(what: str, small: Cost, large: Cost) -> None:
    print(f"{what}: {small} to {large}: {large.seconds / small.seconds:.1f}x the time, "
          f"{large.megabytes / small.megabytes:.1f}x the memory", flush=True)


def bench_ranks(programs: Path, folder: Path) -> None:
    job = generate(programs, "ranks", 64, folder / "ranks")
    one = measure(programs / "roofwalk", "summary", job / "rank0.json")
    print_growth("From one rank of 17 MB to 64", one, measure(programs / "roofwalk", "ranks", job))
    shutil.rmtree(job)


def bench_window(programs: Path, trace: Path) -> None:
    """Prints the run with the quickest first view of three, and that against the command line."""
    def first_view_seconds(report: str) -> float:
        return float(report.split()[2]) / 1000  # "first view 1234 ms"

    command_line, reports = [], []
    for _ in range(3):
        command_line.append(measure(programs / "roofwalk", "summary", trace, runs=1).seconds)
        reports.append(subprocess.check_output([programs / "bench_window", trace], text=True))
    best = min(reports, key=first_view_seconds)
    print(f"\nThe window, whose first view takes "
          f"{first_view_seconds(best) / min(command_line):.2f}x the command line's time:\n{best}")


def bench_database(programs: Path, folder: Path) -> bool:
    """Prints a line, and returns whether it meets the aim."""
    events, most_ratio, most_megabytes = 3_000_000, 2, 300
    path = write_database(folder / "run.sqlite", events)
    # In turns, as a shared machine's speed drifts.
    turns = [(measure(programs / "roofwalk", "summary", path, runs=1),
              measure(programs / "bare_sqlite", path, *QUERIES, runs=1)) for _ in range(5)]
    ours = min((turn[0] for turn in turns), key=lambda cost: cost.seconds)
    bare = min((turn[1] for turn in turns), key=lambda cost: cost.seconds)
    ratio = ours.seconds / bare.seconds
    held = ratio <= most_ratio and ours.megabytes <= most_megabytes
    print(f"A synthetic database of {events:,} events, {path.stat().st_size / 1e6:.0f} MB: "
          f"roofwalk summary {ours}, bare SQLite {bare}: {ratio:.2f}x the time"
          + ("" if held else f"; MISSED {most_ratio}x or {most_megabytes} MB"), flush=True)
    path.unlink()
    return held


def bench_memory_events(programs: Path, folder: Path) -> bool:
    """Prints what memory events cost, and returns whether that meets the aim."""
    events, most_bytes = 2_000_000, 40
    path = folder / "memory.json"
    without, with_events = (
        measure(programs / "roofwalk", "summary", generate(programs, kind, events, path))
        for kind in ("no-memory", "memory"))
    each = (with_events.megabytes - without.megabytes) * 1e6 / events
    print(f"\n{events:,} synthetic memory events: {with_events}, against {without} without them: "
          f"{each:.1f} bytes each" + ("" if each <= most_bytes else f"; MISSED {most_bytes}"),
          flush=True)
    subprocess.run([programs / "bench_window", "--memory", path], check=True)
    path.unlink()
    return each <= most_bytes


def bench_generated(programs: Path, folder: Path) -> Path:
    """Returns the 1 GB trace."""
    traces = [generate(programs, "steps", size, folder / f"{size}.json") for size in (100, 1000)]
    small, large = (compare_readers(programs, *both_forms(trace, folder)) for trace in traces)
    print_growth("\nTen times the events", small, large)
    shapes = folder / "shapes.json"
    small, large = (
        measure(programs / "roofwalk", "summary", generate(programs, "shapes", kernels, shapes))
        for kernels in (100_000, 1_000_000))
    print_growth("From 100,000 kernels of 5,000 shapes to ten times both", small, large)
    bench_ranks(programs, folder)
    return traces[-1]


def bench_speed(programs: Path, folder: Path, trace: Path | None) -> None:
    print("On synthetic traces." if trace is None else f"On {trace.name}.",
          f"{os.cpu_count()} cores. Each x is that reader's time over Roofwalk's.\n")
    print(f"{'':14} | {'roofwalk summary':18} | {'json.load':25} | bare simdjson")
    if trace is None:
        trace = bench_generated(programs, folder)
    else:
        compare_readers(programs, *both_forms(trace, folder))
    subprocess.run([programs / "bench_cancel", trace], check=True)
    subprocess.run([programs / "bench_predict", trace], check=True)
    bench_window(programs, trace)


def main(programs: Path, words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="./dev bench")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("trace", nargs="?", type=Path, metavar="TRACE",
                        help="measure this in place of generated traces")
    choice.add_argument("--growth", nargs="*", type=Path, metavar="ROOFWALK",
                        help="only the growth lines, of this build or of other builds' roofwalk")
    choice.add_argument("--database", action="store_true", help="only the database's line")
    choice.add_argument("--memory", action="store_true", help="only the memory events' lines")
    options = parser.parse_args(words)
    with tempfile.TemporaryDirectory(dir=programs.parent) as name:
        folder = Path(name)
        if options.database:
            return 0 if bench_database(programs, folder) else 1
        if options.memory:
            return 0 if bench_memory_events(programs, folder) else 1
        if options.growth is None:
            bench_speed(programs, folder, options.trace)
        if options.trace:
            return 0
        builds: list[Path | None] = options.growth or [None]
        held = [check_growth(programs, folder, roofwalk) for roofwalk in builds]
        if options.growth is None:
            held += [bench_database(programs, folder), bench_memory_events(programs, folder)]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
