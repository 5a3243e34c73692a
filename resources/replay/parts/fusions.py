# Timing a sequence against the op that should replace it.

from __future__ import annotations

import math

from attention import attention_fusion
from bench import Bench, Json, ReplayError, relative_error, tolerance
from calling import prepare
from norms import norm_fusion
from shrinking import shrink
from softmax import softmax_fusion
from steps import Step

FUSIONS = {"unfused-attention": attention_fusion, "unfused-norm": norm_fusion,
           "unfused-softmax": softmax_fusion}


def replay_fusion(case: Json, bench: Bench) -> Json:
    if case["kind"] not in FUSIONS:
        raise ReplayError(f"this script knows no case of the kind {case['kind']!r}.")
    is_attention = case["kind"] == "unfused-attention"
    # Attention's batch is split into heads for some ops and not for others, so it is left alone.
    shrink(case["calls"], bench, 2 if is_attention else None)
    steps = [Step(call["op"].rpartition("::")[2].strip("_"), call["arguments"],
                  *prepare(call, bench)[:2]) for call in case["calls"]]
    fusion = FUSIONS[case["kind"]](steps)
    traced, fused = fusion.to_compare()
    error = relative_error(fused, traced)
    allowed = max(tolerance(traced.dtype), tolerance(fused.dtype)) + fusion.slack
    sequence_us, fused_us = bench.time_us(fusion.traced), bench.time_us(fusion.fused)
    return {"ops": [call["op"] for call in case["calls"]], "fused_op": fusion.op,
            "traced_us": sum(call["time_us"] for call in case["calls"]),
            "sequence_us": sequence_us, "fused_us": fused_us, "speed_up": sequence_us / fused_us,
            "relative_error": error if math.isfinite(error) else None, "tolerance": allowed,
            "agree": error <= allowed}
