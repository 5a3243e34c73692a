"""The device that a workload runs on."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

Step = Callable[[], object]
CPU_SHRINK = 32


class NeedsGpu(Exception):
    """The rest of this recording has no form on a CPU."""


@dataclass(frozen=True)
class Target:
    device: str

    @property
    def is_gpu(self) -> bool:
        return self.device != "cpu"

    def require_gpu(self, feature: str) -> None:
        if not self.is_gpu:
            raise NeedsGpu(feature)

    def size(self, on_gpu: int) -> int:
        """A CPU only checks that the code runs, so its tensors are small."""
        return on_gpu if self.is_gpu else max(2, on_gpu // CPU_SHRINK)

    def random(self, *shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
        return torch.randn(*shape, dtype=dtype, device=self.device)

    def autocast(self, enabled: bool = True) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled)

    def finish(self) -> None:
        if self.is_gpu:
            torch.cuda.synchronize()
