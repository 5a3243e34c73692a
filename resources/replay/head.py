#!/usr/bin/env python3
"""Run what case.json describes, and time it against the trace that it came from.

This script is the same in every replay folder, and is one file so that it travels well. Text from
the trace is only ever data: the script calls entries of torch.ops, and kernel.py and baseline.py
where the folder has them.
"""

from __future__ import annotations
