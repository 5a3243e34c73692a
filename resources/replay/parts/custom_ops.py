# A kernel that an op launches, as under torch.library.triton_op.
#
# The trace has the op's arguments and not the kernel's. So the op is what runs, and its launches of
# the kernel are intercepted to change their settings.

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from typing import Any

import torch

from bench import Bench, FOLDER, Json, ReplayError
from calling import traced_form
from grids import Config, rescaled_grid, tiles_of
from launcher import Launcher, import_file


def is_registered(op: str) -> bool:
    namespace, _, name = op.partition("::")
    return bool(name) and hasattr(getattr(torch.ops, namespace), name)


class Interceptor:
    def __init__(self, name: str, bench: Bench):
        self.name = name
        self.traced: Config = {}  # of the last launch before `config` was set
        self.config: Config = {}
        module, kind = (("jit", "JITFunction") if bench.on_gpu
                        else ("interpreter", "InterpretedFunction"))
        kernels = getattr(importlib.import_module(f"triton.runtime.{module}"), kind)
        self.run = kernels.run
        kernels.run = lambda kernel, *args, **keywords: self.launch(kernel, args, keywords)

    def launch(self, kernel: Any, args: tuple[Any, ...], keywords: Json) -> Any:
        if kernel.fn.__name__ != self.name:
            return self.run(kernel, *args, **keywords)
        given = {**dict(zip(kernel.arg_names, args)), **keywords}
        if not self.config:
            constants = {name: given.get(name, parameter.default) for name, parameter
                         in inspect.signature(kernel.fn).parameters.items()
                         if "constexpr" in str(parameter.annotation)}
            self.traced = {"num_warps": given.get("num_warps", 4),
                           "num_stages": given.get("num_stages", 3),
                           **{name: constants[name] for name in tiles_of(constants)}}
        elif all(given.get(name, value) == value for name, value in self.traced.items()):
            if not callable(given["grid"]):
                given["grid"] = tuple(rescaled_grid(given["grid"], given, self.traced, self.config))
            given.update(self.config)
        return self.run(kernel, **given)


def op_launcher(case: Json, make_inputs: Callable[[], list[Any]], overrides: Config,
                bench: Bench) -> Launcher:
    call, name = case["calls"][0], case["triton"]["kernel"]
    if not is_registered(call["op"]) and (FOLDER / "kernel.py").exists():
        import_file(FOLDER / "kernel.py")
    if not is_registered(call["op"]):
        raise ReplayError(f"nothing here defines {call['op']}. Name the module that does with "
                          "--import, or save it as kernel.py.")
    interceptor, run = Interceptor(name, bench), traced_form(call)
    run(make_inputs())  # which may autotune, and so update its inputs many times
    if not interceptor.traced:
        raise ReplayError(f"{call['op']} does not launch {name} on these inputs.")
    bench.note(f"Times here are of the whole of {call['op']}, while the trace's leaves out any of "
               "its kernels that are of another category.")
    bench.note("The row marked as traced has the settings that the op chooses here.")
    values = make_inputs()

    def bound(config: Config) -> Callable[[], object]:
        interceptor.config = config
        return lambda: run(values)

    return Launcher(bound, {**interceptor.traced, **overrides},
                    {f"argument {slot}": value for slot, value in enumerate(values)})
