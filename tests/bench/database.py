"""A synthetic Nsight Systems export, and the queries that fetch what Roofwalk reads of it."""

import sqlite3
from contextlib import closing
from pathlib import Path

# Each kernel has a launch and two ranges, as in recordings made under emit_nvtx().
EVENTS_PER_KERNEL = 4
KERNELS_PER_STEP = 1500
PROCESS = (1 << 48) + (4120 << 24)

# The op, the op around it, its sizes and its kernel.
OPS = [
    ("aten::mm", "aten::matmul", "[[{0}, 4096], [4096, 4096]]", "nvjet_tst_192x192_64x4_2x1_TNN"),
    ("aten::add", "aten::add", "[[{0}, 4096], [{0}, 4096], []]",
     "void at::native::vectorized_elementwise_kernel<(int)8, "
     "at::native::CUDAFunctor_add<c10::BFloat16>, std::array<char *, 3>>(int, T2, T3)"),
    ("aten::native_layer_norm", "aten::layer_norm", "[[{0}, 4096], [], [4096], [4096], []]",
     "void at::native::<unnamed>::vectorized_layer_norm_kernel<c10::BFloat16, float>(int, T2)"),
]

SCRIPT = """
CREATE TABLE TARGET_INFO_GPU AS SELECT 0 id, 'NVIDIA H100 80GB HBM3' name, 132 smCount;
CREATE TEMP TABLE launch AS
    WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter LIMIT {kernels})
    SELECT n, 1000000 + n * 20000 AS time, op.* FROM counter CROSS JOIN op ON place = n % {step};
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS
    SELECT time + 3000 start, time + 8000 end, 0 eventClass, {process} + 1 globalTid,
        n + 1 correlationId, 100 nameId, 0 returnValue, NULL callchainId FROM launch;
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS
    SELECT time + 9000 start, time + 24000 + n * 7919 % 3000 end, 0 deviceId, 1 contextId,
        NULL greenContextId, 7 streamId, n + 1 correlationId, {process} globalPid,
        kernel demangledName, kernel shortName, 1 launchType, 1 cacheConfig, 32 registersPerThread,
        blocks gridX, 1 gridY, 1 gridZ, 128 blockX, 1 blockY, 1 blockZ, 0 staticSharedMemory,
        0 dynamicSharedMemory, 0 localMemoryPerThread, n gridId, NULL graphNodeId FROM launch;
CREATE TABLE NVTX_EVENTS AS
    SELECT time + depth * 1000 start, time + 10000 - depth * 1000 end, 59 eventType, NULL rangeId,
        NULL category, NULL color,
        printf('%s, seq = %d, op_id = %d, sizes = %s',
               CASE depth WHEN 0 THEN caller ELSE name END, n, 2 * n + depth, sizes) text,
        {process} + 1 globalTid, NULL endGlobalTid, NULL textId, 0 domainId
    FROM launch CROSS JOIN (SELECT 0 depth UNION ALL SELECT 1);
"""

QUERIES = [
    "SELECT start, end, globalTid, nameId, correlationId, eventClass "
    "FROM CUPTI_ACTIVITY_KIND_RUNTIME",
    "SELECT start, end, correlationId, globalPid, deviceId, streamId, demangledName, gridX, gridY, "
    "gridZ, blockX, blockY, blockZ, registersPerThread, staticSharedMemory, dynamicSharedMemory "
    "FROM CUPTI_ACTIVITY_KIND_KERNEL",
    "SELECT start, end, globalTid, eventType, domainId, textId, text FROM NVTX_EVENTS",
]


def write_database(path: Path, events: int) -> Path:
    """Its steps are not marked, so opening it includes inferring them."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
            INSERT INTO StringIds VALUES(100, 'cudaLaunchKernel_v7000');
            CREATE TEMP TABLE op(place INTEGER PRIMARY KEY, name, caller, sizes, kernel, blocks);
        """)
        database.executemany("INSERT INTO StringIds VALUES(?, ?)",
                             [(number, op[3]) for number, op in enumerate(OPS)])
        for place in range(KERNELS_PER_STEP):
            number, rows = place % len(OPS), 64 + place // 15
            name, caller, sizes, _ = OPS[number]
            database.execute("INSERT INTO op VALUES(?, ?, ?, ?, ?, ?)",
                             (place, name, caller, sizes.format(rows), number, rows))
        database.executescript(SCRIPT.format(
            kernels=events // EVENTS_PER_KERNEL, step=KERNELS_PER_STEP, process=PROCESS))
    return path
