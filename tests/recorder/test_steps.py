"""What is recorded, however the loop goes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import torch
from torch.profiler import profile

from recorder_support import PACKAGES, RecorderTest, loop, marks, named, work

import roofwalk


class StepsTest(RecorderTest):
    def test_roofwalk_reads_the_marked_steps_as_whole_and_warm(self):
        with roofwalk.record(self.out) as recording:
            loop(recording, 30)
        self.assertEqual(recording.trace, self.trace)
        self.assertEqual(self.files(), ["rank0.json.gz"])
        self.assertEqual(len(named(self.trace, "aten::mm")), 5)
        # Roofwalk sets the first step of any recording aside.
        self.assertEqual(self.step_states(),
                         {5: "first", 6: "warm", 7: "warm", 8: "warm", 9: "warm"})

    def test_one_line_says_what_was_written_and_what_to_run(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)
        with roofwalk.record("my run") as recording:
            loop(recording, 10)
        self.assertEqual(self.said.getvalue(),
                         "roofwalk: wrote 5 steps to 'my run/rank0.json.gz'; "
                         "it holds no GPU kernels. Next: roofwalk summary 'my run'\n")

    def test_any_warm_up_is_skipped(self):
        for warmup in range(4):
            with roofwalk.record(self.out, warmup=warmup, steps=2, overwrite=True) as recording:
                loop(recording, 9)
            self.assertEqual(marks(self.trace), [warmup, warmup + 1])

    def test_only_shapes_are_recorded_by_default(self):
        with roofwalk.record(self.out) as recording:
            loop(recording, 10)
        self.assertEqual(named(self.trace, "aten::mm")[0]["args"]["Input Dims"], [[8, 16], [16, 4]])
        self.assertEqual(named(self.trace, "[memory]") + named(self.trace, "<built-in"), [])

    def test_stacks_and_memory_are_recorded_as_asked(self):
        with roofwalk.record(self.out, record_shapes=False, with_stack=True,
                             profile_memory=True) as recording:
            loop(recording, 10)
        self.assertNotIn("Input Dims", named(self.trace, "aten::mm")[0]["args"])
        self.assertIn(8 * 4 * 4, [e["args"]["Bytes"] for e in named(self.trace, "[memory]")])
        product = self.roofwalk("ops", self.out, "--search", "aten::mm")["ops"][0]
        self.assertRegex(product["call_sites"][0]["frame"], r"recorder_support.py\(\d+\): work")

    def test_the_trace_is_written_at_once_and_later_steps_call_nothing(self):
        calls = []
        with roofwalk.record(self.out) as recording:
            loop(recording, 10)
            self.assertEqual(marks(self.trace), [5, 6, 7, 8, 9])
            self.assertFalse(torch.autograd._profiler_enabled())
            sys.setprofile(lambda frame, event, _: calls.append((event, frame.f_code.co_name)))
            recording.step()
            sys.setprofile(None)
        self.assertEqual(calls[:2], [("call", "step"), ("return", "step")])

    def test_the_gpus_in_use_are_waited_for_only_before_and_after_the_steps(self):
        log = []
        with mock.patch.multiple(torch.cuda, is_initialized=lambda: True, device_count=lambda: 3,
                                 synchronize=log.append), \
                mock.patch("torch._C._cuda_hasPrimaryContext", lambda gpu: gpu != 1, create=True), \
                roofwalk.record(self.out, warmup=1, steps=2) as recording:
            loop(recording, 4, lambda: log.append("step"))
        self.assertEqual(log, ["step", 0, 2, "step", "step", 0, 2, "step"])

    def test_importing_the_module_imports_no_pytorch(self):
        code = "import roofwalk, sys; roofwalk.record('out'); print('torch' in sys.modules)"
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-c", code], cwd=PACKAGES),
                         b"False\n")


class EarlyEndTest(RecorderTest):
    def test_a_short_loop_keeps_its_whole_steps_and_what_follows_is_no_step(self):
        with roofwalk.record(self.out) as recording:
            loop(recording, 8)
            work()
        self.assertRegex(self.said.getvalue(), "wrote 3 steps .*; the block ended after 8 of 10")
        self.assertEqual(self.step_states(), {5: "first", 6: "warm", 7: "warm"})

    def test_a_loop_that_ends_in_warm_up_is_told_so_and_leaves_the_profiler_free(self):
        for steps, words in ((0, r"before any call of step\(\), and warmup is 5. Call step\(\)"),
                             (4, "after 4 steps, and warmup is 5. Run more"),
                             (5, "after 5 steps, and warmup is 5. Run more")):
            with roofwalk.record(self.out) as recording:
                loop(recording, steps)
            self.assertIsNone(recording.trace)
            self.assertRegex(self.said.getvalue(), f"nothing was recorded.*{words}")
        self.assertEqual(self.files(), [])
        with profile() as profiler:
            work()
        self.assertIn("aten::mm", [event.name for event in profiler.events()])

    def test_without_warm_up_or_steps_the_whole_block_is_recorded(self):
        with roofwalk.record(self.out, warmup=0):
            work()
        self.assertEqual((marks(self.trace), len(named(self.trace, "aten::mm"))), ([], 1))
        self.assertRegex(self.said.getvalue(), "wrote no whole step")

    def test_running_out_of_memory_keeps_the_trace_and_raises(self):
        with self.assertRaisesRegex(RuntimeError, "allocate"):
            with roofwalk.record(self.out, profile_memory=True) as recording:
                loop(recording, 7)
                torch.empty(1 << 60, dtype=torch.uint8)
        self.assertEqual(marks(self.trace), [5, 6])
        self.assertEqual(named(self.trace, "[OutOfMemory]")[0]["args"]["Bytes"], 1 << 60)
        self.assertIn("RuntimeError ended the block after 7", self.said.getvalue())

    def test_ctrl_c_in_the_first_recorded_step_keeps_its_work(self):
        with self.assertRaises(KeyboardInterrupt), roofwalk.record(self.out) as recording:
            loop(recording, 5)
            work()
            raise KeyboardInterrupt
        self.assertEqual(len(named(self.trace, "aten::mm")), 1)

    def test_a_failure_to_write_does_not_hide_the_loops_own_error(self):
        with mock.patch("os.fsync", side_effect=OSError("No space left")):
            with self.assertRaises(ZeroDivisionError), roofwalk.record(self.out) as recording:
                loop(recording, 7)
                1 / 0
        self.assertIn("nothing was recorded: OSError: No space left", self.said.getvalue())

    def test_a_failure_to_wait_for_the_gpu_leaves_no_profiler_to_slow_the_loop(self):
        with roofwalk.record(self.out) as recording:
            loop(recording, 7)
            with mock.patch("torch.cuda.is_initialized", side_effect=RuntimeError("fault")):
                loop(recording, 7)
            self.assertFalse(torch.autograd._profiler_enabled())
        self.assertIn("nothing was recorded: RuntimeError: fault", self.said.getvalue())


class CompileTest(RecorderTest):
    def record_sizes(self, sizes):
        compiled = torch.compile(lambda x: x @ x, backend="eager", dynamic=False)
        self.addCleanup(torch._dynamo.reset)
        with roofwalk.record(self.out, warmup=2, steps=3) as recording:
            for size in sizes:
                compiled(torch.ones(size, size))
                recording.step()

    def test_compiling_in_warm_up_is_not_recorded(self):
        self.record_sizes([2, 3, 3, 2, 3])
        self.assertNotIn("compiling", self.said.getvalue())
        self.assertEqual(self.step_states(), {2: "first", 3: "warm", 4: "warm"})

    def test_a_recorded_step_that_compiles_is_named(self):
        self.record_sizes([2, 2, 2, 3, 3])
        self.assertIn("torch.compile was still compiling in step 3", self.said.getvalue())


class MisuseTest(RecorderTest):
    def test_bad_arguments_are_named(self):
        for name, value, error in (("steps", 0, ValueError), ("steps", 2.5, TypeError),
                                   ("warmup", -1, ValueError), ("warmup", True, TypeError),
                                   ("with_stack", "no", TypeError), ("overwrite", 1, TypeError),
                                   ("ranks", 0, TypeError), ("ranks", "0", TypeError),
                                   ("ranks", [-1], ValueError), ("ranks", [], ValueError),
                                   ("ranks", [1], ValueError), ("folder", "", ValueError),
                                   ("folder", None, TypeError),
                                   ("folder", "trace.json.gz", ValueError)):
            with self.subTest(name=name, value=value), self.assertRaisesRegex(error, name):
                with roofwalk.record(**{"folder": self.out, name: value}):
                    pass
        self.assertFalse(self.out.exists())

    def test_step_belongs_inside_the_block_which_is_entered_once(self):
        recording = roofwalk.record(self.out)
        self.assertRaisesRegex(RuntimeError, "inside", recording.step)
        with recording:
            loop(recording, 10)
        self.assertRaisesRegex(RuntimeError, "inside", recording.step)
        self.assertRaisesRegex(RuntimeError, "once", recording.__enter__)

    def test_step_belongs_in_the_blocks_thread(self):
        with roofwalk.record(self.out) as recording, ThreadPoolExecutor() as other:
            self.assertRaisesRegex(RuntimeError, "thread", other.submit(recording.step).result)

    def test_a_running_profiler_is_refused_and_goes_on(self):
        with profile() as profiler:
            self.assertRaisesRegex(RuntimeError, "Another profiler",
                                   roofwalk.record(self.out).__enter__)
            work()
        self.assertIn("aten::mm", [event.name for event in profiler.events()])

    def test_a_profiler_that_starts_in_the_block_ends_the_recording_but_not_the_loop(self):
        # Ours is set up at step 3, starts at 5 and stops at 10.
        for start, steps in (1, 10), (3, 1), (3, 10), (6, 1), (6, 10):
            with self.subTest(start=start, steps=steps), roofwalk.record(self.out) as recording:
                loop(recording, start)
                with profile() as profiler:
                    loop(recording, steps)
                loop(recording, 10)
                self.assertEqual([e.name for e in profiler.events()].count("aten::mm"), steps)
        self.assertEqual(self.said.getvalue().count("recorded: RuntimeError: Another profiler"), 5)

    def test_a_pytorch_that_cannot_trace_is_refused_before_the_loop(self):
        with mock.patch("torch.autograd.kineto_available", lambda: False):
            self.assertRaisesRegex(RuntimeError, "Kineto", roofwalk.record(self.out).__enter__)

    def test_a_recording_inside_another_is_refused(self):
        with roofwalk.record(self.out) as recording:
            self.assertRaisesRegex(RuntimeError, "still recording",
                                   roofwalk.record(self.scratch / "inner").__enter__)
            loop(recording, 10)
        self.assertEqual(marks(self.trace), [5, 6, 7, 8, 9])
