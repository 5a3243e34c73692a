"""A recording's folder, which ranks share without talking to each other."""

from __future__ import annotations

import contextlib
import gzip
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ._pytorch import STEP_MARK, Job
from ._triton import Kernels

# Roofwalk looks for source in whatever lies beside a trace and has "inductor" in its name.
_SOURCE_PREFIX = "inductor-"
_OURS = re.compile(rf"rank(\d+)(?:-\d+)?\.json\.gz|{_SOURCE_PREFIX}rank(\d+)(?:-\d+)?")
_READ_AS_TRACES = (".json", ".gz", ".zst", ".db", ".sqlite", ".nsys-rep")
_GPU_KERNEL = re.compile(rb'"cat": ?"kernel"')
_UNFINISHED_MARK = b'"After the last whole step"'
_CHUNK_BYTES = 1 << 20
_GZIP_LEVEL = 3  # the loop waits meanwhile
# What is older than this was not written by another rank of this job.
_IMPORT_TIME = time.time()


@dataclass
class Written:
    trace: Path
    has_gpu_kernels: bool = False
    kernels: int = 0  # whose source was copied
    problems: list[str] = field(default_factory=list)


def prepare(folder: Path, job: Job, overwrite: bool) -> None:
    """Raises OSError unless the folder can be written, and will hold only this job's traces."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _drafts_in(folder).cleanup()
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise OSError(error.errno, f"Cannot record into {folder}: {reason}") from None
    entries = sorted(folder.iterdir())
    for entry in entries:
        if _is_foreign_trace(entry):
            raise FileExistsError(f"{folder} holds {entry.name}, which Roofwalk would read as "
                                  "part of the recording. Name a folder of its own.")
    for entry in entries:
        if not _is_earlier(entry, job):
            continue
        if not overwrite:
            raise FileExistsError(f"{folder} holds an earlier recording's {entry.name}. "
                                  "Name another folder, or pass overwrite=True.")
        _remove(entry)


def _drafts_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """Hidden, so Roofwalk passes over it even if a killed process leaves it behind."""
    return tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder)


def _is_foreign_trace(entry: Path) -> bool:
    return (entry.suffix.lower() in _READ_AS_TRACES and not entry.name.startswith(".")
            and not _OURS.fullmatch(entry.name) and entry.is_file())


def _is_earlier(entry: Path, job: Job) -> bool:
    match = _OURS.fullmatch(entry.name)
    if not match:
        return False
    rank = int(match[1] or match[2])
    if rank == job.rank or rank not in job.recording_ranks:
        return True
    try:
        return entry.lstat().st_mtime < _IMPORT_TIME
    except FileNotFoundError:  # another rank has just removed it
        return False


def _remove(entry: Path) -> None:
    while os.path.lexists(entry):
        with contextlib.suppress(FileNotFoundError):  # other ranks are removing it too
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()


def write(folder: Path, rank: int, export: Callable[[Path], None],
          unfinished_step: int) -> Written:
    """Nothing has its name before it is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with _drafts_in(folder) as drafts:
        plain, packed, sources = (Path(drafts, name) for name in ("plain", "packed", "sources"))
        export(plain)
        kernels, has_gpu_kernels = _pack(plain, packed, unfinished_step)
        written = _publish(packed, folder, rank)
        written.has_gpu_kernels = has_gpu_kernels
        try:
            copied, missing = kernels.copy_source(sources)
            if sources.exists():
                name = written.trace.name.removesuffix(".json.gz")
                sources.rename(folder / f"{_SOURCE_PREFIX}{name}")
        except Exception as error:  # the trace is good without it
            written.problems.append(f"Triton source was not copied ({error})")
        else:
            written.kernels = len(copied)
            if missing:
                more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
                written.problems.append(f"no source was found for {min(missing)}{more}")
    return written


def _pack(plain: Path, packed: Path, unfinished_step: int) -> tuple[Kernels, bool]:
    """Returns the trace's Triton kernels, and whether any kernel ran on a GPU.

    Works on the text, as a trace can be gigabytes long and is not always valid JSON.
    """
    kernels = Kernels()
    has_gpu_kernels = False
    # A mark opens before anyone knows whether another step will come, and cannot be taken back.
    mark = f'"{STEP_MARK.format(unfinished_step)}"'.encode()
    ending = b""
    with plain.open("rb") as source, packed.open("wb") as target:
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, target) as compressed:
            while chunk := source.read(_CHUNK_BYTES) + source.readline():
                kernels.note(chunk)
                has_gpu_kernels = has_gpu_kernels or bool(_GPU_KERNEL.search(chunk))
                compressed.write(chunk.replace(mark, _UNFINISHED_MARK))
                ending = chunk.rstrip()[-1:] or ending
        target.flush()
        os.fsync(target.fileno())
    if ending != b"}":  # PyTorch raises nothing when its writes fail
        raise OSError("PyTorch wrote only part of the trace. Is the disk full?")
    return kernels, has_gpu_kernels


def _publish(packed: Path, folder: Path, rank: int) -> Written:
    trace = folder / f"rank{rank}.json.gz"
    try:
        os.link(packed, trace)  # unlike a rename, this never replaces a file
        return Written(trace)
    except OSError:  # the name is taken, or the file system has no links
        written = Written(trace)
    if trace.exists():
        written = Written(folder / f"rank{rank}-{os.getpid()}.json.gz",
                          problems=[f"another process has written {trace.name}, so set RANK"])
    packed.rename(written.trace)
    return written
