# The PyTorch ops that Inductor says it fused.

from __future__ import annotations

import ast
import json
import re
from collections.abc import Callable
from typing import Any

import torch

from bench import Bench, Json, ReplayError
from inputs import make_tensor

FRAGMENT_INPUT = re.compile(r'%(\w+) : Tensor "(\w+)(\[[\d, ]*\])(\[[\d, ]*\]).*PlaceHolder')
FRAGMENT_CALL = re.compile(
    r"%(\w+) : .*call_function\[target=([\w.]+)\]\(args = (.*), kwargs = (.*)\)")
SHORT_DTYPES = {"b8": "bool", "f8": "float8_", "f": "float", "bf": "bfloat", "i": "int",
                "u": "uint", "c": "complex"}


def long_dtype(short: str) -> str:
    """A graph's "bf16" is torch.bfloat16."""
    return next((long + short[len(start):] for start, long in SHORT_DTYPES.items()
                 if short.startswith(start)), short)


def fragment_value(node: ast.AST, results: Json) -> Any:
    """An argument in a graph fragment: a literal, an earlier result or a constant of torch's."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return [fragment_value(item, results) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {ast.unparse(key): fragment_value(value, results)
                for key, value in zip(node.keys, node.values) if key}
    text = ast.unparse(node)
    if isinstance(node, ast.Attribute):
        value = getattr(torch, node.attr, None)
        if isinstance(value, (torch.dtype, torch.layout, torch.memory_format)):
            return value
    if text.lstrip("-") in ("inf", "nan"):
        return float(text)
    if isinstance(node, ast.Name):  # strings are written without quotes
        return results[text] if text.startswith("_node_") else text
    return ast.literal_eval(node)


def fragment_baseline(fragment: list[str], bench: Bench) -> Callable[[], object]:
    """The PyTorch ops that Inductor says it fused, from the comment above its kernel."""
    inputs: Json = {"_node_device": bench.device}
    program = []
    for line in fragment:
        if found := FRAGMENT_INPUT.match(line):
            name, short, shape, strides = found.groups()
            spec = {"dtype": long_dtype(short), "shape": json.loads(shape),
                    "strides": json.loads(strides)}
            inputs[f"_node_{name}"] = make_tensor(spec, bench.device, integers=range(1))
        elif found := FRAGMENT_CALL.match(line):
            name, target, args, keywords = found.groups()
            op = re.fullmatch(r"torch\.ops\.(aten|prims)\.(\w+)\.(\w+)", target)
            if not op and target != "operator.getitem":
                raise ReplayError(f"it calls {target}")
            function = getattr(getattr(getattr(torch.ops, op[1]), op[2]), op[3]) if op else None
            text = re.sub(r"device: [\w:]+", "device: %device", f"{args}, {keywords}")
            syntax = ast.parse(f"({text})".replace("%", "_node_"), mode="eval").body
            program.append((f"_node_{name}", function, syntax))

    # Each argument is worked out once, so the timed calls read the first run's results: the same
    # traffic, without the parsing.
    results, calls = dict(inputs), []
    for name, function, syntax in program:
        args, keywords = fragment_value(syntax, results)
        results[name] = function(*args, **keywords) if function else args[0][args[1]]
        if function:
            calls.append((function, args, keywords))
    if not calls:
        raise ReplayError("it has no ops")
    return lambda: [function(*args, **keywords) for function, args, keywords in calls]
