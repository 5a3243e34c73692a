# How many programs a launch needs, as PyTorch's _inductor/runtime/triton_heuristics.py has it.

from __future__ import annotations

import math
import re
from typing import Any

import torch

from bench import Json

Config = dict[str, Any]
MOST_Y_PROGRAMS = 65535
# Older kernels name no grid type, and their y always overflowed into z.
GENERATED_GRIDS = (None, "Grid1D", "Grid2D", "Grid3D", "Grid2DWithYZOverflow", "BatchMatmulGrid3D",
                   "MixOrderReductionGrid")


def divided_up(count: int, size: int) -> int:
    return -(-count // size)


def tiles_of(config: Config) -> list[str]:
    return [name for name, value in config.items()
            if re.search("BLOCK|TILE", name.upper()) and type(value) is int]


def generated_grid(grid_type: str | None, arguments: Json, config: Config) -> list[int]:
    if grid_type == "MixOrderReductionGrid":
        return [divided_up(arguments["xnumel"], config["RSPLIT_SIZE"])]
    grid = [divided_up(arguments[f"{axis}numel"], config.get(f"{axis.upper()}BLOCK", 1))
            for axis in "xyz" if f"{axis}numel" in arguments]
    if len(grid) == 2 and grid_type != "Grid2D":
        layers = max(1, divided_up(grid[1], MOST_Y_PROGRAMS))
        return [grid[0], divided_up(grid[1], layers), layers]
    return grid[::-1] if grid_type == "BatchMatmulGrid3D" else grid


def precomputed_grid(candidates: list[Json], sizes: Json, config: Config) -> list[int] | None:
    """The grid of one of the author's configurations, whatever its warps and stages."""
    for candidate in candidates:
        if all(config.get(name, value) == value for name, value in candidate["config"].items()
               if name not in ("num_warps", "num_stages")):
            # The expressions are part of kernel.py, which is run in any case.
            return [eval(str(size), {"math": math, **sizes}) for size in candidate["python"]]
    return None


def rescaled_grid(grid: list[int], arguments: Json, traced: Config, config: Config) -> list[int]:
    """An axis that is some size over some tile is taken to be computed so.

    A wrong guess shows as a wrong result.
    """
    sizes = [size for name, size in arguments.items() if type(size) is int and name not in traced]
    sizes += [size for value in arguments.values() if isinstance(value, torch.Tensor)
              for size in (value.numel(), *value.shape)]
    return [next((divided_up(size, config[tile]) for tile in tiles_of(traced) for size in sizes
                  if divided_up(size, traced[tile]) == blocks and size >= traced[tile]), blocks)
            for blocks in grid]
