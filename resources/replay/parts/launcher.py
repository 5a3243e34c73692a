# Loading a Triton kernel, and launching it in any configuration.

from __future__ import annotations

import ast
import importlib.util
import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from bench import Json, ReplayError
from grids import Config, GENERATED_GRIDS, generated_grid, precomputed_grid, rescaled_grid, tiles_of

# Inductor leaves out a mask when the count is a multiple of these, so larger tiles are unsafe.
INDUCTOR_TILES = {
    "XBLOCK": ("xnumel", 4096), "YBLOCK": ("ynumel", 1024), "ZBLOCK": ("znumel", 1024),
    "R0_BLOCK": ("r0_numel", 4096), "R1_BLOCK": ("r1_numel", 4096), "RBLOCK": ("rnumel", 4096)}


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


@dataclass
class Launcher:
    """Runs a Triton kernel on the traced inputs, in any configuration."""

    bound: Callable[[Config], Callable[[], object]]
    base: Config  # as traced
    arguments: Json  # by name
    largest_tiles: dict[str, int] = field(default_factory=dict)
    authors_configs: list[Config] = field(default_factory=list)

    def choices(self) -> Iterator[tuple[str, list[int]]]:
        for name in tiles_of(self.base):
            sizes = (self.base[name] * 2 ** step // 8 for step in range(7))
            yield name, [size for size in sizes if 1 <= size <= self.largest_tiles.get(name, 4096)]
        yield "num_warps", [1, 2, 4, 8, 16]
        yield "NUM_STAGES" if "NUM_STAGES" in self.base else "num_stages", [1, 2, 3, 4]


def named_arguments(function: ast.FunctionDef, constants: list[str], values: list[Any],
                    traced: Config) -> Json:
    names = [parameter.arg for parameter in function.args.args]
    # Constants are keyed by name, or in older versions by position.
    fixed = {names[key] if isinstance(key, int) else key: value
             for key, value in (literal_under(function, "constants") or {}).items()}
    # Which parameters are passed at launch has changed between versions of PyTorch.
    forms = ([name for name in names if name not in left_out]
             for left_out in (constants, [*constants, *fixed], list(traced), []))
    passed = next((form for form in forms if len(form) == len(values)), None)
    if passed is None:
        raise ReplayError(f"{function.name} does not take the arguments in the trace.")
    return {**fixed, **dict(zip(passed, values))}


def inductor_tile_limits(function: ast.FunctionDef, arguments: Json) -> dict[str, int]:
    limits = {name: min(limit, 1 << (arguments.get(count, limit) - 1).bit_length())
              for name, (count, limit) in INDUCTOR_TILES.items()}
    # A program of a mix-order reduction steps through so many rows. They size its workspace.
    if rows := literal_under(function, "RSPLIT_SIZE"):
        limits["XBLOCK"] = rows & -rows
    return limits


def unrecorded_settings(function: ast.FunctionDef, limits: dict[str, int]) -> Config:
    """For a generated kernel in a trace too old to have them."""
    settings = {name: min(128, limit) for name, limit in limits.items()}
    if rows := literal_under(function, "RSPLIT_SIZE"):
        settings.update(RSPLIT_SIZE=rows, NUM_STAGES=1)
    return settings


def base_config(function: ast.FunctionDef, constants: list[str], known: Config) -> Config:
    parameters = function.args.args
    optional = [each.arg for each in parameters[len(parameters) - len(function.args.defaults):]]
    for name in constants:
        if name not in known and name not in optional:
            raise ReplayError(f"the trace does not give {name}; pass --set {name}=VALUE.")
    return {name: known[name] for name in ("num_warps", "num_stages", *constants) if name in known}


def tile_volume(config: Config) -> int:
    return int(math.prod(config[name] for name in tiles_of(config)))


def kernel_launcher(function: ast.FunctionDef, kernel: Any, values: list[Any],
                    traced: Config) -> Launcher:
    grid_type = literal_under(function, "grid_type")
    generated = grid_type in GENERATED_GRIDS and any(
        parameter.arg == "xnumel" for parameter in function.args.args)
    if not generated and grid_type not in (None, "FixedGrid", "PrecomputedGrid"):
        raise ReplayError(f"Inductor's launch scheme {grid_type} is not supported.")
    candidates = literal_under(function, "precomputed_grids") or []
    # After its own arguments, any other kernel was given its grid, or the sizes that decide it.
    extras = literal_under(function, "extra_launcher_args") if candidates else (
        [] if generated else ["x", "y", "z"])
    own = len(values) - len(extras)
    sizes = dict(zip(extras, values[own:]))
    constants = [parameter.arg for parameter in function.args.args
                 if parameter.annotation and "constexpr" in ast.unparse(parameter.annotation)]
    arguments = named_arguments(function, constants, values[:own], traced)
    limits = inductor_tile_limits(function, arguments) if generated else {}
    authors = [candidate["config"] for candidate in candidates]
    guessed = unrecorded_settings(function, limits) if generated else next(iter(authors), {})
    base = base_config(function, constants, {
        "num_warps": 4, "num_stages": 1 if generated else 3, **guessed, **arguments, **traced})
    if torch.version.hip:
        base.update(traced)  # waves_per_eu and other options of AMD's compiler

    def grid(config: Config) -> list[int]:
        if generated:
            return generated_grid(grid_type, arguments, config)
        if not candidates:
            return rescaled_grid(values[own:], arguments, base, config)
        # Other tiles are scaled from the smallest, whose many programs leave least to guess.
        finest = min(authors, key=tile_volume)
        return precomputed_grid(candidates, sizes, config) or rescaled_grid(
            precomputed_grid(candidates, sizes, finest) or [], arguments, finest, config)

    def bound(config: Config) -> Callable[[], object]:
        launch, every = kernel[tuple(grid(config))], {**arguments, **config}

        def run() -> None:
            launch(**every)

        return run

    return Launcher(bound, base, arguments, limits, [{**base, **config} for config in authors])
