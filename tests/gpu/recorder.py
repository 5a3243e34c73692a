"""Profiles steps, times them by the wall clock, and stores the traces."""

import gzip
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from torch.profiler import ProfilerActivity, profile, schedule

from anonymous import INDUCTOR_FOLDER, without_machine
from target import Step, Target

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "resources" / "python"))
import roofwalk  # noqa: E402

WARM_UP_STEPS = 10
# The first recorded step pays for starting the profiler, which leaves five warm ones.
RECORDED_STEPS = 6


@dataclass(frozen=True)
class Recorder:
    target: Target
    folder: Path
    inductor_cache: Path

    def time_us(self, step: Step) -> float:
        start = time.perf_counter()
        step()
        self.target.finish()
        return (time.perf_counter() - start) * 1e6

    def warm_up(self, step: Step) -> None:
        for _ in range(WARM_UP_STEPS):
            self.time_us(step)

    def record(self, step: Step, name: str = "trace", steps: int = RECORDED_STEPS,
               cold: bool = False, stacks: bool = True, memory: bool = False) -> list[float]:
        """Each step ends with a wait for the GPU. Returns the times of all but the first."""
        unrecorded = 0 if cold else WARM_UP_STEPS
        ends = []
        with tempfile.TemporaryDirectory() as raw:
            with roofwalk.record(raw, warmup=unrecorded, steps=steps, with_stack=stacks,
                                 profile_memory=memory) as recording:
                for _ in range(unrecorded + steps):
                    step()
                    self.target.finish()
                    ends.append(time.perf_counter())
                    recording.step()
            if recording.trace is None:
                raise RuntimeError("Nothing was recorded; the line above says why.")
            self.store(name, gzip.decompress(recording.trace.read_bytes()).decode(),
                       Path(raw).glob("inductor-*/*/*.py"))
        return [(end - previous) * 1e6 for previous, end in pairwise(ends[unrecorded:])]

    def profiler(self, steps: int | None = None, warm_up: int = 0) -> profile:
        """For what `roofwalk.record` would not do: leave steps unmarked, or the GPU behind.

        With `steps`, it marks that many after `warm_up` others.
        """
        activities = [ProfilerActivity.CPU] + [ProfilerActivity.CUDA] * self.target.is_gpu
        plan = schedule(wait=0, warmup=warm_up, active=steps, repeat=1) if steps else None
        return profile(activities=activities, schedule=plan, record_shapes=True, with_stack=True)

    def save(self, profiler: profile, name: str = "trace") -> None:
        raw = self.inductor_cache / "trace.json"
        profiler.export_chrome_trace(str(raw))
        text = raw.read_text()
        sources = self.inductor_cache.glob("*/*.py")
        self.store(name, text, (source for source in sources if source.stem in text))

    def store(self, name: str, trace: str, inductor_files: Iterable[Path]) -> None:
        text = without_machine(trace, self.inductor_cache)
        self.write(f"{name}.json.gz", gzip.compress(text.encode(), mtime=0))
        for source in inductor_files:
            self.write(f"{INDUCTOR_FOLDER}/{source.parent.name}/{source.name}",
                       without_machine(source.read_text(), self.inductor_cache).encode())

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
