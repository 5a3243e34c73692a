# The command line.

from __future__ import annotations

import argparse
import importlib
import json
import math
import re
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from bench import Bench, FOLDER, FORMAT, Json, ReplayError
from calling import replay_op
from fusions import replay_fusion
from tuning import Tuning, replay_triton


def rate_row(label: str, row: Json, remark: str = "") -> str:
    cells = [format(row[key], style) if row.get(key) is not None else "-" for key, style in (
        ("time_us", ",.1f"), ("tflops", ",.2f"), ("gb_s", ",.1f"), ("efficiency", ".0%"))]
    return f"{label:<10}{''.join(f'{cell:>12}' for cell in cells)}  {remark}".rstrip()


def result_lines(result: Json) -> Iterator[str]:
    yield f"{result['title']}, on {result['device']}"
    yield ""
    if "speed_up" in result:
        yield f"In the trace    {result['traced_us']:>12,.1f} us  {', '.join(result['ops'])}"
        yield f"Those ops here  {result['sequence_us']:>12,.1f} us"
        yield f"Fused           {result['fused_us']:>12,.1f} us  {result['fused_op']}"
        yield ""
        error = math.inf if result["relative_error"] is None else result["relative_error"]
        yield (f"Speed-up {result['speed_up']:.2f}x. The results "
               f"{'agree' if result['agree'] else 'DO NOT AGREE'}: relative error {error:.1e}, "
               f"allowed {result['tolerance']:.0e}.")
    else:
        yield f"{'':<10}{'Time (us)':>12}{'TFLOP/s':>12}{'GB/s':>12}{'Of roof':>12}"
        yield rate_row("Trace", result["traced"])
    if "replayed" in result:
        yield rate_row("Replay", result["replayed"])
    for rank, row in enumerate(result.get("sweep", []), 1):
        settings = " ".join(f"{name}={value}" for name, value in sorted(row["config"].items()))
        remark = "(traced)" if row["traced"] else row["problem"] or ""
        yield rate_row(f"{rank}." if row["time_us"] else "", row, f"{settings}  {remark}")
    if result.get("baseline"):
        baseline = result["baseline"]
        yield rate_row("PyTorch", baseline, " + ".join(baseline["ops"]) or "from baseline.py")
    if "verdict" in result:
        yield from ("", result["verdict"])
    for note in result["notes"]:
        yield f"Note: {note}"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    return name, json.loads(value.lower())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Run what case.json describes, and time it.")
    parser.add_argument("--device", default="cuda", help="cuda (also for AMD), cuda:N or cpu")
    parser.add_argument("--shrink", nargs="?", const=1 << 20, type=positive, metavar="ELEMENTS",
                        help="shrink tensors to about this many elements (default: a million)")
    parser.add_argument("--repeats", type=positive, help="timed runs (default: 25, on a CPU 3)")
    parser.add_argument("--import", dest="modules", action="append", default=[], metavar="MODULE",
                        help="import a module first, so that it registers its ops")
    parser.add_argument("--set", action="append", default=[], type=setting, metavar="NAME=VALUE",
                        help="give a Triton kernel's constant, or change where the sweep starts")
    parser.add_argument("--no-sweep", action="store_true",
                        help="time a Triton kernel only as it was traced")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser.parse_args()


def make_bench(case: Json, options: argparse.Namespace) -> Bench:
    device = torch.device(options.device)
    if device.type == "cpu":
        return Bench(device, options.repeats or 3, options.shrink, 16 << 20)
    if device.type != "cuda" or not torch.cuda.is_available():
        raise ReplayError(f"PyTorch finds no {options.device} GPU; try --device cpu --shrink.")
    torch.cuda.set_device(device.index or 0)
    bench = Bench(device, options.repeats or 25, options.shrink, 256 << 20)  # the largest there is
    if case["gpu"] and case["gpu"]["device_name"] != bench.name:
        bench.note(f"Efficiency is against the traced GPU's peaks ({case['gpu']['name']}).")
    return bench


def set_up(case: Json, options: argparse.Namespace) -> Bench:
    for module in options.modules:
        importlib.import_module(module)
    torch.manual_seed(0)
    return make_bench(case, options)


def replay(options: argparse.Namespace) -> Json:
    case = json.loads((FOLDER / "case.json").read_text(encoding="utf-8-sig"))
    if case["format"] > FORMAT:
        raise ReplayError("case.json is from a newer Roofwalk than this script.")
    if case["kind"] == "triton":
        result = replay_triton(Tuning(case, partial(set_up, case, options), dict(options.set),
                                      on_gpu=not options.device.startswith("cpu"),
                                      sweeps=not options.no_sweep))
    else:
        bench = set_up(case, options)
        measured = (replay_op if case["kind"] == "op" else replay_fusion)(case, bench)
        result = {"device": bench.name, **measured, "notes": bench.notes}
    return {"format": FORMAT, "kind": case["kind"], "title": case["title"], **result}


def main() -> int:
    options = parse_options()
    try:
        result = replay(options)
    except (ReplayError, RuntimeError, OSError, ImportError, json.JSONDecodeError) as error:
        advice = " Try --shrink." if re.search("out of memory|allocate", str(error)) else ""
        print(f"Cannot replay: {error}{advice}", file=sys.stderr)
        return 1
    if options.json:
        print(json.dumps(result, indent=2))
    else:
        # Names come from a trace, and must not be able to drive the terminal.
        for line in result_lines(result):
            print("".join(c if c.isprintable() else "?" for c in line))
    return 0 if result.get("agree", True) and result.get("finished", True) else 1


if __name__ == "__main__":
    sys.exit(main())
