"""Replays of what Inductor really writes; see write_inductor_output.py. Timings are synthetic."""

import json
import re
import runpy
from pathlib import Path

from replay_support import Json
from triton_support import HEURISTICS, TritonCase

OUTPUT = Path(__file__).parent / "inductor"
LAUNCHES = json.loads((OUTPUT / "launches.json").read_text())


class InductorCase(TritonCase):
    def export_kernel(self, program: str, number: int = 0, settings: str = "",
                      edit: tuple[str, str] = ("", "")) -> None:
        launch, wrapper = LAUNCHES[program][number], (OUTPUT / f"{program}.txt").read_text()
        self.assertIn(edit[0], wrapper)
        op = re.findall(rf"(\w+) = async_compile.triton\('{launch['name']}'", wrapper)[0]
        facts = {"kernel_backend": "triton", "kernel_kwargs": settings}
        self.folder = self.scratch / f"{program}-{number}"
        self.export_op({"name": op, "kernel": launch["name"], "args": {**launch["args"], **facts}},
                       "--source-dir", self.source_dir({"wrapper.py": wrapper.replace(*edit)}))


class BaselineTest(InductorCase):
    def assert_baseline(self, ops: list[str], largest_error: float) -> None:
        result = self.replayed("--no-sweep")
        self.assertIsNotNone(result["baseline"], result["notes"])
        self.assertEqual(result["baseline"]["ops"], ops)
        self.assertLess(result["baseline"]["relative_error"], largest_error)

    def assert_no_baseline(self, reason: str) -> None:
        result = self.replayed("--no-sweep")
        self.assertIsNone(result["baseline"])
        self.assertIn(reason, result["notes"][-1])
        self.assertIn("nothing to compare", result["verdict"])

    def test_the_baseline_is_the_programs_own_ops_and_agrees_with_the_kernel(self) -> None:
        bf16, fp16, fp32 = 1e-2, 1e-3, 1e-5
        for program, number, ops, error in (
                ("softmax", 0, ["_softmax"], bf16),
                ("dynamic-softmax", 0, ["div", "_softmax"], fp32),
                ("layer-norm", 0, ["add", "native_layer_norm"], bf16),
                ("layer-norm-training", 0, ["native_layer_norm"], fp32),
                ("layer-norm-training", 1, ["native_layer_norm_backward"], 1e-4),
                ("rms-norm", 0, "_to_copy pow mean add rsqrt mul _to_copy mul".split(), bf16),
                ("swiglu", 0, ["silu", "mul"], bf16),
                ("in-place", 0, ["mul", "add"], fp32),
                ("matmul", 0, ["mm", "relu"], fp16),
                ("linear-gelu", 0, ["gelu"], fp32),  # eager addmm adds the bias for nothing
                ("gelu-training", 1, ["gelu_backward"], fp32),
                ("batch-norm-relu", 0, ["_native_batch_norm_legit_no_training", "relu"], fp32),
                # The replay's mask has no zeros, so softmax alone would agree too.
                ("masked-softmax", 0, ["eq", "where", "_softmax"], fp32),
                ("quantise", 0, "abs amax div div clamp _to_copy".split(), fp16),
                ("transpose", 0, ["add"], fp32)):
            with self.subTest(program=program, number=number):
                self.export_kernel(program, number)
                self.assert_baseline(ops, error)

    def test_rms_norm_is_one_op_where_the_program_called_one(self) -> None:
        # Edited, as only for a GPU does rms_norm reach Inductor whole.
        written_out = "aten._to_copy, aten.pow, aten.mean, aten.add, aten.rsqrt, aten.mul"
        self.export_kernel("rms-norm", edit=(written_out, "aten._fused_rms_norm"))
        self.assert_baseline(["_fused_rms_norm"], 1e-2)

    def test_pieces_of_an_op_are_no_baseline(self) -> None:
        self.export_kernel("mish")
        self.assert_no_baseline("aten.mish only in pieces")
        self.export_kernel("layer-norm-training", 2)  # the weight's gradient alone
        self.assert_no_baseline("only in pieces")

    def test_ops_that_give_other_results_are_no_baseline(self) -> None:
        self.export_kernel("in-place", edit=("{alpha: 0.1}", "{alpha: 0.2}"))
        self.assert_no_baseline("no op in the graph fragment gives")


class GridTest(InductorCase):
    def timed_configs(self) -> list[Json]:
        rows = self.replayed()["sweep"]
        self.assertEqual({row["problem"] for row in rows}, {None})
        return [row["config"] for row in rows]

    def test_an_autotuned_kernel_is_tried_in_its_authors_configurations_and_others(self) -> None:
        self.export_kernel("autotuned", settings="BLOCK=512")
        configs = self.timed_configs()
        self.assertIn({"BLOCK": 16, "num_warps": 1, "num_stages": 3}, configs)
        self.assertEqual({config["BLOCK"] for config in configs},
                         {16, 64, 128, 256, 512, 1024, 2048, 4096})

    def test_a_mix_order_reduction_keeps_its_split_and_gets_no_baseline(self) -> None:
        # Its workspace of 3 x 12 has a row for each 16 of its 40 rows.
        self.export_kernel("mix-order", settings="XBLOCK=4,RSPLIT_SIZE=16,NUM_STAGES=1")
        result = self.replayed()
        rows = result["sweep"]
        self.assertEqual({row["problem"] for row in rows}, {None})
        for name, values in (("XBLOCK", {1, 2, 4, 8, 16}), ("RSPLIT_SIZE", {16}),
                             ("NUM_STAGES", {1, 2, 3, 4})):
            self.assertEqual({row["config"][name] for row in rows}, values)
        self.assertIsNone(result["baseline"])
        self.assertIn("ws_ptr, which may be a partial result", result["notes"][-1])

    def test_y_overflows_into_z(self) -> None:
        # With the limit lowered, its 20 rows need 3 layers of 7 programs.
        self.export_kernel("transpose", settings="XBLOCK=64,YBLOCK=1")
        script = self.folder / "replay.py"
        script.write_text(script.read_text().replace("PROGRAMS = 65535", "PROGRAMS = 8"))
        self.assertTrue(self.replayed("--no-sweep")["baseline"]["agrees"])

    def test_grids_are_pytorchs_own(self) -> None:
        self.export_kernel("transpose")
        generated_grid = runpy.run_path(str(self.folder / "replay.py"))["generated_grid"]
        config = {"XBLOCK": 8, "YBLOCK": 2, "ZBLOCK": 4, "RSPLIT_SIZE": 32}
        for grid_type, counts in (
                ("Grid1D", [100]), ("MixOrderReductionGrid", [100]), ("Grid2D", [100, 7]),
                ("Grid3D", [100, 7, 30]), ("BatchMatmulGrid3D", [100, 7, 30]),
                *(("Grid2DWithYZOverflow", [100, rows]) for rows in (7, 131070, 131071, 999999))):
            arguments = dict(zip(("xnumel", "ynumel", "znumel"), counts))
            wanted = HEURISTICS.GridExpr.from_meta({"grid_type": grid_type}, config)
            self.assertEqual((*generated_grid(grid_type, arguments, config), 1, 1)[:3],
                             wanted.eval_slow(arguments))
