"""Takes a loop through warm-up and its recorded steps."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import ClassVar

from . import _folder, _pytorch

# The profiler sets itself up this many steps ahead, so that no recorded step pays for it.
_SET_UP_STEPS = 2


def record(folder: str | os.PathLike[str], *, warmup: int = 5, steps: int = 5,
           record_shapes: bool = True, with_stack: bool = False, profile_memory: bool = False,
           ranks: Iterable[int] | None = None, overwrite: bool = False) -> Recording:
    """Records some steps of the loop in a `with` block. Call `step()` at the end of each.

    Args:
        folder: Gets `rankN.json.gz`, and the source of its Triton kernels in `inductor-rankN`.
        warmup: Steps to let pass first.
        steps: Steps to record. The loop may go on after them, at full speed.
        record_shapes: Record each op's inputs, for costs, the roofline and replays.
        with_stack: Record Python's calls, for modules and call sites. This slows the host, and so
            can make a program look launch-bound that is not.
        profile_memory: Record each allocation.
        ranks: The ranks that record; all by default.
        overwrite: Delete an earlier recording in `folder`, which is otherwise refused.
    """
    _require_folder(folder)
    _require_count("warmup", warmup, least=0)
    _require_count("steps", steps, least=1)
    # Under PyTorch's names, which Roofwalk's advice uses too.
    detail = dict(record_shapes=record_shapes, with_stack=with_stack, profile_memory=profile_memory)
    for name, flag in dict(detail, overwrite=overwrite).items():
        if not isinstance(flag, bool):
            raise TypeError(f"{name} must be True or False, not {flag!r}")
    return Recording(Path(folder).expanduser(), range(warmup, warmup + steps), detail,
                     _chosen_ranks(ranks), overwrite)


class Recording:
    """What `record` returns. `trace` is the file that was written, and None until then."""

    _current: ClassVar[Recording | None] = None  # a process has one profiler

    def __init__(self, folder: Path, steps: range, detail: dict[str, bool],
                 ranks: frozenset[int] | None, overwrite: bool) -> None:
        self.trace: Path | None = None
        self._folder = folder.absolute()  # the loop may change the working folder
        self._steps = steps
        self._detail = detail
        self._ranks = ranks
        self._overwrite = overwrite
        self._entered = False
        self._inside = False
        self._step = 0  # the one under way
        self._profiler: _pytorch.Profiler | None = None
        self._graphs = 0  # that torch.compile had made when this step began
        self._last_compiling_step: int | None = None

    def __enter__(self) -> Recording:
        if self._entered:
            raise RuntimeError("A recording can be used once; call roofwalk.record() again.")
        if Recording._current is not None:
            raise RuntimeError("Another roofwalk.record() is still recording.")
        _pytorch.require_free_profiler()
        self._job = _pytorch.current_job(self._ranks)
        if not self._job.recording_ranks:
            raise ValueError(f"ranks names none of this job's, which are 0 to {self._job.size - 1}")
        if self._job.records:
            _folder.prepare(self._folder, self._job, self._overwrite)
        self._thread = threading.get_ident()
        self._entered = self._inside = True
        Recording._current = self
        with self._sparing_the_loop():
            self._begin_step()
        return self

    def step(self) -> None:
        """Ends a step. After the last recorded one it writes the trace, and then does nothing."""
        if Recording._current is self:
            if threading.get_ident() != self._thread:  # PyTorch would crash
                raise RuntimeError("step() belongs in the thread that entered the block.")
            with self._sparing_the_loop():
                self._end_step()
                self._step += 1
                self._begin_step()
        elif not self._inside:
            raise RuntimeError("step() belongs inside the `with roofwalk.record(...)` block.")

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 traceback: TracebackType | None) -> None:
        self._inside = False
        if Recording._current is not self:
            return
        cause = f"{kind.__name__} ended the block" if kind else "the block ended"
        with self._sparing_the_loop():
            # A loop as long as the warm-up ends as recording begins. Its trace would be empty,
            # and in the way of the next try.
            only_warmed_up = kind is None and 0 < self._step == self._steps.start
            if self._step in self._steps and not only_warmed_up:
                self._end_step()
                self._finish(f"{cause} after {self._step} of {self._steps.stop} steps")
                return
            self._release()
            if self._job.records:
                when = (f"after {_counted(self._step, 'step')}" if self._step
                        else "before any call of step()")
                remedy = ("Run more steps" if self._step or kind
                          else "Call step() at the end of each step")
                _say(f"nothing was recorded: {cause} {when}, and warmup is {self._steps.start}. "
                     f"{remedy}, or lower warmup; 0 records from the start.")

    def _begin_step(self) -> None:
        if self._step == max(self._steps.start - _SET_UP_STEPS, 0):
            self._job = _pytorch.current_job(self._ranks)  # it may have been set up in the block
            if not self._job.records:
                return self._release()
            self._profiler = _pytorch.Profiler(self._detail)
        if self._profiler is None:
            return
        if self._step == self._steps.start:
            self._profiler.start()
        if self._step in self._steps:
            self._graphs = _pytorch.compiled_graphs()
            self._profiler.begin_mark(self._step)
        elif self._step == self._steps.stop:
            self._finish()

    def _end_step(self) -> None:
        if self._profiler is not None and self._step in self._steps:
            self._profiler.end_mark()
            if _pytorch.compiled_graphs() > self._graphs:
                self._last_compiling_step = self._step

    def _finish(self, shortfall: str = "") -> None:
        assert self._profiler is not None
        self._profiler.stop()
        written = _folder.write(self._folder, self._job.rank, self._profiler.export,
                                unfinished_step=self._step)
        self.trace = written.trace
        self._release()
        _say(self._outcome(written, shortfall))

    def _outcome(self, written: _folder.Written, shortfall: str) -> str:
        whole = self._step - self._steps.start
        text = (f"wrote {_counted(whole, 'step') if whole else 'no whole step'} "
                f"to {_for_shell(written.trace)}")
        if written.kernels:
            text += f", with the source of {_counted(written.kernels, 'Triton kernel')}"
        notes = [shortfall] if shortfall else []
        if self._last_compiling_step is not None:
            notes.append(f"torch.compile was still compiling in step {self._last_compiling_step}, "
                         "so raise warmup")
        if not written.has_gpu_kernels:
            notes.append("it holds no GPU kernels")
        # `ranks` matches collectives by their kernels.
        several = len(self._job.recording_ranks) > 1
        command = "ranks" if several and written.has_gpu_kernels else "summary"
        return ("; ".join([text, *notes, *written.problems])
                + f". Next: roofwalk {command} {_for_shell(self._folder)}")

    def _release(self) -> None:
        """Lets go of the profiler, whose events can take gigabytes."""
        profiler, self._profiler, Recording._current = self._profiler, None, None
        if profiler is not None:
            profiler.discard()

    @contextlib.contextmanager
    def _sparing_the_loop(self) -> Iterator[None]:
        """A recording that fails must not end a long job, nor hide the loop's own exception."""
        try:
            yield
        except BaseException as error:
            with contextlib.suppress(Exception):  # a broken GPU fails again
                self._release()
            if not isinstance(error, Exception):
                raise
            _say(f"nothing was recorded: {type(error).__name__}: {error}")


def _require_folder(folder: object) -> None:
    if not isinstance(folder, (str, os.PathLike)):
        raise TypeError(f"folder must be a path, not {folder!r}")
    if not os.fspath(folder) or os.fspath(folder).endswith((".json", ".json.gz")):
        raise ValueError(f"folder must name a folder, such as 'out', not {folder!r}")


def _require_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")


def _chosen_ranks(ranks: Iterable[int] | None) -> frozenset[int] | None:
    if ranks is None:
        return None
    if isinstance(ranks, str) or not isinstance(ranks, Iterable):
        raise TypeError(f"ranks must be a list of numbers, such as [0], not {ranks!r}")
    chosen = frozenset(ranks)
    for rank in chosen:
        _require_count("each of ranks", rank, least=0)
    return chosen


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _for_shell(path: Path) -> str:
    with contextlib.suppress(ValueError, OSError):  # it lies elsewhere, or the folder is gone
        relative = path.relative_to(Path.cwd())
        if not str(relative).startswith("-"):
            path = relative
    return shlex.quote(str(path))


def _say(text: str) -> None:
    # One write, so that the lines of several ranks do not run into each other.
    print(f"roofwalk: {text}\n", end="", file=sys.stderr, flush=True)
