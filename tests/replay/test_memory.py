"""`roofwalk memory` on a trace that PyTorch really records, on the CPU."""

import json
import os
import subprocess
import tempfile
import unittest

import torch
from torch.profiler import ProfilerActivity, profile

ROWS, WIDTH, HIDDEN = 256, 64, 1024
HIDDEN_BYTES = ROWS * HIDDEN * 4


class MemoryTest(unittest.TestCase):
    def test_the_peak_holds_a_layers_output_and_its_activation(self):
        model = torch.nn.Sequential(
            torch.nn.Linear(WIDTH, HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, WIDTH))
        batch = torch.ones(ROWS, WIDTH)
        with torch.no_grad(), profile(activities=[ProfilerActivity.CPU], profile_memory=True,
                                      with_stack=True) as profiler:
            model(batch)
        with tempfile.TemporaryDirectory() as folder:
            profiler.export_chrome_trace(f"{folder}/trace.json")
            printed = subprocess.run(
                [os.environ["ROOFWALK"], "memory", f"{folder}/trace.json", "--json"],
                check=True, capture_output=True, text=True).stdout

        memory = json.loads(printed)
        self.assertEqual(memory["devices"], [])
        host = memory["host"]
        self.assertEqual(host["peak_allocated_bytes"] - host["earlier_bytes"], 2 * HIDDEN_BYTES)
        modules = {held["op"]: held["call_site"].split(",")[0] for held in host["at_peak"]}
        self.assertEqual(modules, {"aten::addmm": "Sequential > Linear",
                                   "aten::clamp_min": "Sequential > ReLU"})
        self.assertEqual([held["bytes"] for held in host["at_peak"]], 2 * [HIDDEN_BYTES])
