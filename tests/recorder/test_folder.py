"""A recording's folder, and ranks that share one."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from recorder_support import PACKAGES, RecorderTest, loop, marks, read

import roofwalk

GLOO_RANK = """
import sys, torch, torch.distributed as distributed, roofwalk
rank, scratch = int(sys.argv[1]), sys.argv[2]
total = torch.zeros(4)  # if gloo's thread has to free it, shutting down can hang
distributed.init_process_group("gloo", f"file://{scratch}/rendezvous", rank=rank, world_size=2)
with roofwalk.record(f"{scratch}/out", overwrite=True) as recording:
    for _ in range(12):
        distributed.all_reduce(total)
        recording.step()
with roofwalk.record(f"{scratch}/some", ranks=[1]) as recording:
    for _ in range(12):
        distributed.all_reduce(total)
        recording.step()
distributed.destroy_process_group()
"""


class FolderCase(RecorderTest):
    def record(self, rank="", size="", **options):
        with mock.patch.dict(os.environ, RANK=str(rank), WORLD_SIZE=str(size)):
            with roofwalk.record(self.out, **options) as recording:
                loop(recording, 10)
        return recording

    def leave_from_yesterday(self, *names):
        for name in names:
            file = self.out / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("earlier")
            os.utime(self.out / Path(name).parts[0], (0, 0))


class FolderTest(FolderCase):
    def test_an_earlier_recording_is_refused_and_left_as_it_is(self):
        self.leave_from_yesterday("rank3.json.gz")
        self.assertRaisesRegex(FileExistsError, "rank3.json.gz.*overwrite=True", self.record)
        self.assertEqual(self.files(), ["rank3.json.gz"])

    def test_overwrite_removes_all_of_an_earlier_recording_and_nothing_else(self):
        self.leave_from_yesterday("rank0.json.gz", "rank1.json.gz", "inductor-rank1/ab/cab.py",
                                  "notes.txt", "report/summary.json")
        self.record(overwrite=True)
        self.assertEqual(self.files(), ["notes.txt", "rank0.json.gz", "report"])
        self.assertEqual(marks(self.trace), [5, 6, 7, 8, 9])

    def test_a_file_that_roofwalk_would_take_for_a_rank_is_refused_before_any_is_removed(self):
        self.leave_from_yesterday("rank0.json.gz", "worker1.pt.trace.json")
        with self.assertRaisesRegex(FileExistsError, "worker1.pt.trace.json"):
            self.record(overwrite=True)
        self.assertEqual(self.files(), ["rank0.json.gz", "worker1.pt.trace.json"])

    def test_a_folder_that_cannot_be_written_fails_before_the_loop(self):
        self.out.write_text("mine")
        for folder in self.out, self.out / "below":
            self.assertRaisesRegex(OSError, "Cannot record into .*out",
                                   roofwalk.record(folder).__enter__)
        # No permission stops root, who may be running this.
        denied = PermissionError(errno.EACCES, "Permission denied")
        with mock.patch("tempfile.mkdtemp", side_effect=denied):
            self.assertRaisesRegex(PermissionError, "Cannot record into",
                                   roofwalk.record(self.scratch).__enter__)

    def test_the_loop_may_change_the_working_folder(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.scratch)
        with roofwalk.record("out") as recording:
            loop(recording, 10, lambda: os.chdir(self.out))
        self.assertEqual(self.files(), ["rank0.json.gz"])

    def test_half_a_trace_never_has_a_traces_name(self):
        visible = []

        def write_half(_, path):
            Path(path).write_text('{"traceEvents": [{"name": "aten::mm"},')
            visible.extend(name for name in self.files() if not name.startswith("."))

        with mock.patch("torch.profiler.profile.export_chrome_trace", write_half):
            self.assertIsNone(self.record().trace)
        self.assertEqual((visible, self.files()), ([], []))
        self.assertRegex(self.said.getvalue(), "nothing was recorded.*only part of the trace")

    def test_a_file_system_without_links_gets_its_trace(self):
        with mock.patch("os.link", side_effect=OSError(errno.EPERM, "Operation not permitted")):
            self.record()
        self.assertEqual(self.files(), ["rank0.json.gz"])


class RanksTest(FolderCase):
    def test_two_gloo_ranks_replace_a_larger_jobs_traces_and_one_records_alone(self):
        self.leave_from_yesterday(*(f"rank{rank}.json.gz" for rank in range(4)))
        environment = dict(os.environ, PYTHONPATH=str(PACKAGES), GLOO_SOCKET_IFNAME=(
            "lo0" if sys.platform == "darwin" else "lo"))
        ranks = [subprocess.Popen([sys.executable, "-B", "-c", GLOO_RANK, rank, self.scratch],
                                  env=environment, stderr=subprocess.PIPE, text=True)
                 for rank in "01"]
        for rank in ranks:
            self.addCleanup(rank.kill)
        for rank in ranks:
            said = rank.communicate(timeout=120)[1]
            self.assertEqual(rank.returncode, 0, said)
            self.assertIn(f"no GPU kernels. Next: roofwalk summary {self.out}\n", said)
        self.assertEqual(self.files(), ["rank0.json.gz", "rank1.json.gz"])
        self.assertEqual(read(self.out / "rank1.json.gz")["distributedInfo"]["rank"], 1)
        self.assertEqual([marks(self.out / name) for name in self.files()], [[5, 6, 7, 8, 9]] * 2)
        job = self.roofwalk("ranks", self.out)
        self.assertEqual(([row["rank"] for row in job["ranks"]], job["complete"]), ([0, 1], True))
        self.assertEqual(os.listdir(self.scratch / "some"), ["rank1.json.gz"])

    def test_ranks_with_gpu_kernels_are_told_to_match_their_collectives(self):
        synthetic = '{"traceEvents": [{"ph": "X", "cat": "kernel", "name": "gemm"}]}'
        with mock.patch("torch.profiler.profile.export_chrome_trace",
                        lambda _, path: Path(path).write_text(synthetic)):
            self.record(rank=0, size=2)
        self.assertIn(f"rank0.json.gz. Next: roofwalk ranks {self.out}\n", self.said.getvalue())

    def test_a_late_rank_keeps_the_trace_of_an_early_one(self):
        self.record(rank=2, size=3)
        self.record(rank=1, size=3)
        self.record(rank=0, size=3, overwrite=True)
        self.assertEqual(self.files(), ["rank0.json.gz", "rank1.json.gz", "rank2.json.gz"])

    def test_another_ranks_trace_from_an_earlier_job_is_refused(self):
        self.leave_from_yesterday("rank1.json.gz")
        self.assertRaisesRegex(FileExistsError, "rank1", self.record, rank=0, size=2)

    def test_a_rank_that_is_not_chosen_does_nothing(self):
        self.assertIsNone(self.record(rank=1, size=2, ranks=[0]).trace)
        self.assertEqual((self.out.exists(), self.said.getvalue()), (False, ""))

    def test_a_rank_may_become_known_inside_the_block(self):
        with roofwalk.record(self.out) as recording:
            os.environ.update(RANK="1", WORLD_SIZE="2")
            loop(recording, 10)
        self.assertEqual(self.files(), ["rank1.json.gz"])

    def test_processes_that_know_no_rank_do_not_replace_each_others_trace(self):
        with roofwalk.record(self.out) as recording:
            self.trace.write_text("the other's")
            loop(recording, 10)
        self.assertEqual(self.trace.read_text(), "the other's")
        self.assertEqual(marks(self.out / f"rank0-{os.getpid()}.json.gz"), [5, 6, 7, 8, 9])
        self.assertIn("set RANK", self.said.getvalue())

    def test_a_rank_that_is_no_number_is_named(self):
        self.assertRaisesRegex(ValueError, "RANK.*'first'", self.record, rank="first")
