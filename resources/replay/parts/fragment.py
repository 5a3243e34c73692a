# Reading the "Graph fragment" comment, in which Inductor lists the nodes behind a kernel.

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from bench import Json, ReplayError, aten
from inputs import dtype_named

FRAGMENT_LAYOUT = re.compile(r'%\w+ : Tensor "(\w+)(\[.*?\])(\[.*?\])')
FRAGMENT_CALL = re.compile(
    r"%\w+ : .*call_function\[target=([\w.]+)\]\(args = (.*), kwargs = (.*)\)")
SHORT_DTYPES = {"b8": "bool", "f8": "float8_", "f": "float", "bf": "bfloat", "i": "int",
                "u": "uint", "c": "complex"}
SIZE_ARITHMETIC: Json = {"Add": operator.add, "Sub": operator.sub, "Mult": operator.mul,
                         "FloorDiv": operator.floordiv, "Mod": operator.mod, "Pow": operator.pow,
                         "Max": max, "Min": min}
SHAPE_SLOTS = {"reshape": 1, "view": 1, "expand": 1, "full": 0}


class Reference(str):
    """An argument that stands for the value of the node of this name."""


def resolved(argument: Any, values: Json) -> Any:
    if isinstance(argument, list):
        return [resolved(item, values) for item in argument]
    return values[argument] if isinstance(argument, Reference) else argument


def references_in(argument: Any) -> Iterator[str]:
    if isinstance(argument, Reference):
        yield argument
    elif isinstance(argument, list):
        for item in argument:
            yield from references_in(item)


def size_of(size: ast.AST, symbols: dict[str, int]) -> int:
    if isinstance(size, ast.Name):
        return symbols[size.id]
    if isinstance(size, ast.BinOp):
        name, operands = type(size.op).__name__, [size.left, size.right]
    elif isinstance(size, ast.Call):
        name, operands = ast.unparse(size.func), size.args
    else:
        return int(ast.literal_eval(size))
    if name not in SIZE_ARITHMETIC:
        raise ReplayError(f"the size {ast.unparse(size)} cannot be worked out")
    return int(SIZE_ARITHMETIC[name](*(size_of(operand, symbols) for operand in operands)))


@dataclass(frozen=True)
class Layout:
    """With dynamic shapes, sizes are expressions in symbols such as s27."""

    dtype: torch.dtype
    sizes: list[ast.expr]
    steps: list[ast.expr]

    def symbols(self) -> set[str]:
        return {part.id for size in (*self.sizes, *self.steps) for part in ast.walk(size)
                if isinstance(part, ast.Name) and part.id not in SIZE_ARITHMETIC}

    def shape(self, symbols: dict[str, int]) -> list[int]:
        return [size_of(size, symbols) for size in self.sizes]

    def strides(self, symbols: dict[str, int]) -> list[int]:
        return [size_of(step, symbols) for step in self.steps]


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    op: str  # "add" for aten.add.Tensor; empty where nothing is launched: an input or a view
    function: Callable[..., Any]
    args: list[Any] = field(default_factory=list)
    keywords: Json = field(default_factory=dict)

    @property
    def reads(self) -> list[str]:
        return list(references_in([self.args, list(self.keywords.values())]))

    def run(self, values: Json) -> Any:
        keywords = {key: resolved(value, values) for key, value in self.keywords.items()}
        return self.function(*resolved(self.args, values), **keywords)

    def run_harmlessly(self, values: Json) -> Any:
        """An op that works in place gets a copy."""
        if self.op.endswith("_"):
            values = {**values, self.args[0]: values[self.args[0]].clone()}
        return self.run(values)


def constant_node(name: str, value: object) -> Node:
    return Node(name, "", lambda: value)


def alias_node(name: str, other: str) -> Node:
    return Node(name, "", aten.alias, [Reference(other)])


def nodes_behind(names: Iterable[str], nodes: list[Node]) -> list[Node]:
    """The nodes of these names, and all that they depend on, in order."""
    wanted, kept = set(names), []
    for node in reversed(nodes):
        if node.name in wanted:
            wanted.update(node.reads)
            kept.append(node)
    return kept[::-1]


@dataclass
class Fragment:
    results: list[str]  # stored by some part of the kernel, perhaps only for another part
    inputs: dict[str, Layout] = field(default_factory=dict)  # in the order of their first loads
    nodes: list[Node] = field(default_factory=list)
    layouts: dict[str, Layout] = field(default_factory=dict)  # of the nodes that give one tensor
    ops: set[str] = field(default_factory=set)  # all that its lines name


def long_dtype(short: str) -> str:
    """A graph's "bf16" is torch.bfloat16."""
    return next((long + short[len(start):] for start, long in SHORT_DTYPES.items()
                 if short.startswith(start)), short)


def layout_in(line: str) -> Layout | None:
    found = FRAGMENT_LAYOUT.match(line)
    if not found:
        return None
    lists: list[Any] = [ast.parse(text, mode="eval").body for text in found.groups()[1:]]
    return Layout(dtype_named(long_dtype(found[1])), lists[0].elts, lists[1].elts)


def fragment_value(node: ast.AST, device: torch.device) -> Any:
    """An argument in a graph fragment: a literal, a reference or a constant of torch's."""
    if isinstance(node, (ast.Tuple, ast.List)):
        return [fragment_value(item, device) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {ast.unparse(key): fragment_value(value, device)
                for key, value in zip(node.keys, node.values) if key}
    text = ast.unparse(node)
    if isinstance(node, ast.Attribute):
        value = getattr(torch, node.attr, None)
        if isinstance(value, (torch.dtype, torch.layout, torch.memory_format)):
            return value
    if text.lstrip("-") in ("inf", "nan"):
        return float(text)
    if text.startswith("_node_"):
        return Reference(text.removeprefix("_node_"))
    if isinstance(node, ast.Name):  # strings are written without quotes
        return device if text == "_device" else text
    return ast.literal_eval(node)


def softmax_statistics(x: torch.Tensor, axis: int) -> tuple[torch.Tensor, torch.Tensor]:
    largest = x.amax(axis, keepdim=True)
    return largest, (x - largest).exp().sum(axis, keepdim=True)


# Only Inductor defines these.
INDUCTOR_PRIMS: Json = {"prepare_softmax_online": softmax_statistics,
                        "fma": lambda a, b, c: a * b + c}


def op_and_function(target: str) -> tuple[str, Any]:
    def refuse(*args: object, **keywords: object) -> None:
        raise ReplayError(f"it calls {target}")

    found = re.fullmatch(r"torch\.ops\.(aten|prims)\.(\w+)\.(\w+)", target)
    if not found:
        return ("", operator.getitem) if target == "operator.getitem" else (target, refuse)
    space, op, overload = found.groups()
    if op == "convert_element_type":
        return "_to_copy", torch.Tensor.to
    packet = getattr(getattr(torch.ops, space), op, None)
    return op, INDUCTOR_PRIMS.get(op) or getattr(packet, overload, refuse)


def add_call(fragment: Fragment, name: str, line: str, device: torch.device) -> None:
    found = FRAGMENT_CALL.match(line)
    if not found:
        return
    op, function = op_and_function(found[1])
    fragment.ops.add(op)
    text = re.sub(r"device: [\w:]+", "device: _device", f"({found[2]}, {found[3]})")
    syntax = ast.parse(text.replace("%", "_node_"), mode="eval").body
    args, keywords = fragment_value(syntax, device)
    if layout := layout_in(line):
        fragment.layouts[name] = layout
        if op in SHAPE_SLOTS:  # whose dynamic sizes are nodes that the fragment leaves out
            args[SHAPE_SLOTS[op]] = Reference(f"{name}.shape")
    if op == "copy_" and any(node.name == args[1] and node.op for node in fragment.nodes):
        # The compiler made `x.add_(y)` an add and this copy.
        fragment.nodes.append(alias_node(name, args[1]))
    elif name not in fragment.inputs or op.endswith("_"):  # else an earlier kernel computed it
        is_view = getattr(function, "is_view", False)
        fragment.nodes.append(Node(name, "" if is_view else op, function, args, keywords))


def parse_fragment(lines: list[str], results: list[str], device: torch.device) -> Fragment:
    fragment = Fragment(results)
    for line in lines:
        name = line.split(" ")[0].removeprefix("%")
        if "= PlaceHolder[" not in line:
            add_call(fragment, name, line, device)
        elif name not in results and (layout := layout_in(line)):
            fragment.inputs[name] = layout
    return fragment
