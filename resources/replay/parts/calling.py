# Calling an op as it was traced, or a portable op in its place.

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import torch

from bench import Bench, Json, ReplayError, aten, first_line, rates
from inputs import MATRIX_CATEGORIES, make_values
from shrinking import shrink

Runner = Callable[[list[Any]], Any]
# For arguments that the profiler did not record and the schema gives no default.
STAND_INS = {"bool": False, "int": 1, "float": 0.1, "number": 1, "rounding_mode": "floor",
             "reduce": "sum"}


def accepts(parameter: Any, spec: Json) -> bool:
    """Whether a parameter of an op's schema can have been recorded as `spec`."""
    kind = str(parameter.type)
    if spec["kind"] == "none":
        return kind not in ("number", "int", "float", "bool")
    is_list, is_tensor = "list" in spec["kind"], "tensor" in spec["kind"]
    return ("List[" in kind, "Tensor" in kind) == (is_list, is_tensor)


def overload_for(call: Json) -> Any:
    namespace, _, name = call["op"].rpartition("::")
    packet: Any = getattr(getattr(torch.ops, namespace or "aten"), name, None)
    if not hasattr(packet, "overloads"):
        raise ReplayError("it is not registered; name the library that defines it with --import")
    specs = call["arguments"]

    def misfit(overload: Any) -> float:
        # Schemas grow at their end, so a trace from another version has more or fewer slots.
        parameters = overload._schema.arguments
        if (all(map(accepts, parameters, specs))
                and all(spec["kind"] == "none" for spec in specs[len(parameters):])
                and all(extra.has_default_value() for extra in parameters[len(specs):])):
            return abs(len(parameters) - len(specs))
        return math.inf

    best = min((getattr(packet, overload) for overload in packet.overloads()), key=misfit)
    if misfit(best) == math.inf:
        raise ReplayError(f"no form of {call['op']} in PyTorch {torch.__version__} fits the trace")
    return best


def traced_form(call: Json) -> Runner:
    overload = overload_for(call)
    parameters = overload._schema.arguments
    absent = [p.default_value if p.has_default_value()
              else STAND_INS.get(p.name, STAND_INS.get(str(p.type))) for p in parameters]

    def run(values: list[Any]) -> Any:
        args, keywords = [], {}
        for parameter, value, otherwise in zip(parameters, values, absent):
            value = otherwise if value is None else value
            if parameter.kwarg_only:
                keywords[parameter.name] = value
            else:
                args.append(value)
        return overload(*args, **keywords)

    return run


def portable_attention(call: Json, given: Json) -> Runner:
    sequence_first = not re.search("scaled_dot_product|cudnn", call["op"])
    offsets = given.get("offsets_q")

    def heads_first(tensor: torch.Tensor) -> torch.Tensor:
        if offsets is not None and (sequence_first or tensor.dim() == 3):
            count = len(offsets) - 1
            tokens = tensor.flatten(0, -3)
            return tokens[:len(tokens) // count * count].unflatten(0, (count, -1)).transpose(1, 2)
        return tensor.transpose(1, 2) if sequence_first else tensor

    q, k, v = (heads_first(given[name]) for name in ("query", "key", "value"))
    causal = bool(given.get("is_causal") or given.get("mask_type"))
    grouped = {"enable_gqa": True} if q.shape[1] != k.shape[1] else {}

    def forward(_: list[Any]) -> Any:
        return aten.scaled_dot_product_attention(q, k, v, given.get("bias"), 0.0, causal, **grouped)

    if "grad" not in given:
        return forward
    q, k, v = (tensor.detach().requires_grad_() for tensor in (q, k, v))
    output, grad = forward([]), heads_first(given["grad"])
    return lambda _: torch.autograd.grad(output, (q, k, v), grad, retain_graph=True)


def portable_convolution(call: Json, given: Json) -> Runner:
    x, weight = given["input"], given["weight"]
    groups = given.get("groups", x.shape[1] // weight.shape[1])
    settings = (given["stride"], given["padding"], given.get("dilation", [1]),
                given.get("transposed", "transpose" in call["op"]),
                given.get("output_padding", [0]), groups)
    return lambda _: aten.convolution(x, weight, given.get("bias"), *settings)


def portable_batch_norm(given: Json) -> Runner:
    # A GPU mixes 16-bit parameters with fp32 statistics; a CPU wants one dtype for both.
    x, training = given["input"], given.get("training", True)
    weight, bias, running_mean, running_var, mean, spread = (
        given[name].to(torch.promote_types(x.dtype, torch.float32)) if name in given else None
        for name in ("weight", "bias", "running_mean", "running_var", "mean",
                     "var" if "var" in given else "invstd"))
    if "grad" in given:
        wanted = given.get("output_mask", [True] * 3)
        return lambda _: aten.native_batch_norm_backward(
            given["grad"], x, weight, running_mean, running_var, mean, spread, training, 1e-5,
            wanted)
    return lambda _: aten.native_batch_norm(
        x, weight, bias, running_mean, running_var, training, 0.1, 1e-5)


def portable_rms_norm(given: Json) -> Runner:
    x, shape, weight = given["input"].detach(), given["shape"], given.get("weight")
    if "grad" not in given:
        return lambda _: aten.rms_norm(x, shape, weight)
    output = aten.rms_norm(x.requires_grad_(), shape, weight)
    return lambda _: torch.autograd.grad(output, x, given["grad"], retain_graph=True)


def portable_form(call: Json, values: list[Any]) -> tuple[str, Runner] | None:
    """The same work, for an op that belongs to another device, vendor or library."""
    op = call["op"]
    given = {spec["name"]: value for spec, value in zip(call["arguments"], values)
             if value is not None}
    if call["category"] == "sdpa":
        return "scaled_dot_product_attention", portable_attention(call, given)
    if call["category"] == "convolution" and "grad" not in given:
        return "convolution", portable_convolution(call, given)
    if re.search("(cudnn|miopen|native)_batch_norm(_backward)?$", op):
        return "native batch norm with fp32 parameters", portable_batch_norm(given)
    if "_fused_rms_norm" in op:
        return "rms_norm", portable_rms_norm(given)
    if given.get("half_to_float"):
        softmax = aten.log_softmax if "log" in op else aten.softmax
        return "softmax", lambda now: softmax(now[0], now[1], torch.float32)
    if "input_dtype" in given:
        backward = traced_form(call)
        return op, lambda now: backward([*now[:3], now[0].dtype])
    return None


def prepare(call: Json, bench: Bench) -> tuple[Runner, list[Any], Any]:
    """A way to run `call` here, inputs for it, and the result of running it once."""
    if call["category"] in MATRIX_CATEGORIES:
        tf32 = call["math"] == "matrix_tf32"
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = tf32
    values = make_values(call, bench)
    try:
        run = traced_form(call)
        return run, values, run(values)
    except (ReplayError, RuntimeError) as error:
        reason = first_line(error).split(". ")[0].rstrip(".")
        portable = None if "out of memory" in str(error) else portable_form(call, values)
        if not portable:
            raise ReplayError(f"{call['op']} does not run on {bench.name}: {reason}.") from error
    name, run = portable
    bench.note(f"{call['op']} does not run here ({reason}), so {name} stands in for it.")
    return run, values, run(values)


def distinct_bytes(value: Any) -> int:
    if isinstance(value, (list, tuple)):
        return sum(map(distinct_bytes, value))
    if not isinstance(value, torch.Tensor):
        return 0
    sizes = (size for size, stride in zip(value.shape, value.stride()) if stride)
    return int(math.prod(sizes) * value.element_size())


def replay_op(case: Json, bench: Bench) -> Json:
    work = call = case["calls"][0]
    shrunk = shrink([call], bench)
    run, values, result = prepare(call, bench)
    if shrunk:
        bench.note("Shrunk FLOPs are unknown, and bytes are those of all inputs and outputs.")
        work = {**call, "flops": None, "bytes": distinct_bytes([values, result])}
    time_us = bench.time_us(lambda: run(values))
    return {"traced": rates(call["time_us"], call, case["gpu"]),
            "replayed": rates(time_us, work, case["gpu"] if bench.on_gpu else None)}
