"""The Triton sweep, under Triton's interpreter, on kernels written for this test."""

import json
import runpy
import shutil
import sys
from pathlib import Path
from unittest import mock

from replay_support import Json
from triton_support import TritonCase

# Laid out as Inductor lays out its own.
GENERATED_NAME = "triton_red_fused_mul_sum_0"
GENERATED = f"""
import triton
import triton.language as tl
from torch._inductor.runtime import triton_helpers, triton_heuristics
triton_helpers.set_driver_to_gpu()

@triton_heuristics.reduction(
    size_hints={{'x': 8, 'r0_': 128}},
    triton_meta={{'device': DeviceProperties(type='cuda'), 'constants': {{}}}},
    inductor_meta={{'grid_type': 'Grid1D'}}
)
@triton.jit
def {GENERATED_NAME}(in_ptr0, out_ptr0, xnumel, r0_numel, XBLOCK : tl.constexpr,
                     R0_BLOCK : tl.constexpr):
    rows = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)[:, None]
    total = tl.zeros([XBLOCK, R0_BLOCK], tl.float32)
    for start in range(0, r0_numel, R0_BLOCK):
        columns = start + tl.arange(0, R0_BLOCK)[None, :]
        inside = (rows < xnumel) & (columns < r0_numel)
        total += 2 * tl.load(in_ptr0 + rows * r0_numel + columns, inside, other=0)
    tl.store(out_ptr0 + rows, tl.sum(total, 1)[:, None], rows < xnumel)
"""
WRAPPER = f"""
# kernel path: /elsewhere/ab/cabc.py
# Topologically Sorted Source Nodes: [mul, sum], Original ATen: [aten.mul, aten.sum]
# Graph fragment:
#   %x : Tensor "f32[6, 100][100, 1]cuda:0" = PlaceHolder[target=x]
#   %two : Tensor "f32[][]cuda:0"[num_users=1] = call_function[target=torch.ops.aten.full.default]\
(args = ([], 2.0), kwargs = {{dtype: torch.float32, device: cuda:0}})
#   %mul : Tensor "f32[6, 100][100, 1]cuda:0"[num_users=1] = call_function\
[target=torch.ops.aten.mul.Tensor](args = (%x, %two), kwargs = {{}})
#   %sum_1 : Tensor "f32[6][1]cuda:0"[num_users=1] = call_function\
[target=torch.ops.aten.sum.dim_IntList](args = (%mul, [-1]), kwargs = {{}})
#   return %sum_1
{GENERATED_NAME} = async_compile.triton('{GENERATED_NAME}', '''{GENERATED}''')
"""
# Its stride is fixed, so only a tile of 64 or more covers every element.
HAND_WRITTEN = """
import triton
import triton.language as tl

@triton.autotune(configs=[triton.Config({"BLOCK": 64})], key=[])
@triton.jit
def double(source, target, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * STEP + tl.arange(0, BLOCK)
    tl.store(target + at, 2 * tl.load(source + at, at < count), at < count)
"""


def triton_op(name: str, kernel: str, shapes: list[list[int]], counts: list[int],
              **facts: object) -> Json:
    return {"name": name, "kernel": kernel, "args": {
        "Input Dims": shapes + [[]] * len(counts),
        "Input type": ["float"] * len(shapes) + ["Scalar"] * len(counts),
        "Concrete Inputs": [""] * len(shapes) + [str(count) for count in counts],
        "kernel_backend": "triton", **facts}}


GENERATED_OP = triton_op(GENERATED_NAME, GENERATED_NAME, [[6, 100], [6]], [6, 100], num_warps=2,
                         num_stages=1, kernel_kwargs="XBLOCK=2,R0_BLOCK=32",
                         kernel_file="/elsewhere/ab/cabc.py")
# Another graph's kernel, which Inductor gave the same name.
NAMESAKE_OP = {**GENERATED_OP, "args": {**GENERATED_OP["args"], "kernel_file": "/far/de/cdef.py"}}
RELEASED = Path(__file__).parents[1] / "released" / "format-1"
GELU_MUL = """
import triton
import triton.language as tl

@triton.jit
def triton_poi_fused_gelu_mul_0(in_ptr0, in_ptr1, out_ptr0, xnumel, XBLOCK: tl.constexpr):
    pass
"""


class TritonTest(TritonCase):
    def export_hand_written(self, step: str) -> None:
        op = triton_op("double_0", "double", [[250], [250]], [250, 4, 1, 1])
        source = {"kernels.py": HAND_WRITTEN.replace("STEP", step)}
        self.export_op(op, "--source-dir", self.source_dir(source))

    def test_a_generated_kernel_is_swept_and_held_against_its_graph(self) -> None:
        cache = self.source_dir({"ab/cabc.py": GENERATED, "xy/cxyz.py": WRAPPER})
        self.export_op(GENERATED_OP, "--source-dir", cache)
        result = self.replayed()
        rows = result["sweep"]
        self.assertEqual([row["config"] for row in rows if row["traced"]],
                         [{"XBLOCK": 2, "R0_BLOCK": 32, "num_warps": 2, "num_stages": 1}])
        for name, values in (("XBLOCK", {1, 2, 4, 8}), ("R0_BLOCK", {4, 8, 16, 32, 64, 128}),
                             ("num_warps", {1, 2, 4, 8, 16}), ("num_stages", {1, 2, 3, 4})):
            self.assertEqual({row["config"][name] for row in rows}, values)
        times = [row["time_us"] for row in rows]
        self.assertEqual(times, sorted(times))
        self.assertEqual(result["baseline"]["from"], "graph fragment")
        self.assertEqual(result["baseline"]["ops"], ["mul", "sum"])
        self.assertIn("No verdict", result["verdict"])

    def test_a_hand_written_kernel_gets_a_grid_to_match_its_tile(self) -> None:
        self.export_hand_written("BLOCK")
        self.assertIn("--set BLOCK=VALUE", self.run_script()[1])
        result = self.replayed("--set", "BLOCK=64")
        self.assertEqual({row["problem"] for row in result["sweep"]}, {None})
        self.assertIn("fill in baseline.py", result["verdict"])

        (self.folder / "baseline.py").write_text("def baseline(x, *rest):\n    return 2 * x\n")
        self.export_hand_written("BLOCK")
        self.assertIn("from baseline.py",
                      self.run_script("--set", "BLOCK=64", "--no-sweep")[1])

    def test_a_tile_that_changes_the_result_is_not_ranked(self) -> None:
        self.export_hand_written("64")
        rows = self.replayed("--set", "BLOCK=64")["sweep"]
        self.assertEqual({row["config"]["BLOCK"] for row in rows if row["problem"]},
                         {8, 16, 32, 128})

    def test_without_source_the_folder_says_which_file_to_fetch(self) -> None:
        self.export_op(GENERATED_OP)
        self.assertIn("/elsewhere/ab/cabc.py", (self.folder / "README.md").read_text())
        self.assertIn("kernel.py is missing", self.run_script()[1])
        (self.folder / "kernel.py").write_text(GENERATED)
        self.assertEqual(self.run_script("--no-sweep")[0], 0)

    def assert_refuses(self, name: str) -> str:
        code, output = self.run_script()
        self.assertEqual(code, 1, output)
        self.assertIn(f"{name} belongs to another kernel", output)
        return output

    def test_files_left_from_a_kernel_of_the_same_name_are_refused(self) -> None:
        kernel, baseline = self.folder / "kernel.py", self.folder / "baseline.py"
        self.export_op(GENERATED_OP)
        kernel.write_text(GENERATED)
        baseline.write_text("def baseline(x, *rest):\n    return (2 * x).sum(1)\n")
        self.export_op(NAMESAKE_OP)
        self.assert_refuses("kernel.py")
        kernel.write_text(GENERATED.replace("2 * tl.load", "3 * tl.load"))
        advice = self.assert_refuses("baseline.py")
        baseline.write_text(baseline.read_text() + advice.split("add the line: ")[1])
        self.assertEqual(self.replayed("--no-sweep")["baseline"]["from"], "baseline.py")

    def test_a_filled_in_baseline_stays_with_its_kernel_however_it_is_edited(self) -> None:
        baseline = self.folder / "baseline.py"
        self.export_op(GENERATED_OP)
        baseline.write_text(baseline.read_text().replace("NotImplemented", "arguments[0].sum(1)"))
        self.export_op(NAMESAKE_OP, "--source-dir", self.source_dir({"de/cdef.py": GENERATED}))
        baseline.write_text(baseline.read_text().replace("sum(1)", "sum(-1)"))
        self.assert_refuses("baseline.py")

    def test_a_kernel_of_another_name_is_refused(self) -> None:
        self.export_op(GENERATED_OP)
        (self.folder / "kernel.py").write_text(GENERATED.replace("sum_0", "sum_1"))
        self.assert_refuses("kernel.py")

    def test_cases_of_format_1_run(self) -> None:
        self.export_op(GENERATED_OP)
        (self.folder / "baseline.py").unlink()
        shutil.copy(RELEASED / "replay-op" / "case.json", self.folder)
        self.assertEqual(self.replayed("--shrink", "4096")["traced"]["time_us"], 568.709)

        # With smaller shapes, as a kernel cannot be shrunk.
        case = (RELEASED / "replay-triton" / "case.json").read_text()
        for size, smaller in (("33554432", "2048"), ("8192", "2"), ("4096", "1024")):
            case = case.replace(size, smaller)
        (self.folder / "case.json").write_text(case)
        (self.folder / "kernel.py").write_text(GELU_MUL)
        self.assertEqual([row["config"] for row in self.replayed()["sweep"] if row["traced"]],
                         [{"XBLOCK": 1024, "num_warps": 4, "num_stages": 1}])

    def test_on_a_gpu_the_verdict_follows_the_times(self) -> None:
        self.export_op(GENERATED_OP)
        verdict_on = runpy.run_path(str(self.folder / "replay.py"))["verdict_on"]
        for baseline_us, agrees, verdict in ((25, True, r"^Keep.* 2\.50x"),
                                             (25, False, "^No verdict"),
                                             (10.5, True, "^Not worth keeping")):
            self.assertRegex(verdict_on(10, {"time_us": baseline_us, "agrees": agrees}, True),
                             verdict)

    def test_a_case_that_does_not_name_the_original_ops_gets_no_baseline(self) -> None:
        self.export_op(GENERATED_OP, "--source-dir", self.source_dir({"xy/cxyz.py": WRAPPER}))
        case = json.loads((self.folder / "case.json").read_text())
        del case["triton"]["original_ops"], case["triton"]["graph_results"]
        (self.folder / "case.json").write_text(json.dumps(case))
        result = self.replayed("--no-sweep")
        self.assertIsNone(result["baseline"])
        self.assertIn("export it again", result["notes"][-1])

    def test_a_baseline_that_does_other_work_gets_no_verdict(self) -> None:
        self.export_hand_written("BLOCK")
        for factor, agrees in ((2, True), (3, False)):
            (self.folder / "baseline.py").write_text(f"baseline = lambda x, *rest: {factor} * x\n")
            result = self.replayed("--set", "BLOCK=64", "--no-sweep")
            self.assertEqual(result["baseline"]["agrees"], agrees)
        self.assertIn("does not give the kernel's results", result["verdict"])


# Only the interpreter lets a kernel call Python. Its tile of 16 dies as a stray load would, and its
# tile of 32 makes every later launch fail, as an illegal access does to a CUDA context.
FAULTY = HAND_WRITTEN.replace("STEP", "BLOCK") + """    fault(BLOCK)

import os
spoiled = []

def fault(tile):
    if tile == 16:
        os.kill(os.getpid(), 9)
    if tile == 32 or spoiled:
        spoiled.append(tile)
        raise RuntimeError("an illegal memory access was encountered")
"""
TWICE = "baseline = lambda x, *rest: 2 * x\n"


class FaultTest(TritonCase):
    def export_faulty(self, baseline: str) -> None:
        op = triton_op("double_0", "double", [[250], [250]], [250, 4, 1, 1])
        self.export_op(op, "--source-dir", self.source_dir({"kernels.py": FAULTY}))
        (self.folder / "baseline.py").write_text(baseline)

    def test_a_fault_costs_only_its_own_row(self) -> None:
        self.export_faulty(TWICE)
        result = self.replayed("--set", "BLOCK=64")
        problems = {row["config"]["BLOCK"]: row["problem"] for row in result["sweep"]
                    if row["problem"]}
        self.assertEqual(set(problems), {16, 32})
        self.assertIn("killed the process", problems[16])
        self.assertIn("illegal memory access", problems[32])
        timed = [row["config"] for row in result["sweep"] if row["time_us"]]
        self.assertEqual({config["BLOCK"] for config in timed}, {8, 64, 128, 256, 512})
        self.assertEqual({config["num_stages"] for config in timed}, {1, 2, 3, 4})
        self.assertTrue(result["baseline"]["agrees"])

    def test_a_baseline_that_dies_leaves_the_rows(self) -> None:
        self.export_faulty("import os\nos._exit(3)\n")
        code, output = self.run_script("--set", "BLOCK=64", "--no-sweep")
        self.assertEqual(code, 1)
        for text in ("BLOCK=64 num_stages=3 num_warps=4  (traced)", "baseline was not timed",
                     "stopped early: the process that ran it died (exit code 3)"):
            self.assertIn(text, output)

    def test_a_traced_configuration_that_dies_is_an_error(self) -> None:
        self.export_faulty(TWICE)
        code, output = self.run_script("--set", "BLOCK=16")
        self.assertEqual(code, 1)
        self.assertIn("the process that ran it died", output)


TRITON_OP = HAND_WRITTEN + """
import torch

@torch.library.triton_op("mine::double", mutates_args=())
def double_op(x: torch.Tensor) -> torch.Tensor:
    result = torch.empty_like(x)
    grid = lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)
    torch.library.wrap_triton(double)[GRID](x, result, x.numel())
    return result
"""


class TritonOpTest(TritonCase):
    def export_triton_op(self, name: str = "mine::double", **source: str) -> None:
        text = TRITON_OP.replace("})],", '}), triton.Config({"BLOCK": 128})],')
        for old, new in source.items():
            text = text.replace(old, new)
        op = {"name": name, "kernel": "double", "launch": "cuLaunchKernelEx",
              "args": {"Input Dims": [[250]], "Input type": ["float"], "Concrete Inputs": [""]}}
        self.export_op(op, "--source-dir", self.source_dir({"my_ops.py": text} if source else {}))

    def test_a_kernel_is_swept_inside_its_op(self) -> None:
        for grid in ("grid", "(4,)"):
            self.export_triton_op(STEP="BLOCK", GRID=grid)
            (self.folder / "baseline.py").write_text(TWICE)
            result = self.replayed()
            rows = result["sweep"]
            self.assertEqual([row["config"]["BLOCK"] for row in rows if row["traced"]], [64])
            self.assertEqual({row["config"]["BLOCK"] for row in rows if row["time_us"]},
                             {8, 16, 32, 64, 128, 256, 512})
            self.assertTrue(result["baseline"]["agrees"])

    def test_a_tile_that_leaves_part_of_the_result_unwritten_is_not_ranked(self) -> None:
        self.export_triton_op(STEP="64", GRID="grid")
        self.assertEqual({row["config"]["BLOCK"] for row in self.replayed()["sweep"]
                          if row["problem"]}, {8, 16, 32, 128})

    def test_an_imported_module_can_define_the_op(self) -> None:
        self.export_triton_op()
        self.assertIn("--import", self.run_script()[1])
        folder = self.source_dir(
            {"my_ops.py": TRITON_OP.replace("STEP", "BLOCK").replace("GRID", "grid")})
        with mock.patch("sys.path", [*sys.path, str(folder)]):
            self.assertEqual(self.run_script("--import", "my_ops", "--no-sweep")[0], 0)

    def test_a_trace_cannot_name_just_any_op(self) -> None:
        self.export_triton_op("prims::exp", STEP="BLOCK", GRID="grid")
        self.assertIn("one of PyTorch's own", self.run_script()[1])
