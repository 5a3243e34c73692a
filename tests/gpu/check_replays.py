"""Exports the replays of traces, runs them on this GPU, and sets their times beside the traced.

With no GPU they run shrunk on the CPU, which checks the scripts but gives no comparable times.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch

Json = dict[str, Any]
FUSIONS = ("unfused-attention", "unfused-norm", "unfused-softmax")


def export_replays(roofwalk: Path, trace: Path, scratch: Path) -> Iterator[Path]:
    """A folder for each op that can be replayed, and for each fusion."""
    def ask(command: str, *options: str | Path) -> Any:
        return json.loads(subprocess.check_output([roofwalk, command, trace, "--json", *options]))

    choices = [("--op", op["id"]) for op in ask("replay")["ops"] if not op["refused"]]
    choices += [("--finding", str(finding["number"])) for finding in ask("findings")["findings"]
                if finding["rule"] in FUSIONS]
    for choice in choices:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        ask("replay", *choice, "--source-dir", trace.parent, "-o", folder)
        yield folder


def output_of_script(script: Path) -> tuple[str, str]:
    """Importing PyTorch takes longer than most replays, so they share this process."""
    options = ["--json"] if torch.cuda.is_available() else ["--json", "--device", "cpu", "--shrink"]
    if json.loads(script.with_name("case.json").read_text())["kind"] == "triton":
        # Its workers are forked, and so must come from a process that has not used the GPU.
        done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True)
        return done.stdout, done.stderr
    sys.argv = ["replay.py", *options]
    output, errors = io.StringIO(), io.StringIO()
    with (contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors),
          contextlib.suppress(SystemExit)):
        runpy.run_path(str(script), run_name="__main__")
    return output.getvalue(), errors.getvalue()


def run_replay(folder: Path) -> tuple[bool, str]:
    """Whether it passed, and a line on it."""
    output, errors = output_of_script(folder / "replay.py")
    if not output:
        return False, errors.strip()
    result = json.loads(output)
    return result.get("agree", True) and result.get("finished", True), describe(result)


def describe(result: Json) -> str:
    if "sequence_us" in result:
        traced, replayed = result["traced_us"], result["sequence_us"]
        remarks = [f"fused {result['fused_us']:.1f} us, error {result['relative_error']}"]
    elif "sweep" in result:
        traced = result["traced"]["time_us"]
        replayed = next(row["time_us"] for row in result["sweep"] if row["traced"])
        remarks = [f"best {result['sweep'][0]['time_us']:.1f} us", result["verdict"]]
    else:
        traced, replayed, remarks = result["traced"]["time_us"], result["replayed"]["time_us"], []
    words = "; ".join([result["title"], *remarks, *result["notes"]])
    return f"{traced:>10.1f}{replayed:>10.1f}{replayed / traced:>7.2f}  {words}"


def run_replays(folders: list[Path]) -> int:
    """Returns how many failed. A fault spoils a process's GPU context, so it gets a new one."""
    failures = 0
    while folders:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
            passed = True
            while folders and passed:
                folder, *folders = folders
                try:
                    passed, line = process.submit(run_replay, folder).result()
                except Exception as error:
                    passed, line = False, repr(error)
                title = json.loads((folder / "case.json").read_text())["title"]
                print(line if passed else f"FAILED {title}: {line}", flush=True)
                failures += not passed
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roofwalk", type=Path, help="the command-line program")
    parser.add_argument("traces", type=Path, nargs="+")
    options = parser.parse_args()
    multiprocessing.set_forkserver_preload(["torch"])
    with tempfile.TemporaryDirectory() as scratch:
        folders = [folder for trace in options.traces
                   for folder in export_replays(options.roofwalk, trace, Path(scratch))]
        print(f"{'Trace us':>10}{'Replay us':>10}{'Ratio':>7}")
        return 1 if run_replays(folders) else 0


if __name__ == "__main__":
    sys.exit(main())
