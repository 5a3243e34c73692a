"""Prints what Roofwalk predicts from each recorded pair's first trace, beside what was measured."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Fix:
    """A finding's rule, or a change that `roofwalk whatif` knows."""

    pair: str
    rule: str = ""
    change: str = ""
    remark: str = ""


FIXES = [
    Fix("attention", rule="unfused-attention"),
    Fix("norm", rule="unfused-norm"),
    Fix("softmax", rule="unfused-softmax"),
    Fix("tf32", rule="no-matrix-units", remark="predicted for 16 bits, measured for TF32"),
    Fix("bf16", rule="no-matrix-units"),
    Fix("channels-last", rule="layout-transposes"),
    Fix("pinned-memory", rule="pageable-copy"),
    Fix("optimiser", rule="unfused-optimizer"),
    Fix("graphs", rule="launch-bound"),
    Fix("graphs", change="graph"),
    Fix("compile", change="compile"),
    Fix("no-sync", rule="host-sync"),
    Fix("no-sync", change="no-sync"),
    Fix("loader", change="loader"),
]
ROW = "{:<13}  {:<17}  {:>9}  {:>9}  {:>22}  {:>9}  {:>5}  {}"


class CannotAsk(Exception):
    """Roofwalk failed. The message is its own."""


def ask(roofwalk: Path, *words: object) -> Json:
    done = subprocess.run([roofwalk, *map(str, words), "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        raise CannotAsk(done.stderr.strip())
    answer: Json = json.loads(done.stdout)
    return answer


def predict(roofwalk: Path, trace: Path, fix: Fix) -> Json | str:
    """The predicted step, or why there is none."""
    answer = ask(roofwalk, "whatif", trace, *(["--change", fix.change] if fix.change else []))
    if answer["withheld"]:
        return str(answer["withheld"])
    if fix.rule:
        findings = ask(roofwalk, "findings", trace)["findings"]
        answer = next((finding for finding in findings if finding["rule"] == fix.rule), {})
        if not answer:
            return "The rule found nothing."
    return answer.get("predicted_step_us") or "The finding predicts nothing."


def measured_us(folder: Path, side: str) -> float | None:
    """By the wall clock, under the profiler. A pair that stopped half way has none."""
    path = folder / "measured.json"
    if not path.exists():
        return None
    return float(json.loads(path.read_text())[side]["profiled_step_us"]["median"])


def micros(time: float | None) -> str:
    return "-" if time is None else f"{time:,.0f}"


def row_of(roofwalk: Path, folder: Path, fix: Fix) -> str:
    before, after = measured_us(folder, "before"), measured_us(folder, "after")
    step = predict(roofwalk, folder / "before.json.gz", fix)
    names = (fix.pair, fix.rule or fix.change, micros(before))
    if isinstance(step, str):
        return ROW.format(*names, "-", "-", micros(after), "-", step)
    error, remarks = "-", [fix.remark] if fix.remark else []
    if after:
        error = f"{step['likely'] / after - 1:+.0%}"
        remarks.insert(0, "in range" if step["low"] <= after <= step["high"] else "OUT OF RANGE")
    return ROW.format(*names, micros(step["likely"]),
                      f"{micros(step['low'])} to {micros(step['high'])}", micros(after), error,
                      "; ".join(remarks))


def print_table(roofwalk: Path, pairs: Path) -> int:
    """Returns the exit code. A prediction that misses is a result, and no failure."""
    recorded = [fix for fix in FIXES if (pairs / fix.pair / "before.json.gz").exists()]
    if not recorded:
        print(f"No pair with a predicted fix is recorded in {pairs}.", file=sys.stderr)
        return 1
    print("\nProfiled step times, in us")
    titles = "Pair", "Fix", "Before", "Predicted", "Range", "Measured", "Error", ""
    print(ROW.format(*titles).rstrip())
    failures = 0
    for fix in recorded:
        try:
            row = row_of(roofwalk, pairs / fix.pair, fix)
        except CannotAsk as error:
            failures += 1
            row = ROW.format(fix.pair, fix.rule or fix.change, *"-----", f"FAILED: {error}")
        print(row.rstrip(), flush=True)
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roofwalk", type=Path, metavar="ROOFWALK")
    parser.add_argument("pairs", type=Path, metavar="FOLDER", help="with a folder for each pair")
    options = parser.parse_args()
    return print_table(options.roofwalk, options.pairs)


if __name__ == "__main__":
    sys.exit(main())
