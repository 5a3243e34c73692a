# Trying a Triton kernel's settings.

from __future__ import annotations

import math
from collections.abc import Iterator

import torch

from bench import Bench, Json, ReplayError, first_line, relative_error, tensors_in, tolerance
from binding import KernelRun
from grids import Config
from launcher import Launcher


def time_of(row: Json) -> float:
    return float(row["time_us"] or math.inf)


def same_bytes(first: torch.Tensor, second: torch.Tensor) -> bool:
    first, second = (tensor.contiguous().flatten().view(torch.uint8) for tensor in (first, second))
    return bool(torch.equal(first, second))


class Trials:
    """Runs configurations from the same inputs, and holds them to the traced one's results."""

    def __init__(self, launcher: Launcher, bench: Bench):
        self.launcher, self.bench = launcher, bench
        self.buffers = tensors_in(list(launcher.arguments.values()))
        # Through the storage, as an expanded tensor cannot be written to.
        self.pristine = [buffer.untyped_storage().clone() for buffer in self.buffers]
        try:
            self.wanted = [result.clone() for result in self.results(launcher.base)]
        except Exception as error:  # Triton's compile and resource errors share no base
            raise ReplayError(f"the kernel does not run on {bench.name}: {error}") from error

    def restore(self) -> None:
        for buffer, contents in zip(self.buffers, self.pristine):
            buffer.untyped_storage().copy_(contents)

    def results(self, config: Config) -> list[torch.Tensor]:
        self.restore()
        # This fills what an op allocates, which could still hold an earlier run's right results.
        torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            return self.buffers + tensors_in(self.launcher.bound(config)())
        finally:
            torch.use_deterministic_algorithms(False)

    def is_right(self, config: Config) -> bool:
        return all(same_bytes(got, wanted) or relative_error(got, wanted) <= tolerance(wanted.dtype)
                   for got, wanted in zip(self.results(config), self.wanted))

    def measure(self, config: Config) -> Json:
        row = {"config": config, "time_us": None, "problem": None}
        try:
            if config != self.launcher.base and not self.is_right(config):
                return {**row, "problem": "wrong result"}
            return {**row, "time_us": self.bench.time_us(self.launcher.bound(config))}
        except Exception as error:
            return {**row, "problem": first_line(error)}

    def is_sound(self) -> bool:
        """A fault can spoil the GPU's context, and a stray write the inputs kept here."""
        try:
            return self.is_right(self.launcher.base)
        except Exception:
            return False

    def traced_run(self) -> KernelRun:
        """Leaves the arguments as they were before it."""
        self.restore()
        names = {id(value): name for name, value in self.launcher.arguments.items()}
        before = {names.get(id(buffer), f"buffer {slot}"): buffer
                  for slot, buffer in enumerate(self.buffers)}
        written = {name: after for (name, buffer), after in zip(before.items(), self.wanted)
                   if not same_bytes(buffer, after)}
        for slot, result in enumerate(self.wanted[len(before):]):
            written[f"result {slot}"] = result
        return KernelRun(before, written, [value for value in self.launcher.arguments.values()
                                           if type(value) is int])


def configs_to_try(launcher: Launcher, rows: list[Json], passes: int) -> Iterator[Config]:
    """The author's, then each setting in turn with the best of the others, as `rows` grows."""
    yield from launcher.authors_configs
    for name, options in [*launcher.choices()] * passes:
        best = min(rows, key=time_of)["config"]
        yield from ({**best, name: option} for option in options)
