# Timing a sequence against the op that should replace it.

from __future__ import annotations

import math

from attention import attention_fusion
from bench import Bench, Json, relative_error, tolerance
from calling import prepare
from norms import norm_fusion
from shrinking import shrink
from steps import Step


def replay_fusion(case: Json, bench: Bench) -> Json:
    is_attention = case["kind"] == "unfused-attention"
    # Attention's batch is split into heads for some ops and not for others, so it is left alone.
    shrink(case["calls"], bench, 2 if is_attention else None)
    steps = [Step(call["op"].rpartition("::")[2].strip("_"), call["arguments"],
                  *prepare(call, bench)[:2]) for call in case["calls"]]
    fusion = attention_fusion(steps) if is_attention else norm_fusion(steps)
    traced, fused = fusion.to_compare()
    error = relative_error(fused, traced)
    allowed = max(tolerance(traced.dtype), tolerance(fused.dtype))
    sequence_us, fused_us = bench.time_us(fusion.traced), bench.time_us(fusion.fused)
    return {"ops": [call["op"] for call in case["calls"]], "fused_op": fusion.op,
            "traced_us": sum(call["time_us"] for call in case["calls"]),
            "sequence_us": sequence_us, "fused_us": fused_us, "speed_up": sequence_us / fused_us,
            "relative_error": error if math.isfinite(error) else None, "tolerance": allowed,
            "agree": error <= allowed}
