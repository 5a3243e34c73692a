# Measuring in a process that may die.
#
# A configuration that reads out of bounds can kill its process, or leave the GPU's context unable
# to run anything. So a worker measures, and reports after each step; this process never touches
# the GPU, and starts another worker where the last one stopped.

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bench import Json, ReplayError

MOST_WORKERS = 20


@dataclass
class Progress:
    device: str = ""
    notes: list[str] = field(default_factory=list)
    rows: list[Json] = field(default_factory=list)
    baseline: Json | None = None
    trying: Json | None = None  # the configuration that is running
    is_spoiled: bool = False  # the worker no longer gets the traced configuration's results
    is_done: bool = False
    error: str = ""


# Its second argument reports the first.
Work = Callable[[Progress, Callable[[], None]], None]


def run_worker(work: Work, progress: Progress, pipe: Any) -> None:
    def report() -> None:
        pipe.send(vars(progress))

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl+C ends
    try:
        work(progress, report)
    except Exception as error:  # kernel.py and baseline.py can raise anything
        expected = isinstance(error, (ReplayError, RuntimeError, OSError, ImportError))
        progress.error = str(error) if expected else f"{type(error).__name__}: {error}"
    report()


def follow_worker(work: Work, progress: Progress) -> str:
    """Keeps `progress` up to date until the worker ends. Returns how it ended."""
    context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    reader, writer = context.Pipe(duplex=False)
    worker = context.Process(target=run_worker, args=(work, progress, writer))
    worker.start()
    writer.close()
    try:
        # A process that the worker started can keep the pipe open after its death.
        while worker.is_alive() or reader.poll():
            if reader.poll(1):
                vars(progress).update(reader.recv())
    except EOFError:
        pass
    except KeyboardInterrupt:
        progress.error = "interrupted."
        worker.kill()
    worker.join()
    reader.close()
    code = worker.exitcode
    return (signal.strsignal(-code) or "a signal").lower() if code < 0 else f"exit code {code}"


def outlive_faults(work: Work) -> Progress:
    """Raises ReplayError if not even the first row was measured."""
    progress = Progress()
    for _ in range(MOST_WORKERS):
        progress.trying, progress.is_spoiled = None, False
        ending = follow_worker(work, progress)
        if progress.is_done or progress.error:
            break
        if progress.trying:
            progress.rows.append({"config": progress.trying, "time_us": None,
                                  "problem": f"killed the process ({ending})"})
        elif not progress.is_spoiled:
            progress.error = f"the process that ran it died ({ending})."
            break
    if not progress.rows:
        raise ReplayError(progress.error)
    if not progress.is_done:
        progress.notes.append(f"The replay stopped early: {progress.error or 'too many faults.'}")
    return progress
