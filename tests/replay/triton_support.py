"""Runs Triton replays in Triton's interpreter."""

import importlib
import os
from pathlib import Path

from replay_support import ReplayTest

os.environ["TRITON_INTERPRET"] = "1"  # before anything imports Triton
# Each replay forks a worker, which would import this afresh.
HEURISTICS = importlib.import_module("torch._inductor.runtime.triton_heuristics")


class TritonCase(ReplayTest):
    def source_dir(self, files: dict[str, str]) -> Path:
        folder = self.scratch / "cache"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        return folder
