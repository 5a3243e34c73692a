"""What a recording asks of PyTorch, which is imported only as it is needed."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

STEP_MARK = "ProfilerStep#{}"
_FLAG = "_is_profiler_enabled"  # in torch.autograd.profiler


@dataclass(frozen=True)
class Job:
    rank: int
    size: int
    recording_ranks: Sequence[int]

    @property
    def records(self) -> bool:
        return self.rank in self.recording_ranks


def current_job(chosen: frozenset[int] | None) -> Job:
    import torch.distributed as distributed

    if distributed.is_available() and distributed.is_initialized():
        rank, size = distributed.get_rank(), distributed.get_world_size()
    else:  # as torchrun sets them
        rank = _number_in_environment("RANK")
        size = max(_number_in_environment("WORLD_SIZE"), rank + 1)
    return Job(rank, size, [other for other in range(size) if chosen is None or other in chosen])


def _number_in_environment(name: str) -> int:
    text = os.environ.get(name, "").strip()
    if text in ("", "-1"):  # which scripts set to mean "not distributed"
        return 0
    if not text.isdecimal():
        raise ValueError(f"The environment's {name} must be a whole number, not {text!r}")
    return int(text)


def compiled_graphs() -> int:
    dynamo = sys.modules.get("torch._dynamo.utils")
    return int(dynamo.counters["stats"]["unique_graphs"]) if dynamo else 0


def require_free_profiler() -> None:
    import torch

    if not torch.autograd.kineto_available():
        raise RuntimeError("This PyTorch was built without Kineto, so it cannot record a trace.")
    # The first knows only of this thread, and the second is missing from early releases.
    if torch.autograd._profiler_enabled() or vars(torch.autograd.profiler).get(_FLAG):
        raise RuntimeError("Another profiler is running, and PyTorch allows only one.")


def _sign_profiler_flag(running: bool) -> None:
    """PyTorch sets its flag to True and False. As 1 or 0 it means the same, and is known as ours.

    Nothing else shows that another profiler has come and gone. That cancels ours, and PyTorch
    2.13 crashes the process if a cancelled one is stopped.
    """
    import torch

    vars(torch.autograd.profiler)[_FLAG] = int(running)


def _require_signed_flag() -> None:
    import torch

    if isinstance(vars(torch.autograd.profiler)[_FLAG], bool):
        raise RuntimeError("Another profiler was started, and PyTorch allows only one.")


def _wait_for_gpus() -> None:
    """`torch.cuda` covers ROCm too."""
    import torch

    if torch.cuda.is_initialized():
        for device in range(torch.cuda.device_count()):
            # Waiting for a GPU that only other ranks use would take some of its memory.
            if torch._C._cuda_hasPrimaryContext(device):
                torch.cuda.synchronize(device)


class Profiler:
    """PyTorch's profiler, set up but not yet recording.

    A `schedule` would do much the same, but leaves no place to wait for the GPUs between steps.
    """

    def __init__(self, detail: dict[str, bool]) -> None:
        from torch.profiler import profile

        require_free_profiler()
        self._profile = profile(**detail)  # of every device that this PyTorch can profile
        self._profile.prepare_trace()
        _sign_profiler_flag(running=False)
        self._mark = contextlib.ExitStack()
        self._started = self._stopped = False

    def start(self) -> None:
        _wait_for_gpus()  # or the warm-up's last kernels would be recorded, without their launches
        self._start()

    def begin_mark(self, step: int) -> None:
        from torch.profiler import record_function

        self._mark.enter_context(record_function(STEP_MARK.format(step)))

    def end_mark(self) -> None:
        self._mark.close()

    def stop(self) -> None:
        self.end_mark()
        _wait_for_gpus()  # PyTorch waits only for the current one
        self._stop()

    def export(self, path: Path) -> None:
        self._profile.export_chrome_trace(str(path))

    def discard(self) -> None:
        """Leaves PyTorch ready for another profiler. Only a started one can be stopped."""
        self.end_mark()
        if not self._started:
            self._start()
        if not self._stopped:
            self._stop()

    def _start(self) -> None:
        _require_signed_flag()
        self._started = True
        self._profile.start_trace()
        _sign_profiler_flag(running=True)

    def _stop(self) -> None:
        import torch

        _require_signed_flag()
        self._stopped = True
        self._profile.stop_trace()
        vars(torch.autograd.profiler)[_FLAG] = False  # early releases leave it to us
