"""Profiles steps, times them by the wall clock, and stores the traces."""

import gzip
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from torch.profiler import ProfilerActivity, profile, schedule

from anonymous import INDUCTOR_FOLDER, without_machine
from target import Step, Target

WARM_UP_STEPS = 10
PROFILER_WARM_UP_STEPS = 2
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

    def profiler(self, stacks: bool = True, memory: bool = False, steps: int | None = None,
                 warm_up: int = PROFILER_WARM_UP_STEPS) -> profile:
        """With `steps`, it marks that many after `warm_up` others. Without, it marks none."""
        activities = [ProfilerActivity.CPU] + [ProfilerActivity.CUDA] * self.target.is_gpu
        plan = schedule(wait=0, warmup=warm_up, active=steps, repeat=1) if steps else None
        return profile(activities=activities, schedule=plan, record_shapes=True,
                       with_stack=stacks, profile_memory=memory)

    def record(self, step: Step, name: str = "trace", steps: int = RECORDED_STEPS,
               cold: bool = False, stacks: bool = True, memory: bool = False) -> list[float]:
        """Each step ends with a wait for the GPU. Returns the times of all but the first."""
        if not cold:
            self.warm_up(step)
        unrecorded = 0 if cold else PROFILER_WARM_UP_STEPS
        with self.profiler(stacks, memory, steps, unrecorded) as profiler:
            ends = []
            for number in range(unrecorded + steps):
                if number:
                    profiler.step()
                step()
                self.target.finish()
                ends.append(time.perf_counter())
        self.save(profiler, name)
        return [(end - previous) * 1e6 for previous, end in pairwise(ends[unrecorded:])]

    def save(self, profiler: profile, name: str = "trace") -> None:
        """Writes the trace, and beside it the files of Inductor's that it names."""
        raw = self.inductor_cache / "trace.json"
        profiler.export_chrome_trace(str(raw))
        text = without_machine(raw.read_text(), self.inductor_cache)
        self.write(f"{name}.json.gz", gzip.compress(text.encode(), mtime=0))
        for source in self.inductor_cache.glob("*/*.py"):
            if source.stem in text:
                self.write(f"{INDUCTOR_FOLDER}/{source.relative_to(self.inductor_cache)}",
                           without_machine(source.read_text(), self.inductor_cache).encode())

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
