# Loading a Triton kernel, and launching it in any configuration.

from __future__ import annotations

import ast
import importlib.util
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from bench import ReplayError

Config = dict[str, Any]
# Inductor leaves out a mask when the count is a multiple of these, so larger tiles are unsafe.
INDUCTOR_TILES = {
    "XBLOCK": ("xnumel", 4096), "YBLOCK": ("ynumel", 1024), "ZBLOCK": ("znumel", 1024),
    "R0_BLOCK": ("r0_numel", 4096), "R1_BLOCK": ("r1_numel", 4096), "RBLOCK": ("rnumel", 4096)}
INDUCTOR_GRIDS = (None, "Grid1D", "Grid2D", "Grid3D", "Grid2DWithYZOverflow")


def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"replay_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise ReplayError(f"cannot import {path}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def literal_under(function: ast.FunctionDef, key: str) -> Any:
    """The first literal that the function's decorators store under `key`, if any."""
    for node in (node for decorator in function.decorator_list for node in ast.walk(decorator)):
        if isinstance(node, ast.Dict):
            for name, value in zip(node.keys, node.values):
                if isinstance(name, ast.Constant) and name.value == key:
                    try:
                        return ast.literal_eval(value)
                    except ValueError:
                        return None
    return None


def load_kernel(source: str, name: str, scratch: Path) -> tuple[ast.FunctionDef, Any]:
    """The kernel's syntax and its plain triton.jit form, without the autotuner around it."""
    tree = ast.parse(source)
    kernels = [node for node in tree.body if isinstance(node, ast.FunctionDef)
               and any("jit" in ast.unparse(decorator)[:12] for decorator in node.decorator_list)]
    if not kernels:
        raise ReplayError("kernel.py has no @triton.jit function.")
    function = next((kernel for kernel in kernels if kernel.name == name), kernels[-1])
    unwanted = [node for node in (*function.decorator_list, *tree.body)
                if re.match(r"triton_heuristics\.|(triton\.)?autotune\(|triton_helpers\.set_driver",
                            ast.unparse(node))]
    lines = source.split("\n")
    for node in unwanted:
        for line in range(node.lineno - 1, node.end_lineno or node.lineno):
            lines[line] = ""
    # Triton reads a kernel's text from its file.
    (scratch / "kernel.py").write_text("\n".join(lines), encoding="utf-8")
    return function, getattr(import_file(scratch / "kernel.py"), function.name)


class Launcher:
    """Launches a Triton kernel on the traced arguments, in any configuration."""

    def __init__(self, function: ast.FunctionDef, kernel: Any, values: list[Any], traced: Config):
        self.kernel = kernel
        names = [parameter.arg for parameter in function.args.args]
        constants = [parameter.arg for parameter in function.args.args
                     if parameter.annotation and "constexpr" in ast.unparse(parameter.annotation)]
        # Constants are keyed by name, or in older versions by position.
        fixed = {names[key] if isinstance(key, int) else key: value
                 for key, value in (literal_under(function, "constants") or {}).items()}
        grid_type = literal_under(function, "grid_type")
        self.generated = "xnumel" in names and grid_type in INDUCTOR_GRIDS
        if not self.generated and grid_type not in (None, "FixedGrid"):
            raise ReplayError(f"Inductor's launch scheme {grid_type} is not supported.")
        # Any other kernel was given its grid after its own arguments.
        self.traced_grid = [] if self.generated else values[-3:]
        values = values if self.generated else values[:-3]
        # Which parameters are passed at launch has changed between versions of PyTorch.
        forms = ([name for name in names if name not in left_out]
                 for left_out in (constants, [*constants, *fixed], list(traced), []))
        passed = next((form for form in forms if len(form) == len(values)), None)
        if passed is None:
            raise ReplayError(f"{function.name} does not take the arguments in the trace.")
        self.arguments = {**fixed, **dict(zip(passed, values))}
        self.base = {"num_warps": 4, "num_stages": 1 if self.generated else 3}
        for name in constants:
            if name in traced or name in self.arguments:
                self.base[name] = traced.get(name, self.arguments.pop(name, None))
            elif name in INDUCTOR_TILES and self.generated:
                self.base[name] = min(128, self.largest_tile(name))
            elif name not in names[len(names) - len(function.args.defaults):]:
                raise ReplayError(f"the trace does not give {name}; pass --set {name}=VALUE.")
        self.base.update({key: traced[key] for key in ("num_warps", "num_stages") if key in traced})
        if torch.version.hip:
            self.base.update(traced)  # waves_per_eu and other options of AMD's compiler

    def largest_tile(self, name: str) -> int:
        count, limit = INDUCTOR_TILES[name] if self.generated else ("", 4096)
        return int(min(limit, 1 << (self.arguments.get(count, limit) - 1).bit_length()))

    def tiles(self) -> list[str]:
        return [name for name, value in self.base.items()
                if re.search("BLOCK|TILE", name.upper()) and type(value) is int]

    def choices(self) -> Iterator[tuple[str, list[int]]]:
        for name in self.tiles():
            sizes = (self.base[name] * 2 ** step // 8 for step in range(7))
            yield name, [size for size in sizes if 1 <= size <= self.largest_tile(name)]
        yield "num_warps", [1, 2, 4, 8, 16]
        yield "num_stages", [1, 2, 3, 4]

    def grid(self, config: Config) -> list[int]:
        if self.generated:
            return [-(-self.arguments[f"{axis}numel"] // config.get(f"{axis.upper()}BLOCK", 1))
                    for axis in "xyz" if f"{axis}numel" in self.arguments]
        # An axis of the grid that is some size over some tile is taken to be computed so. A wrong
        # guess shows as a wrong result.
        sizes = [value for value in self.arguments.values() if type(value) is int]
        sizes += [size for value in self.arguments.values() if isinstance(value, torch.Tensor)
                  for size in (value.numel(), *value.shape)]
        return [next((-(-size // config[tile]) for tile in self.tiles() for size in sizes
                      if -(-size // self.base[tile]) == blocks and size >= self.base[tile]), blocks)
                for blocks in self.traced_grid]

    def bound(self, config: Config) -> Callable[[], object]:
        launch, arguments = self.kernel[tuple(self.grid(config))], {**self.arguments, **config}
        return lambda: launch(**arguments)
