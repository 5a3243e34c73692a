# Putting back the ops that Inductor decomposed.
#
# A fragment has softmax as up to seven ops, with eleven times the traffic of the one that PyTorch
# would run. Decompositions change with each release, so an op is recognised by its values.

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from bench import ReplayError, aten
from binding import Reading, mismatch
from fragment import Node, Reference, constant_node, nodes_behind


@dataclass(frozen=True)
class Original:
    op: str  # as the comment "Original ATen" has it
    marks: str  # its decomposition has one of these ops
    call: Callable[..., Any]  # of an axis, an epsilon and the operands
    # A letter for each operand: "x" has the result's shape, and "p" is smaller, as a weight is.
    forms: tuple[str, ...] = ("x",)
    has_axis: bool = False


def pointwise(op: str, marks: str, form: str, *settings: object, **keywords: object) -> Original:
    return Original(op, marks, lambda _, __, *xs: getattr(aten, op)(*xs, *settings, **keywords),
                    (form,))


def along_axis(op: str, marks: str, form: str) -> Original:
    def call(axis: int, _: float, *xs: torch.Tensor) -> Any:
        return getattr(aten, op)(*xs, axis, xs[0].dtype if "backward" in op else False)

    return Original(op, marks, call, (form,), has_axis=True)


def eager_layer_norm(axis: int, epsilon: float, x: torch.Tensor, *affine: torch.Tensor) -> Any:
    return aten.layer_norm(x, x.shape[axis:], *affine, eps=epsilon)


def eager_layer_norm_backward(axis: int, _: float, grad: torch.Tensor, x: torch.Tensor,
                              mean: torch.Tensor, rstd: torch.Tensor,
                              weight: torch.Tensor | None = None) -> Any:
    """The input's gradient alone, as the weight's is another kernel's."""
    if not mean.numel() == rstd.numel() == x.shape[:axis].numel():  # which the op takes on trust
        raise ValueError("these are not the rows' statistics")
    return aten.native_layer_norm_backward(grad, x, x.shape[axis:], mean, rstd, weight, None,
                                           [True, False, False])[0]


def eager_rms_norm(axis: int, epsilon: float, x: torch.Tensor, *weight: torch.Tensor) -> Any:
    return aten.rms_norm(x, x.shape[axis:], *weight, eps=epsilon)


def eager_batch_norm(_: int, epsilon: float, x: torch.Tensor, *parameters: torch.Tensor) -> Any:
    mean, variance, weight, bias = (*parameters, None, None)[:4]
    return torch.nn.functional.batch_norm(x, mean, variance, weight, bias, eps=epsilon)


ORIGINALS = [
    along_axis("_softmax", "exp", "x"),
    along_axis("_log_softmax", "log", "x"),
    along_axis("_softmax_backward_data", "sum", "xx"),
    along_axis("_log_softmax_backward_data", "sum", "xx"),
    Original("native_layer_norm", "var_mean", eager_layer_norm, ("xpp", "xp", "x"), has_axis=True),
    Original("native_layer_norm_backward", "sum", eager_layer_norm_backward, ("xxppp", "xxpp"),
             has_axis=True),
    Original("_fused_rms_norm", "mean", eager_rms_norm, ("xp", "x"), has_axis=True),
    Original("_native_batch_norm_legit_no_training", "sqrt rsqrt", eager_batch_norm,
             ("xpppp", "xpp")),
    pointwise("silu", "exp sigmoid", "x"),
    pointwise("silu_backward", "exp sigmoid", "xx"),
    pointwise("gelu", "erf", "x"),
    pointwise("gelu", "tanh", "x", approximate="tanh"),
    pointwise("gelu_backward", "erf", "xx"),
    pointwise("gelu_backward", "tanh", "xx", approximate="tanh"),
    pointwise("sigmoid_backward", "sub", "xx"),
    pointwise("tanh_backward", "sub", "xx"),
    pointwise("threshold_backward", "where", "xx", 0),
]
# What those decompose into. Any other op stays, though on these inputs it may change nothing.
PIECES = {"", "_to_copy", "add", "sub", "mul", "div", "neg", "fma", "pow", "reciprocal", "sqrt",
          "rsqrt", "exp", "log", "erf", "tanh", "sigmoid", "le", "where", "sum", "mean", "var_mean",
          "amax", "prepare_softmax_online"}
# Ops that become one node of another name, which costs no more than they do.
RENAMED_OPS = {
    "masked_fill": "where", "rsub": "sub", "arange": "iota",
    "index_copy": "index_put_", "index_add": "index_put_", "index_put": "index_put_",
    "index_select": "index", "stack": "cat", "all": "any",
    **dict.fromkeys(("zeros", "ones", "zeros_like", "ones_like", "full_like", "new_zeros",
                     "new_ones", "new_full", "scalar_tensor"), "full")}
# The compiler's stand-ins for writes in place. Run as they are, they copy the whole target.
FUNCTIONAL_WRITES = {"copy", "index_put", "scatter", "scatter_add", "scatter_reduce",
                     "slice_scatter", "select_scatter", "as_strided_scatter", "diagonal_scatter"}


def only_views(op: str) -> bool:
    packet = getattr(aten, op, None)
    return op == "_unsafe_view" or packet is not None and any(
        getattr(packet, overload).is_view for overload in packet.overloads())


class Recomposer:
    """Rewrites a reading's nodes, and keeps its values."""

    def __init__(self, reading: Reading, allowed_error: float, has_masks: bool):
        self.outputs = set(reading.outputs.values())
        self.nodes, self.values = nodes_behind(self.outputs, reading.nodes), reading.values
        self.allowed_error = allowed_error
        self.behind = {node.name: {other.name for other in nodes_behind(node.reads, self.nodes)}
                       for node in self.nodes}
        self.restored: set[str] = set()
        # The program's own masks are no pieces, though on these inputs they may hide nothing.
        fills = {node.name for node in self.nodes if node.op == "full"}
        self.masks = {node.name for node in self.nodes
                      if has_masks and node.op == "where" and fills.intersection(node.reads)}
        self.epsilon = min((value for node in self.nodes if node.op == "add" for value in node.args
                            if isinstance(value, float) and 0 < value < 0.1), default=1e-5)

    def replace(self, new: Node) -> None:
        self.nodes = nodes_behind(
            self.outputs, [new if node.name == new.name else node for node in self.nodes])

    def leave_untimed(self, name: str) -> None:
        self.replace(constant_node(name, self.values[name]))

    def reached_through_pieces(self, mark: Node, root: Node) -> list[Node]:
        reached = {root.name}
        for node in reversed(self.nodes):
            is_piece = node is mark or node.op in PIECES and node.name not in self.masks
            if node.name in reached and is_piece:
                reached.update(node.reads)
        return [node for node in self.nodes if node.name in reached]

    def operand_choices(self, form: str, reached: list[Node]) -> Iterator[tuple[str, ...]]:
        """The earliest first, so that casts which belong to the decomposition go with it."""
        shape = self.values[reached[-1].name].shape
        tensors = [node for node in reached[:-1] if torch.is_tensor(self.values[node.name])]
        whole = [node.name for node in tensors if self.values[node.name].shape == shape]
        small = [node.name for node in tensors if not node.reads and node.name not in whole]
        for xs in itertools.permutations(whole, form.count("x")):
            yield from (xs + ps for ps in itertools.permutations(small, form.count("p")))

    def gives(self, node: Node) -> bool:
        try:
            got = node.run(self.values)
        except (RuntimeError, IndexError, ValueError):  # of the wrong shape or dtype
            return False
        return mismatch(got, self.values[node.name]) <= self.allowed_error

    def call_for(self, original: Original, mark: Node, root: Node) -> Node | None:
        reached, value = self.reached_through_pieces(mark, root), self.values[root.name]
        # Only a decomposition that is marked by a `where` ends in one.
        can_end = torch.is_tensor(value) and (root is mark or root.op not in ("", "where"))
        if not can_end or mark not in reached:
            return None
        choices = (operands for form in original.forms
                   for operands in self.operand_choices(form, reached)
                   if not self.behind[mark.name].isdisjoint(operands))
        axes = range(value.dim() if original.has_axis else 1)[::-1]
        calls = (Node(root.name, original.op, partial(original.call, axis, self.epsilon),
                      [Reference(operand) for operand in operands])
                 for operands in choices for axis in axes)
        return next((call for call in calls if self.gives(call)), None)

    def restore(self, original: Original, mark: Node) -> None:
        """Replaces as much as it can of what follows the mark."""
        following = [node for node in self.nodes
                     if mark.name in self.behind[node.name] or node is mark]
        for root in reversed(following):
            if call := self.call_for(original, mark, root):
                self.restored.add(original.op)
                self.replace(call)
                if original.op.endswith("_norm"):
                    self.leave_out_statistics(following, root)
                return

    def restore_clamps(self) -> None:
        """A clamp is one node for each of its bounds."""
        lower = {node.name: node for node in self.nodes if node.op == "clamp_min"}
        for node in [node for node in self.nodes if node.op == "clamp_max"]:
            x, low = lower[node.args[0]].args if node.args[0] in lower else (node.args[0], None)
            self.replace(Node(node.name, "clamp", torch.clamp, [x, low, node.args[1]]))
        for node in [node for node in self.nodes if node.op == "clamp_min"]:
            self.replace(Node(node.name, "clamp", torch.clamp, node.args))
        self.restored.update(node.op for node in self.nodes if node.op == "clamp")

    def leave_out_statistics(self, following: list[Node], root: Node) -> None:
        """In training a kernel stores a norm's statistics, as the eager op does by itself."""
        for node in following:
            if node.name in self.outputs and root.name not in (node.name, *self.behind[node.name]):
                self.leave_untimed(node.name)


def require_only_originals(nodes: list[Node], originals: list[str], found: set[str]) -> None:
    """`found` has the ops that are known to be whole."""
    # A backward op's decomposition often repeats part of its forward op's.
    found = found | {op.partition("_backward")[0] for op in found}
    for op in originals:
        if not (op in found or RENAMED_OPS.get(op) in found or only_views(op)):
            raise ReplayError(f"the graph fragment has aten.{op} only in pieces, whose time would "
                              "flatter the kernel")
    allowed = {"", *originals, *(RENAMED_OPS.get(op) for op in originals)} - FUNCTIONAL_WRITES
    for node in nodes:
        if node.op not in allowed:
            raise ReplayError(f"the graph fragment's {node.op} is not an op that eager PyTorch "
                              "would run here, and its time would flatter the kernel")


def original_program(reading: Reading, originals: list[str], fragment_ops: set[str],
                     allowed_error: float) -> list[Node]:
    """The ops that eager PyTorch runs for this reading, or cheaper ones. Never dearer ones."""
    work = Recomposer(reading, allowed_error, not {"masked_fill", "where"}.isdisjoint(originals))
    for original in (original for original in ORIGINALS if original.op in originals):
        for mark in [node for node in work.nodes if node.op in original.marks.split()]:
            if mark in work.nodes:
                work.restore(original, mark)
    if "clamp" in originals:
        work.restore_clamps()
    found = fragment_ops | work.restored
    for node in work.nodes:
        # Inductor moves a matmul's bias into the next kernel; eager addmm adds it for nothing.
        is_bias = "addmm" in originals and node.name.startswith("add_tensor")
        if is_bias:
            found.add("addmm")
        if is_bias or node.op == "full" and work.values[node.name].dim() == 0:
            work.leave_untimed(node.name)
    require_only_originals(work.nodes, originals, found)
    if not any(node.op for node in work.nodes):
        raise ReplayError("eager PyTorch would launch nothing of its own for the kernel's work")
    return work.nodes
