#include "tests/support/vendor_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <sqlite3.h>

#include "analysis/import/read_trace.h"

namespace roofwalk::test {

const char* const kNsightTables = R"(
CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, eventClass, globalTid, correlationId, nameId);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid,
    demangledName, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread,
    staticSharedMemory, dynamicSharedMemory);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, streamId, correlationId, globalPid,
    bytes, copyKind, srcKind, dstKind);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET(start, end, deviceId, streamId, correlationId, globalPid, bytes);
CREATE TABLE NVTX_EVENTS(start, end, eventType, text, globalTid, textId, domainId);
CREATE TABLE TARGET_INFO_GPU(id, cuDevice, name, smCount, totalMemory, memoryBandwidth, computeMajor,
    computeMinor, threadsPerWarp);
INSERT INTO TARGET_INFO_GPU VALUES(0, 0, 'NVIDIA H100 80GB HBM3', 132, 85e9, 3352e9, 9, 0, 32);
)";

namespace {

// As rocprofv3's, these are views of tables whose names end in a UUID.
constexpr const char* kRocpdViews = R"(
CREATE TABLE k_0a1b(guid, pid, name, start, end, stack_id, corr_id, agent_type_index, queue_id, stream_id,
    grid_x, grid_y, grid_z, workgroup_x, workgroup_y, workgroup_z, lds_size, vgpr_count);
CREATE TABLE m_0a1b(guid, pid, name, start, end, stack_id, stream_id, size, src_agent_type,
    src_agent_type_index, dst_agent_type, dst_agent_type_index);
CREATE TABLE r_0a1b(id INTEGER PRIMARY KEY, guid, pid, tid, category, name, start, end, stack_id,
    parent_stack_id, extdata);
CREATE TABLE region_args(id, guid, name, value);
CREATE TABLE rocpd_info_agent(type, type_index, product_name, extdata);
CREATE VIEW rocpd_kernel_dispatch AS SELECT * FROM k_0a1b;
CREATE VIEW kernels AS SELECT * FROM rocpd_kernel_dispatch;
CREATE VIEW memory_copies AS SELECT * FROM m_0a1b;
CREATE VIEW regions AS SELECT * FROM r_0a1b;
INSERT INTO rocpd_info_agent VALUES('CPU', 0, 'Some CPU', '{}'),
    ('GPU', 0, 'AMD Instinct MI300X', '{"cu_count": 304, "wave_front_size": 64}');
)";

constexpr std::int64_t kVendorPid = 4120;

struct VendorRange {
    std::string label;
    std::int64_t start, end, tid;
};

// A call, or GPU work.
struct VendorRecord {
    std::string name;
    std::int64_t start, end, correlation;
    std::int64_t lane;  // its thread or its stream
    GpuEventKind kind{};
    LaunchFacts facts;

    Extents block() const { return facts.block.value_or(Extents{128, 1, 1}); }
    Extents grid() const { return facts.grid.value_or(Extents{1, 1, 1}); }
    Extents workItems() const {
        return {grid()[0] * block()[0], grid()[1] * block()[1], grid()[2] * block()[2]};
    }
    bool uploads() const { return facts.copy.direction == CopyDirection::ToDevice; }
    std::string onRocm() const {
        return kind == GpuEventKind::Memset ? "__amd_rocclr_fillBufferAligned" : name;
    }
};

std::string opRangeLabel(const Trace& trace, const Ops& ops, std::size_t row) {
    std::string label(trace.strings[ops.name[row]]);
    if (ops.sequence[row] != kNoNumber) label += fmt::format(", seq = {}", ops.sequence[row]);
    label += fmt::format(", op_id = {}", row + 1);
    std::vector<std::string> sizes;
    for (const Argument& slot : trace.opFacts[ops.facts[row]].inputs.slots)
        sizes.push_back(fmt::format("[{}]", fmt::join(slot.tensor.dims, ", ")));
    if (sizes.empty()) return label;
    return fmt::format("{}, sizes = [{}], input_op_ids = [(0,-1)]", label, fmt::join(sizes, ", "));
}

struct VendorRun {
    explicit VendorRun(const TraceBuilder& run) {
        const Trace trace = readTraceBytes(run.json());
        const auto text = [&](StringId id) { return std::string(trace.strings[id]); };
        for (const Thread& thread : trace.threads) {
            const std::int64_t tid = std::stoll(text(thread.tid));
            const Annotations& notes = thread.annotations;
            for (std::size_t row = 0; row < notes.size(); ++row)
                ranges.push_back({fmt::format("{}, op_id = 1", text(notes.name[row])),
                                  notes.start[row].count(), notes.end[row].count(), tid});
            const Ops& ops = thread.ops;
            for (std::size_t row = 0; row < ops.size(); ++row)
                ranges.push_back({opRangeLabel(trace, ops, row), ops.start[row].count(),
                                  ops.end[row].count(), tid});
            const RuntimeCalls& made = thread.runtime;
            for (std::size_t row = 0; row < made.size(); ++row)
                calls.push_back({text(made.name[row]), made.start[row].count(),
                                 made.end[row].count(), made.correlation[row], tid});
        }
        const GpuEvents& gpu = trace.gpu;
        for (const EventId id : gpu.ids()) {
            work.push_back({text(gpu.name[id]), gpu.start[id].count(), gpu.end[id].count(),
                            gpu.correlation[id], trace.streams[gpu.stream[id]].number, gpu.kind[id],
                            trace.launchFacts[gpu.facts[id]]});
        }
    }

    std::vector<VendorRange> ranges;
    std::vector<VendorRecord> calls;
    std::vector<VendorRecord> work;
};

std::string sqlText(const std::string& text) {
    const std::unique_ptr<char, void (*)(void*)> quoted(sqlite3_mprintf("%Q", text.c_str()),
                                                        sqlite3_free);
    return quoted.get();
}

}  // namespace

std::filesystem::path runSql(const std::filesystem::path& file, const std::string& sql) {
    sqlite3* opened = nullptr;
    sqlite3_open(file.c_str(), &opened);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection(opened, sqlite3_close);
    const std::string quick = "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;" + sql;
    if (sqlite3_exec(opened, quick.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
        throw std::runtime_error(sqlite3_errmsg(opened));
    return file;
}

std::string nsightSql(const TraceBuilder& built) {
    const VendorRun run(built);
    constexpr std::int64_t kGlobalPid = (std::int64_t{1} << 48) + (kVendorPid << 24);
    std::string sql = std::string("BEGIN;") + kNsightTables;
    StringPool names;
    const auto nameId = [&](std::string_view name) { return indexOf(names.intern(name)); };
    for (const VendorRange& range : run.ranges)
        sql += fmt::format("INSERT INTO NVTX_EVENTS VALUES({}, {}, 59, {}, {}, NULL, 0);",
                           range.start, range.end, sqlText(range.label), kGlobalPid + range.tid);
    for (const VendorRecord& call : run.calls)
        sql += fmt::format("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES({}, {}, 0, {}, {}, {});",
                           call.start, call.end, kGlobalPid + call.lane, call.correlation,
                           nameId(call.name + "_v7000"));
    for (const VendorRecord& work : run.work) {
        const std::int64_t bytes = work.facts.bytes.value_or(0);
        std::pair<std::string, std::string> own{"MEMSET", std::to_string(bytes)};
        if (work.kind == GpuEventKind::Memcpy)
            own = {"MEMCPY", fmt::format("{}, {}", bytes, work.uploads() ? "1, 0, 2" : "2, 2, 0")};
        if (work.kind == GpuEventKind::Kernel)
            own = {"KERNEL",
                   fmt::format("{}, {}, {}, 32, 16, 1024", nameId(work.name),
                               fmt::join(work.grid(), ","), fmt::join(work.block(), ","))};
        sql += fmt::format("INSERT INTO CUPTI_ACTIVITY_KIND_{} VALUES({}, {}, 0, {}, {}, {}, {});",
                           own.first, work.start, work.end, work.lane, work.correlation, kGlobalPid,
                           own.second);
    }
    for (std::uint32_t id = 0; id < names.size(); ++id)
        sql += fmt::format("INSERT INTO StringIds VALUES({}, {});", id,
                           sqlText(std::string(names[StringId{id}])));
    return sql + "COMMIT;";
}

std::string rocpdSql(const TraceBuilder& built) {
    const VendorRun run(built);
    std::string sql = std::string("BEGIN;") + kRocpdViews;
    for (const VendorRange& range : run.ranges)
        sql += fmt::format(
            "INSERT INTO r_0a1b VALUES(NULL, 'g', {}, {}, 'MARKER_CORE_RANGE_API', "
            "'roctxThreadRangeA', {}, {}, 0, 0, {});",
            kVendorPid, range.tid, range.start, range.end,
            sqlText(nlohmann::json{{"message", range.label}}.dump()));
    for (const VendorRecord& call : run.calls)
        sql += fmt::format(
            "INSERT INTO r_0a1b VALUES(NULL, 'g', {}, {}, 'HIP_RUNTIME_API_EXT', {}, {}, {}, {}, "
            "0, '{{}}');",
            kVendorPid, call.lane, sqlText(call.name), call.start, call.end, call.correlation);
    for (const VendorRecord& work : run.work) {
        const std::string common =
            fmt::format("'g', {}, {}, {}, {}, {}", kVendorPid, sqlText(work.onRocm()), work.start,
                        work.end, work.correlation);
        sql += work.kind == GpuEventKind::Memcpy
                   ? fmt::format("INSERT INTO m_0a1b VALUES({}, {}, {}, {});", common,
                                 100 + work.lane, work.facts.bytes.value_or(0),
                                 work.uploads() ? "'CPU', 0, 'GPU', 0" : "'GPU', 0, 'CPU', 0")
                   : fmt::format("INSERT INTO k_0a1b VALUES({}, 0, 0, {}, {}, {}, {}, 1040, 32);",
                                 common, work.lane, 100 + work.lane,
                                 fmt::join(work.workItems(), ","), fmt::join(work.block(), ","));
    }
    return sql + "COMMIT;";
}

std::string rocprofJson(const TraceBuilder& built) {
    using Json = nlohmann::json;
    const VendorRun run(built);
    constexpr int kCpu = 901, kGpu = 902;
    Json entry = Json::parse(R"({
        "metadata": {"pid": 4120, "command": ["python", "--token=SECRET"]},
        "agents": [{"id": {"handle": 901}, "type": 1, "gpu_index": -1},
                   {"id": {"handle": 902}, "type": 2, "gpu_index": 0, "cu_count": 304,
                    "wave_front_size": 64, "product_name": "AMD Instinct MI300X"}],
        "strings": {"buffer_records": [{"kind": "HIP_RUNTIME_API_EXT", "operations": []},
                    {"kind": "MARKER_CORE_RANGE_API", "operations": ["roctxThreadRangeA"]},
                    {"kind": "MEMORY_COPY", "operations": ["MEMORY_COPY_DEVICE_TO_HOST", "MEMORY_COPY_HOST_TO_DEVICE"]}]}})");
    const auto add = [&](const char* list, const auto& timed, int kind, std::size_t operation,
                         std::int64_t correlation) -> Json& {
        return entry["buffer_records"][list].emplace_back(
            Json{{"kind", kind},
                 {"operation", operation},
                 {"start_timestamp", timed.start},
                 {"end_timestamp", timed.end},
                 {"correlation_id", {{"internal", correlation}, {"external", 0}}}});
    };
    std::int64_t rangeId = 1'000'000;
    for (const VendorRange& range : run.ranges) {
        add("marker_api", range, 1, 0, ++rangeId)["thread_id"] = range.tid;
        entry["strings"]["marker_api"].push_back({{"key", rangeId}, {"value", range.label}});
    }
    for (const VendorRecord& call : run.calls) {
        Json& names = entry["strings"]["buffer_records"][0]["operations"];
        add("hip_api", call, 0, names.size(), call.correlation)["thread_id"] = call.lane;
        names.push_back(call.name);
    }
    const auto handle = [](std::int64_t number) { return Json{{"handle", number}}; };
    const auto axes = [](const Extents& size) {
        return Json{{"x", size[0]}, {"y", size[1]}, {"z", size[2]}};
    };
    std::int64_t symbol = 0;
    for (const VendorRecord& work : run.work) {
        const bool copies = work.kind == GpuEventKind::Memcpy;
        Json& record = add(copies ? "memory_copy" : "kernel_dispatch", work, 2,
                           work.uploads() ? 1 : 0, work.correlation);
        record["stream_id"] = handle(100 + work.lane);
        if (copies) {
            record["src_agent_id"] = handle(work.uploads() ? kCpu : kGpu);
            record["dst_agent_id"] = handle(work.uploads() ? kGpu : kCpu);
            record["bytes"] = work.facts.bytes.value_or(0);
            continue;
        }
        entry["kernel_symbols"].push_back({{"kernel_id", ++symbol},
                                           {"formatted_kernel_name", work.onRocm()},
                                           {"arch_vgpr_count", 32}});
        record["dispatch_info"] = {{"kernel_id", symbol},
                                   {"agent_id", handle(kGpu)},
                                   {"queue_id", handle(work.lane)},
                                   {"grid_size", axes(work.workItems())},
                                   {"workgroup_size", axes(work.block())},
                                   {"group_segment_size", 1040}};
    }
    return Json{{"rocprofiler-sdk-tool", Json::array({entry})}}.dump();
}

}  // namespace roofwalk::test
