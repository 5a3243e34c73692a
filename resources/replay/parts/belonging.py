# Making sure that kernel.py and baseline.py are this kernel's, and not left from another's replay.

from __future__ import annotations

import codecs
import re

from bench import FOLDER, Json, ReplayError

KERNEL_LINE = "# Belongs to kernel "


def checksum_of(data: bytes) -> str:
    """As Roofwalk computes it: FNV-1a, without regard to line ends."""
    value = 0xCBF29CE484222325
    for byte in data.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n").replace(b"\r", b""):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"


def defines_kernel(code: str, case: Json) -> bool:
    """Whether a function has the traced name, less any number that the compiler added."""
    traced = (case["triton"]["kernel"], case["calls"][0]["op"])
    # Without unique kernel names, every one of Inductor's is called triton_.
    return any(re.fullmatch(r"triton_.*" if name == "triton_" else rf"{name}(_\d\w*)?", wanted)
               for name in re.findall(r"^def (\w+)", code, re.MULTILINE) for wanted in traced)


def why_foreign(name: str, case: Json, ids: list[str]) -> str | None:
    data = (FOLDER / name).read_bytes()
    code = data.decode("utf-8-sig", errors="replace")
    if named := re.findall(rf"^{KERNEL_LINE}(\S+)", code, re.MULTILINE):
        return None if set(named) & set(ids) else "it was written for another kernel's replay"
    if case.get("leftovers", {}).get(name, {}).get("checksum") == checksum_of(data):
        return "it is left from another kernel's replay in this folder"
    if name == "kernel.py" and not defines_kernel(code, case):
        return "it defines no function of the traced kernel's name"
    return None


def require_own_files(case: Json) -> None:
    # The first release's cases have no kernel id.
    ids = [known for known in (case["triton"].get("kernel_id"), case["calls"][0]["id"]) if known]
    for name in ("kernel.py", "baseline.py"):
        if (FOLDER / name).exists() and (reason := why_foreign(name, case, ids)):
            raise ReplayError(f"{name} belongs to another kernel: {reason}. Move it away or replace"
                              f" it. If it is right after all, add the line: {KERNEL_LINE}{ids[0]}")
