"""Finds the source of the Triton kernels that a trace names."""

from __future__ import annotations

import gc
import itertools
import linecache
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

# Triton names a kernel after its function, to which ROCm may add a suffix.
_EVENT_NAME = re.compile(rb'"name": ?"(\w+)(?:\.kd| \[clone \.kd\])?"')
_KERNEL_FILE = re.compile(rb'"kernel_file": ?"([^"\n]+\.py)"')
_CACHE_FILE = re.compile(r"c[a-z0-9]{51}\.py")
# In a kernel's own file, or in the wrapper of its graph.
_DEFINITION = re.compile(r"^def (\w+)\(|^(\w+) = async_compile\.triton\(", re.MULTILINE)


@dataclass
class Kernels:
    names: set[str] = field(default_factory=set)  # of all events that could be Triton kernels
    files: set[Path] = field(default_factory=set)  # which Inductor records with each launch

    def note(self, lines: bytes) -> None:
        self.names.update(name.decode() for name in set(_EVENT_NAME.findall(lines)))
        self.files.update(Path(os.fsdecode(file)) for file in set(_KERNEL_FILE.findall(lines)))

    def copy_source(self, folder: Path) -> tuple[set[str], set[str]]:
        """Returns the kernels whose source was copied, and Inductor's whose source is gone."""
        # A wrapper says which ops each kernel stands for, and is all there is to go by in a GPU
        # graph, whose kernels have no launches.
        copied = self._copy_from_cache(self.files, folder)
        by_hand = self.names - copied  # Inductor's copy of a user's kernel is the one that ran
        copied |= self._copy_from_cache(_loaded_wrappers(), folder, "async_compile.triton(")
        for code in _hand_written(by_hand):
            # As Triton read it: this also holds a notebook's cells.
            text = "".join(linecache.getlines(code.co_filename))
            if text:
                stem = re.sub(r"\W", "_", Path(code.co_filename).stem)
                _write(folder / f"{stem}-{zlib.crc32(text.encode()):08x}.py", text)
                copied.add(code.co_name)
        generated = {name for name in self.names if re.fullmatch(r"triton_\w+_\d+", name)}
        return copied - {"triton_"}, generated - copied

    def _copy_from_cache(self, files: Iterable[Path], folder: Path, sign: str = "") -> set[str]:
        copied: set[str] = set()
        for file in files:
            try:
                text = file.read_text(encoding="utf-8")
            except OSError:  # the cache was cleared meanwhile
                continue
            defined = self.names.intersection(map("".join, _DEFINITION.findall(text)))
            if sign in text and (defined or file in self.files):
                _write(folder / file.name[1:3] / file.name, text)  # as the cache lays it out
                copied |= defined
        return copied


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def _namespaces() -> list[dict[str, Any]]:
    """Of the loaded modules. Lazy ones are of other types, and a look would load them."""
    return [vars(module) for module in list(sys.modules.values()) if type(module) is ModuleType]


def _loaded_wrappers() -> set[Path]:
    """Only this process's, as the cache holds other programs' kernels under the same names."""
    files = (str(names.get("__file__")) for names in _namespaces() if "call" in names)
    return {file for file in map(Path, files) if _CACHE_FILE.fullmatch(file.name)}


def _hand_written(names: set[str]) -> Iterator[CodeType]:
    kernels = [kernel for kernel in _jit_functions() if kernel.fn.__name__ in names
               and not _CACHE_FILE.fullmatch(Path(kernel.fn.__code__.co_filename).name)]
    # Libraries reuse names such as `_fwd_kernel`. Triton hashes a function as it compiles it.
    compiled = {kernel.fn.__name__ for kernel in kernels if getattr(kernel, "hash", None)}
    return (kernel.fn.__code__ for kernel in kernels
            if getattr(kernel, "hash", None) or kernel.fn.__name__ not in compiled)


def _jit_functions() -> Iterable[Any]:
    jit = sys.modules.get("triton.runtime.jit")
    if jit is None:
        return []
    # The collector knows of those made inside functions, but not of any after `gc.freeze()`.
    in_modules = (value for names in _namespaces() for value in list(names.values()))
    found = {}
    for value in itertools.chain(gc.get_objects(), in_modules):
        # `isinstance` would ask each object for its class, which proxies answer with side effects.
        if issubclass(type(value), jit.KernelInterface) and hasattr(value, "fn"):
            while isinstance(value.fn, jit.KernelInterface):  # autotuners and heuristics
                value = value.fn
            if hasattr(value.fn, "__code__"):
                found[id(value)] = value
    return found.values()
