# Making up for what Triton's interpreter lacks.

from __future__ import annotations

import importlib
import os
import warnings
from functools import partial
from typing import Any

import torch

LIBDEVICE_NAMES = {"nearbyint": "round", "erfcx": "special_erfcx", "fast_expf": "exp"}


def computed_by_torch(function: Any, *operands: Any) -> Any:
    """Calls `function` on the interpreter's tensors, which hold NumPy arrays."""
    model = max((operand for operand in operands if hasattr(operand, "handle")),
                key=lambda operand: int(operand.handle.data.size))
    result = function(*(torch.tensor(operand.handle.data) if hasattr(operand, "handle") else operand
                        for operand in operands))
    data = result.numpy().astype(model.handle.data.dtype)
    return type(model)(type(model.handle)(data, model.handle.dtype), model.type)


def use_interpreter() -> None:
    os.environ["TRITON_INTERPRET"] = "1"
    warnings.filterwarnings("ignore", category=RuntimeWarning, module="triton")  # of masked lanes
    # Inductor's kernels take exp and rsqrt from libdevice, which is empty without a compiler.
    libdevice = importlib.import_module("triton.language.extra.libdevice")
    for name in [name for name in vars(libdevice) if not name.startswith("_")]:
        if function := getattr(torch.ops.aten, LIBDEVICE_NAMES.get(name, name), None):
            setattr(libdevice, name, partial(computed_by_torch, function))
    # An autotuner would time its configurations on a GPU. This way it takes the first.
    autotuner: Any = importlib.import_module("triton.runtime.autotuner").Autotuner
    autotuner._bench = lambda *args, **keywords: [0.0]
