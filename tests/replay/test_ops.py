"""Every op family replays on the CPU, forward and backward, whole and shrunk."""

import contextlib
import io
import json
import runpy
import sys
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from replay_support import KERNEL_US, Json, ReplayTest, recorded_ops
from torch import ones

Call = tuple[str, tuple[Any, ...]]


def half(*dims: int) -> torch.Tensor:
    return ones(dims, dtype=torch.bfloat16)


def index(*dims: int) -> torch.Tensor:
    return torch.zeros(dims, dtype=torch.int64)


def gemm_calls() -> Iterator[Call]:
    yield "mm", (half(200, 96), half(130, 96).t())
    yield "addmm", (ones(130), ones(200, 96), ones(96, 130))
    yield "bmm", (ones(3, 200, 96), ones(96, 130).expand(3, 96, 130))
    yield "_int_mm", (ones(200, 96, dtype=torch.int8), ones(96, 128, dtype=torch.int8))
    yield "_grouped_mm", (half(256, 32), half(4, 32, 16), torch.zeros(4, dtype=torch.int32))


def attention_calls() -> Iterator[Call]:
    bhsd, bshd, shared = half(2, 4, 200, 16), half(2, 200, 4, 16), half(2, 200, 2, 16)
    lse, seed = ones(2, 4, 200), torch.tensor(0)
    packed, offsets = half(400, 4, 16), torch.zeros(5, dtype=torch.int32)
    yield "_scaled_dot_product_flash_attention_for_cpu", (bhsd, bhsd, bhsd, 0.0, True)
    yield "_scaled_dot_product_cudnn_attention", (bhsd, bhsd, bhsd, None, True)
    yield "_flash_attention_forward", (bshd, shared, shared, None, None, 200, 200, 0.0, True, False)
    yield "_flash_attention_forward", (packed, packed, packed, offsets, offsets, 100, 100, 0.0,
                                       True, False)
    yield "_flash_attention_backward", (bshd, bshd, bshd, bshd, bshd, lse, None, None, 200, 200,
                                        0.0, True, seed, seed)


def image_calls() -> Iterator[Call]:
    x, y, weight, channel = ones(8, 6, 20, 20), ones(8, 4, 10, 10), ones(4, 6, 3, 3), ones(6)
    one, two, pooled = [1, 1], [2, 2], (8, 6, 10, 10)
    yield "cudnn_convolution", (x, weight, one, two, one, 1, False, False, True)
    yield "miopen_convolution", (x, weight, None, one, two, one, 1, False, False)
    yield "convolution_backward", (y, x, weight, [0], two, one, one, False, [0, 0], 1,
                                   [True, True, False])
    yield "cudnn_batch_norm", (x, channel, channel, channel, channel, True, 0.1, 1e-5)
    yield "miopen_batch_norm_backward", (x, x, channel, channel, channel, channel, channel, 1e-5)
    yield "native_batch_norm_backward", (x.bfloat16(), x.bfloat16(), half(6), half(6), half(6),
                                         channel, channel, True, 1e-5, [True] * 3)
    yield "native_group_norm", (x, channel, channel, 8, 6, 400, 3, 1e-5)
    yield "native_group_norm_backward", (x, x, ones(8, 3), ones(8, 3), channel, 8, 6, 400, 3,
                                         [True] * 3)
    yield "max_pool2d_with_indices", (x, two)
    yield "max_pool2d_with_indices_backward", (ones(pooled), x, two, two, [0, 0], one, False,
                                               index(*pooled))
    yield "upsample_nearest2d_backward", (x, [20, 20], pooled)


def row_calls() -> Iterator[Call]:
    x, weight, statistic = ones(150, 200), ones(200), ones(150, 1)
    yield "native_layer_norm", (x, [200], weight, weight, 1e-5)
    yield "native_layer_norm_backward", (x, x, [200], statistic, statistic, weight, weight,
                                         [True] * 3)
    yield "_fused_rms_norm_backward", (x, x, [200], statistic, weight, [True, True])
    yield "_softmax", (x.half(), -1, True)
    yield "_softmax_backward_data", (x, x, -1, torch.float16)
    yield "sum", (x, [0], True)
    yield "mean", (x,)
    yield "topk", (x, 8)
    yield "nll_loss_forward", (x, index(150), None, 1, -100)
    yield "mul", (x, torch.tensor(2.0, dtype=torch.float64))
    yield "add_", (x, weight)
    yield "gelu_backward", (x, x)
    yield "masked_fill_", (x, weight.bool(), float("-inf"))
    yield "copy_", (half(200, 150), x.t())
    yield "cat", ([x, x], 1)
    yield "_foreach_add_", ([x, weight], [x, weight])
    yield "index_select", (x, 0, index(999))
    yield "embedding_dense_backward", (x, index(150), 300, -1, False)
    yield "scatter_add_", (x, 1, index(150, 200), x.clone())


def recorded(name: str, *args: Any) -> Json:
    def call() -> None:
        # The profiler records an op even if it has no CPU form.
        with contextlib.suppress(RuntimeError):
            getattr(torch.ops.aten, name)(*args)

    return recorded_ops(call, [name])[0]


class OpTest(ReplayTest):
    def test_every_family_runs_whole_and_shrunk(self) -> None:
        for name, args in (*gemm_calls(), *attention_calls(), *image_calls(), *row_calls()):
            with self.subTest(name):
                self.export_op(recorded(name, *args))
                whole, shrunk = self.replayed(), self.replayed("--shrink", "5000")
                self.assertGreater(whole["replayed"]["gb_s"], 0)
                self.assertNotIn("Shrunk", str(whole["notes"]))
                self.assertIn("Shrunk", str(shrunk["notes"]))

    def test_rates_are_printed_beside_the_traced_ones(self) -> None:
        self.export_op(recorded("mm", half(100, 200), half(200, 300)))
        result = self.replayed()
        self.assertAlmostEqual(result["traced"]["tflops"], 12e6 / KERNEL_US / 1e6)
        self.assertAlmostEqual(result["traced"]["efficiency"], 220e3 / KERNEL_US / 1e3 / 3350)
        self.assertAlmostEqual(result["replayed"]["tflops"] * result["replayed"]["time_us"], 12)
        self.assertIsNone(result["replayed"]["efficiency"])

    def test_the_script_runs_as_a_program(self) -> None:
        self.export_op(recorded("mm", half(100, 200), half(200, 300)))
        with (mock.patch.object(sys, "argv", ["replay.py", "--device", "cpu"]),
              contextlib.redirect_stdout(io.StringIO()) as output,
              self.assertRaises(SystemExit) as stop):
            runpy.run_path(str(self.folder / "replay.py"), run_name="__main__")
        self.assertEqual(stop.exception.code, 0)
        self.assertRegex(output.getvalue(), r"Trace +100\.0 +0\.12 +2\.2 +0%\nReplay ")

    def test_inputs_have_the_traced_layout_also_when_shrunk(self) -> None:
        self.export_op(recorded("bmm", ones(2, 256, 8).mT, ones(256, 5).expand(2, 256, 5)))
        script = runpy.run_path(str(self.folder / "replay.py"))
        call = json.loads((self.folder / "case.json").read_text())["calls"][0]
        bench = script["Bench"](torch.device("cpu"), 1, 2048, 0)
        self.assertEqual([x.stride() for x in script["make_values"](call, bench)],
                         [(2048, 1, 8), (0, 5, 1)])
        script["shrink"]([call], bench)
        self.assertEqual([(x.shape, x.stride()) for x in script["make_values"](call, bench)],
                         [((2, 8, 128), (1024, 1, 8)), ((2, 128, 5), (0, 5, 1))])

    def test_integer_division_gets_a_rounding_mode(self) -> None:
        counts = index(8) + 1
        self.export_op(recorded_ops(lambda: counts.div_(2, rounding_mode="floor"), ["div_"])[0])
        self.assertEqual(self.replayed()["notes"], [])

    def test_a_stand_in_is_named(self) -> None:
        name, args = next(image_calls())
        self.export_op(recorded(name, *args))
        self.assertIn("convolution stands in", self.replayed()["notes"][0])

    def test_a_library_op_asks_for_its_module(self) -> None:
        op = recorded("mul", half(4, 8), half(4, 16))
        self.export_op({**op, "name": "_C::silu_and_mul"})
        code, output = self.run_script()
        self.assertEqual(code, 1)
        self.assertIn("--import", output)
