"""The source is Inductor's or Triton's own, and Inductor's cache loads it.

Without a GPU nothing can launch it, so a stand-in records each launch as Inductor would.
"""

import gc
import os
import runpy
import shutil
import sys
from pathlib import Path
from unittest import mock

import torch
from torch._inductor.codecache import PyCodeCache
from torch.profiler import record_function

from recorder_support import RecorderTest, add_synthetic_kernels, loop

import roofwalk

WRAPPERS = Path(__file__).parents[1] / "replay" / "inductor"
SWIGLU = "triton_poi_fused_mul_silu_split_0"
SWIGLU_ARGUMENTS = (torch.ones(3, 48).bfloat16(), torch.ones(3, 24).bfloat16(), 72)
BY_HAND = """
import triton
import triton.language as tl

@triton.heuristics({{}})
@triton.jit
def {name}(x):
    tl.store(x, {value})
"""


class Kernel:
    """In place of `async_compile.triton`."""

    def __init__(self, _name, source, device_str):
        self.file = PyCodeCache.write(source)[1]

    def launch(self, name, *arguments):
        facts = {"kernel_file": self.file, "kernel_backend": "triton"}
        with torch._C._profiler._RecordFunctionFast(name, arguments, facts):
            torch.ones(1)


def replay_in_graph(name):
    """All that a trace has of such a kernel, or of one launched by hand, is its name."""
    with record_function(name):
        torch.ones(1)


class TritonSourceTest(RecorderTest):
    def setUp(self):
        super().setUp()
        self.cache = self.scratch / "cache"
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(self.cache)
        self.cleanups.enter_context(mock.patch("builtins.async_compile", mock.Mock(triton=Kernel),
                                               create=True))
        self.addCleanup(PyCodeCache.cache_clear)

    def load(self, program, edit=("", "")):
        text = (WRAPPERS / f"{program}.txt").read_text().replace(*edit)
        wrapper = PyCodeCache.load(f"import torch\n{text}\ncall = None\n")
        self.addCleanup(sys.modules.pop, wrapper.__name__, None)
        return wrapper

    def define(self, file, name, value):
        (self.scratch / file).write_text(BY_HAND.format(name=name, value=value))
        return runpy.run_path(str(self.scratch / file))[name]

    def record(self, step):
        with roofwalk.record(self.out, warmup=1, steps=3) as recording:
            loop(recording, 4, step)

    def copies(self):
        return sorted(file.read_text() for file in self.out.glob("inductor-rank*/**/*.py"))

    def move_to_another_machine(self, kernel_of_op):
        for trace in self.out.glob("*.json.gz"):
            add_synthetic_kernels(trace, kernel_of_op)
        shutil.rmtree(self.cache)
        self.out = self.out.rename(self.scratch / "moved")

    def replayed_source(self, *options):
        op = self.roofwalk("ops", self.out, *options)["ops"][0]
        self.roofwalk("replay", self.out, "--op", op["id"], "-o", self.scratch / "replay", *options)
        return (self.scratch / "replay" / "kernel.py").read_text()

    def test_roofwalk_finds_the_source_after_the_folder_has_moved_and_the_cache_is_gone(self):
        kernel = getattr(self.load("swiglu"), SWIGLU)
        self.load("softmax")  # which never runs
        self.record(lambda: kernel.launch(SWIGLU, *SWIGLU_ARGUMENTS))
        self.assertIn("with the source of 1 Triton kernel;", self.said.getvalue())
        self.assertEqual([SWIGLU in text for text in self.copies()], [True, True])
        self.move_to_another_machine({SWIGLU: SWIGLU})

        op = self.roofwalk("ops", self.out)["ops"][0]
        self.assertIn("moved/inductor-rank0", op["triton_source"]["file"])
        self.assertEqual(op["bytes"], (3 * 48 + 3 * 24) * 2)
        self.assertNotIn("triton-source", str(self.roofwalk("summary", self.out)["warnings"]))
        self.roofwalk("report", self.out, "-o", self.scratch / "report")
        self.assertIn("chunk", next(self.scratch.glob("report/**/triton_findings.md")).read_text())
        self.assertIn(f"def {SWIGLU}(", self.replayed_source())
        self.assertIn("aten.silu", (self.scratch / "replay" / "case.json").read_text())

    def test_each_rank_replays_its_own_compilation_of_a_users_kernel(self):
        for rank in range(2):
            os.environ.update(RANK=str(rank), WORLD_SIZE="2")
            kernel = self.load("autotuned", ("index=None", f"index={rank}")).double_kernel_0
            self.record(lambda: kernel.launch("double_kernel_0", torch.ones(9), torch.ones(9), 9))
        self.move_to_another_machine({"double_kernel_0": "double_kernel"})
        self.assertIn("index=1", self.replayed_source("--rank", 1))

    def test_a_kernel_in_a_gpu_graph_is_taken_from_this_process_not_from_the_cache(self):
        wrapper = Path(self.load("swiglu").__file__).read_text()
        PyCodeCache.write(wrapper.replace("xnumel = 72", "xnumel = 144"))  # another program's
        self.record(lambda: replay_in_graph(SWIGLU))
        self.assertEqual(self.copies(), [wrapper])

    def test_source_that_is_gone_is_named_and_the_trace_is_kept(self):
        kernel = getattr(self.load("swiglu"), SWIGLU)
        shutil.rmtree(self.cache)
        self.record(lambda: kernel.launch(SWIGLU, *SWIGLU_ARGUMENTS))
        self.assertEqual(self.files(), ["rank0.json.gz"])
        self.assertIn(f"no source was found for {SWIGLU}", self.said.getvalue())

    def test_a_hand_written_kernel_is_copied_as_it_ran_and_replays_inside_its_op(self):
        kernels = [self.define("ran.py", "fill_kernel", 1), self.define("idle.py", "idle", 2)]
        (self.scratch / "ran.py").write_text("edited meanwhile")

        def step():
            with torch._C._profiler._RecordFunctionFast("mine::fill", (torch.ones(4),)):
                replay_in_graph(kernels[0].fn.__name__)

        self.record(step)
        self.assertEqual(self.copies(), [BY_HAND.format(name="fill_kernel", value=1)])
        self.cache.mkdir()
        self.move_to_another_machine({"fill_kernel": "fill_kernel"})
        self.assertIn("def fill_kernel(", self.replayed_source())

    def test_of_two_hand_written_namesakes_the_compiled_one_is_copied(self):
        kernels = [self.define(f"library{n}.py", "_fwd_kernel", n) for n in range(2)]
        self.assertTrue(kernels[1].fn.cache_key)  # which compiling asks for
        self.record(lambda: replay_in_graph("_fwd_kernel.kd"))  # as ROCm names it
        self.assertEqual(self.copies(), [BY_HAND.format(name="_fwd_kernel", value=1)])

    def test_a_server_that_has_frozen_the_collector_still_has_its_kernels_copied(self):
        kernel = self.define("server.py", "served_kernel", 1)
        self.cleanups.enter_context(mock.patch.dict(globals(), served_kernel=kernel))
        gc.freeze()
        self.addCleanup(gc.unfreeze)
        self.record(lambda: replay_in_graph("served_kernel"))
        self.assertEqual(self.copies(), [BY_HAND.format(name="served_kernel", value=1)])
