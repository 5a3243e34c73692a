# Filling in what a graph fragment leaves out, so that it computes what its kernel does.
#
# A fragment does not say which of the kernel's arguments is which input, which item of a tuple a
# `getitem` is, or what symbolic sizes were. Guesses are tried, likeliest first, until the results
# are the kernel's.

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import torch

from bench import Json, ReplayError, first_line, relative_error, tolerance
from fragment import Fragment, Layout, Node, Reference, alias_node, constant_node, nodes_behind

MOST_SIZE_GUESSES = 20000
MOST_GUESSED_CALLS = 5000


@dataclass
class KernelRun:
    """One launch, by the names of the kernel's parameters."""

    before: dict[str, torch.Tensor]
    written: dict[str, torch.Tensor]  # those that it changed, afterwards
    numbers: list[int]

    @property
    def tolerance(self) -> float:
        """A kernel keeps fp32 between the ops, where eager PyTorch rounds."""
        return max((tolerance(tensor.dtype) for tensor in (*self.before.values(),
                                                           *self.written.values())
                    if tensor.is_floating_point()), default=0)


def mismatch(got: object, wanted: torch.Tensor) -> float:
    """The relative error. A kernel's buffer may have the shape of a later view."""
    if not isinstance(got, torch.Tensor) or got.numel() != wanted.numel():
        return math.inf
    return relative_error(got, wanted) if got.dtype == wanted.dtype else math.inf


@dataclass
class Reading:
    """A fragment as a whole program, or the start of one."""

    nodes: list[Node] = field(default_factory=list)
    values: Json = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)  # the kernel's, by input
    first_items: dict[str, int] = field(default_factory=dict)  # the N of getitem_N, by tuple
    outputs: dict[str, str] = field(default_factory=dict)  # nodes, by the kernel's parameter

    def then(self, node: Node, parameter: Json | None = None, item: Json | None = None) -> Reading:
        values = {**self.values, node.name: node.run_harmlessly(self.values)}
        return Reading([*self.nodes, node], values, {**self.parameters, **(parameter or {})},
                       {**self.first_items, **(item or {})})


def laid_out(tensor: torch.Tensor, layout: Layout, symbols: dict[str, int]) -> torch.Tensor | None:
    """The tensor as the fragment sees it, if it can be that input."""
    shape, strides = layout.shape(symbols), layout.strides(symbols)
    extent = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides))
    fits = (tensor.dtype == layout.dtype and tensor.numel() == math.prod(shape)
            and extent * tensor.element_size() <= tensor.untyped_storage().nbytes())
    return tensor.as_strided(shape, strides) if fits else None


def sizes_seen(run: KernelRun) -> list[int]:
    sizes = (size for tensor in run.before.values() for size in tensor.shape)
    return sorted({*run.numbers, *sizes})


def symbol_values(fragment: Fragment, run: KernelRun) -> list[dict[str, int]]:
    """Those under which the most layouts are the shapes of the kernel's arguments come first."""
    layouts = [*fragment.inputs.values(), *fragment.layouts.values()]
    names = sorted({name for layout in layouts for name in layout.symbols()})
    if not names:
        return [{}]
    shapes = [list(tensor.shape) for tensor in run.before.values()]
    counts = {math.prod(shape) for shape in shapes}
    # Sizes of 0 and 1 are never symbols.
    guesses = itertools.product([size for size in sizes_seen(run) if size > 1], repeat=len(names))
    every = (dict(zip(names, guess)) for guess in itertools.islice(guesses, MOST_SIZE_GUESSES))
    possible = (symbols for symbols in every if all(
        math.prod(layout.shape(symbols)) in counts for layout in fragment.inputs.values()))
    return sorted(possible, key=lambda symbols: -sum(
        layout.shape(symbols) in shapes for layout in layouts))


def working_nodes(fragment: Fragment) -> list[Node]:
    """Leaves out the nodes that only earlier kernels run, which a fragment may list too."""
    ends = [*fragment.results, *(node.name for node in fragment.nodes[-1:])]
    nodes = nodes_behind(ends, fragment.nodes)
    known = {*fragment.inputs, *(node.name for node in nodes)}
    lacking = {name for node in nodes for name in node.reads} - known
    if any(name.startswith("getitem") for name in lacking):
        ends += [node.name for node in fragment.nodes if node.name not in fragment.layouts]
    if any(name.startswith("expand") for name in lacking):
        ends += [node.name for node in fragment.nodes if not node.op]
    return nodes_behind(ends, fragment.nodes)


class Binder:
    def __init__(self, fragment: Fragment, run: KernelRun):
        self.fragment, self.run = fragment, run
        self.nodes = working_nodes(fragment)
        read = {name for node in self.nodes for name in node.reads}
        # A buffer is named after the last node that writes or views it, and not as it is read.
        self.misnamed = [name for name in fragment.inputs if name not in read]
        self.symbols: dict[str, int] = {}
        self.calls_left = MOST_GUESSED_CALLS
        self.last_failure = "the graph fragment reads something that the kernel is not given"

    def is_in_order(self, parameters: dict[str, str]) -> bool:
        """Inductor numbers in_ptr0, in_ptr1 and so on as it first loads them."""
        numbers = [int(parameters[name][6:]) for name in self.fragment.inputs
                   if re.fullmatch(r"in_ptr\d+", parameters.get(name, ""))]
        return numbers == sorted(numbers)

    def as_input(self, name: str, source: str, reading: Reading) -> Iterator[Reading]:
        is_updated = any(node.op.endswith("_") and node.args[0] == name for node in self.nodes)
        for parameter, tensor in self.run.before.items():
            is_free = parameter not in reading.parameters.values() and (
                is_updated or not parameter.startswith("out_ptr"))
            view = laid_out(tensor, self.fragment.inputs[source], self.symbols)
            if is_free and view is not None and self.is_in_order(
                    {**reading.parameters, source: parameter}):
                yield reading.then(constant_node(name, view), parameter={source: parameter})

    def as_item(self, name: str, reading: Reading) -> Iterator[Reading]:
        """A tuple's items are numbered one after another."""
        number = int(name.partition("_")[2] or 0)
        for node in reversed(reading.nodes):
            items = reading.values[node.name]
            is_tuple = node.reads and isinstance(items, (tuple, list))
            for index in range(len(items) if is_tuple else 0):
                first = number - index
                if first >= 0 and reading.first_items.get(node.name, first) == first:
                    item = Node(name, "", operator.getitem, [Reference(node.name), index])
                    yield reading.then(item, item={node.name: first})

    def guesses(self, name: str, reading: Reading) -> Iterator[Reading]:
        if name in self.fragment.inputs:
            yield from self.as_input(name, name, reading)
            return
        if name.endswith(".shape"):
            shape = self.fragment.layouts[name.removesuffix(".shape")].shape(self.symbols)
            yield reading.then(constant_node(name, shape))
            return
        if re.fullmatch(r"getitem(_\d+)?", name):
            yield from self.as_item(name, reading)
        if name.startswith("expand") and reading.nodes:  # one that changes nothing is left out
            yield reading.then(alias_node(name, reading.nodes[-1].name))
        for source in self.misnamed:
            if source not in reading.parameters:
                yield from self.as_input(name, source, reading)
        if self.symbols and re.match(r"arg\d|primals|sym_|floordiv|mul|add|sub", name):
            for size in sizes_seen(self.run):
                yield reading.then(constant_node(name, size))

    def after(self, node: Node, reading: Reading) -> Reading | None:
        """None if the node shows a guess to be wrong."""
        self.calls_left -= 1
        if self.calls_left < 0:
            raise ReplayError("the graph fragment leaves too much open")
        try:
            reading = reading.then(node)
        except (RuntimeError, TypeError, IndexError, AttributeError) as error:
            self.last_failure = f"the graph fragment does not run ({first_line(error)})"
            return None
        layout = self.fragment.layouts.get(node.name)
        shape = list(getattr(reading.values[node.name], "shape", []))
        return reading if not layout or layout.shape(self.symbols) == shape else None

    def completions(self, done: int, reading: Reading | None) -> Iterator[Reading]:
        while reading and done < len(self.nodes):
            lacking = [name for name in self.nodes[done].reads if name not in reading.values]
            if lacking:
                for guess in self.guesses(lacking[0], reading):
                    yield from self.completions(done, guess)
                return
            reading, done = self.after(self.nodes[done], reading), done + 1
        if reading:
            yield reading

    def explains_outputs(self, reading: Reading) -> bool:
        # A copy has the values of what it copies, so the results and the latest nodes come first.
        names = sorted((node.name for node in reversed(reading.nodes) if node.op or node.reads),
                       key=lambda name: name not in self.fragment.results)
        names.sort(key=lambda name: name != reading.nodes[-1].name)
        for parameter, wanted in self.run.written.items():
            name = next((name for name in names
                         if mismatch(reading.values[name], wanted) <= self.run.tolerance), None)
            if name is None:
                self.last_failure = (f"no op in the graph fragment gives what the kernel writes to "
                                     f"{parameter}, which may be a partial result")
                return False
            reading.outputs[parameter] = name
        return True

    def reading(self) -> Reading:
        for self.symbols in symbol_values(self.fragment, self.run):
            for reading in self.completions(0, Reading()):
                if self.explains_outputs(reading):
                    return reading
        raise ReplayError(self.last_failure)
