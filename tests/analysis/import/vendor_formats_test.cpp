#include <random>
#include <set>

#include <fmt/format.h>
#include <sqlite3.h>

#include "analysis/base/files.h"
#include "analysis/import/read_trace.h"
#include "analysis/layout/timeline.h"
#include "analysis/profile/build_profile.h"
#include "analysis/profile/replayable.h"
#include "analysis/run/open_run.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "tests/support/catch.h"
#include "tests/support/command_line.h"
#include "tests/support/gzip.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"
#include "tests/support/trace_text.h"
#include "tests/support/vendor_files.h"

namespace roofwalk::test {
namespace {

void addRandomWork(TraceBuilder& run, std::mt19937& random) {
    const Nanos time = std::chrono::microseconds(1 + random() % 300);
    const auto rows = std::int64_t{8} << random() % 4;
    switch (random() % 9) {
    case 0:
        return run.op("aten::mm", {bf16({rows, 64}), bf16({64, 32})}, {{"nvjet_tst_64x8", time}});
    case 1:
        return run.annotation("Block::forward", [&] {
            run.op("aten::gelu", {bf16({rows})}, {{"gelu_kernel<c10::BFloat16>", time, "", 9}});
        });
    case 2:
        return run.op("aten::copy_", {fp32({rows}), fp32({rows})},
                      {{"Memcpy HtoD (Pageable -> Device)", time, R"("bytes": 512)"}});
    case 3:
        return run.op("aten::sum", {fp32({rows})},
                      {{"Memset (Device)", 1us, R"("bytes": 4)"}, {"sum_kernel<float>", time}});
    case 4: return run.launch({"void stencil<float>(float*)", time});
    case 5: return run.graphLaunch({{"void first<1>()", time}, {"void second<2>()", time}});
    case 6: return run.synchronize();
    case 7:
        return run.backwardNode("MmBackward0", 7, [&] {
            run.op("aten::mm", {bf16({32, 32}), bf16({32, 32})}, {{"nvjet_tst_32x32", time}});
        });
    default: return run.wait(time * (random() % 2 == 0 ? 1 : 20));
    }
}

TraceBuilder randomVendorRun(unsigned seed) {
    TraceBuilder run;
    run.launch({"void set_up<0>()", 1us});
    for (int step = 1; step <= 4; ++step) {
        std::mt19937 random(seed);
        run.step(step, [&] {
            for (int part = 0; part < 10; ++part) addRandomWork(run, random);
        });
    }
    return run;
}

// Each GPU event with its owner, category and phase, then the run's figures.
std::string ownersAndVerdict(const std::filesystem::path& file) {
    const Breakdown breakdown = breakDown(openRun({file}));
    const Profile& profile = *breakdown.profile;
    std::multiset<std::string> events;
    for (const EventId event : profile.trace.gpu.ids()) {
        const OpGroup& group = profile.groups[profile.groupOf(event)];
        events.insert(fmt::format("{} {} {} {} {} {}", profile.trace.gpu.start[event].count(),
                                  group.name, ownerKey(group.owner), indexOf(group.category),
                                  indexOf(group.kind),
                                  indexOf(profile.paths[profile.links[event].path].phase)));
    }
    return fmt::format("{}\n{} ns in {} steps, {}", join({events.begin(), events.end()}, "\n"),
                       breakdown.total.time.count(), breakdown.steps.size(),
                       verdictKey(breakdown.pace.verdict));
}

TraceBuilder oneMatmulRun() {
    TraceBuilder run;
    run.opAround("aten::mm", {bf16({8, 256}), bf16({256, 512})}, [&] {
        run.launch({"nvjet_tst_64x8", 10us, R"("grid": [6, 2, 1], "block": [128, 1, 1])"},
                   "hipExtModuleLaunchKernel");
    });
    return run;
}

// Rows for kNsightTables. Process 1 is 16777216 and process 2 is 33554432; add 1 for a thread.
Trace nsightTrace(const std::string& rows) {
    const TempFolder folder;
    return readTrace(runSql(folder.path() / "run.sqlite", kNsightTables + std::string(R"(
        INSERT INTO StringIds VALUES(1, 'cudaLaunchKernel_v7000'), (2, 'k'), (3, 'cudaGraphLaunch_v10000');
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(100, 110, 0, 16777217, 5, 1);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, demangledName)
            VALUES(120, 150, 0, 7, 5, 16777216, 2);)") + rows));
}

std::shared_ptr<const Profile> nsightProfile(const std::string& rows) {
    return std::make_shared<const Profile>(buildProfile(nsightTrace(rows)));
}

std::set<std::string> namesIn(const std::filesystem::path& folder) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder))
        names.insert(entry.path().filename());
    return names;
}

// An environment variable's value for as long as this lives.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : m_name(name) {
        if (const char* old = std::getenv(name)) m_old = old;
        setenv(name, value.c_str(), 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ~ScopedVariable() { m_old ? setenv(m_name, m_old->c_str(), 1) : unsetenv(m_name); }

private:
    const char* m_name;
    std::optional<std::string> m_old;
};

}  // namespace

TEST_CASE("one run has the same totals, owners and verdict in every format", "[vendor]") {
    std::set<std::string> verdicts;
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        const TraceBuilder run = randomVendorRun(seed);
        const TempFolder folder;
        const std::string expected = ownersAndVerdict(folder.write("run.json", run.json()));
        CHECK(ownersAndVerdict(runSql(folder.path() / "run.sqlite", nsightSql(run))) == expected);
        CHECK(ownersAndVerdict(runSql(folder.path() / "run.db", rocpdSql(run))) == expected);
        CHECK(ownersAndVerdict(folder.write("results.json.zst", zstdPacked(rocprofJson(run)))) ==
              expected);
        verdicts.insert(expected.substr(expected.rfind(' ')));
    }
    CHECK(verdicts.size() > 1);
}

TEST_CASE("every format gives a launch's blocks, and a cost from sizes and the kernel's type",
          "[vendor]") {
    const TraceBuilder run = oneMatmulRun();
    const TempFolder folder;
    for (const auto& file : {runSql(folder.path() / "a.sqlite", nsightSql(run)),
                             runSql(folder.path() / "b.db", rocpdSql(run)),
                             folder.write("c.json", rocprofJson(run))}) {
        CAPTURE(file);
        const auto profile = openRun({file});
        const LaunchShape launch = profile->kernels.front().launch.value();
        CHECK(launch.grid == Extents{6, 2, 1});
        CHECK(launch.registers == 32);
        CHECK(launch.sharedMemory == 1040);
        CHECK(profile->gpu.spec.value().name ==
              (file.extension() == ".sqlite" ? "H100 SXM" : "MI300X"));
        const OpGroup& group = profile->groups.front();
        REQUIRE(group.knownCost());
        CHECK(group.knownCost()->flops == 2'097'152);  // 2 × 8 × 512 × 256
        CHECK(group.knownCost()->bytes == 274'432);    // (2,048 + 131,072 + 4,096) × 2
        CHECK_CONTAINS(whyNotReplayable(group).value(), "Only its tensors' sizes");
    }
}

TEST_CASE("a type is taken from a kernel's name only where that is plain", "[vendor]") {
    const auto [op, kernel, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"aten::mul",
         "vectorized<4, BinaryFunctor<c10::Half, c10::Half, c10::Half, MulFunctor<float>>>",
         "fp16[4,4] × [4,4]"},
        {"aten::mm", "ampere_sgemm_128x64_tn", "fp32[4,4] × [4,4]"},
        {"aten::mm", "Cijk_Alik_Bljk_BBS_BH_MT64x32x256", "bf16[4,4] × [4,4]"},
        {"aten::where", "where_kernel_impl::[lambda(bool, float, float)]<float>",
         "bool[4,4] × fp32[4,4]"},
        {"aten::add", "unrolled<CUDAFunctor_add<float>, LoadWithCast<2>>", "[4,4] × [4,4]"},
        {"aten::add", "vectorized<4, CUDAFunctor_add<long>>", "[4,4] × [4,4]"},
        {"mine::fuse", "fuse<float>", "[4,4] × [4,4]"},
    }));
    const auto profile =
        nsightProfile(fmt::format("UPDATE StringIds SET value = '{}' WHERE id = 2;"
                                  "INSERT INTO NVTX_EVENTS VALUES(90, 115, 59, '{}, op_id = 3, "
                                  "sizes = [[4, 4], [4, 4]]', 16777217, NULL, 0);",
                                  kernel, op));
    const OpGroup& group = profile->groups.front();
    CHECK(shapeText(group.args) == expected);
    CHECK((group.knownCost() != nullptr) == !expected.starts_with('['));
}

TEST_CASE("emit_nvtx's ranges are ops, and all others annotations", "[vendor]") {
    const auto [label, domain, expected] = GENERATE(table<std::string, int, std::string>({
        {"aten::mul_", 0, "op aten::mul_"},
        {"FlashAttnFunc, seq = 3, op_id = 9", 0, "op FlashAttnFunc"},
        {"_C::rms_norm, op_id = 9", 0, "op _C::rms_norm"},
        {"AddmmBackward0, seq = 3", 0, "node AddmmBackward0"},
        {"PostBackwardFunction, seq = 3", 0, "op PostBackwardFunction"},
        {"FSDP::pre_forward, op_id = 9", 0, "annotation FSDP::pre_forward"},
        {"nccl:all_reduce, op_id = 9", 0, "annotation nccl:all_reduce"},
        {"solver::step", 0, "annotation solver::step"},
        {"load, then decode", 0, "annotation load, then decode"},
        {"aten::mm", 1, "annotation aten::mm"},
    }));
    const Trace trace =
        nsightTrace(fmt::format("INSERT INTO StringIds VALUES(9, '{}');"
                                "INSERT INTO NVTX_EVENTS VALUES(90, NULL, 59, NULL, 16777217, 9, "
                                "{}), (95, NULL, 34, 'a mark', 16777217, NULL, 0);",
                                label, domain));
    const Thread& thread = trace.threads.front();
    REQUIRE(thread.ops.size() + thread.annotations.size() == 1);
    const bool isOp = thread.ops.size() == 1;
    const Spans& spans = isOp ? static_cast<const Spans&>(thread.ops) : thread.annotations;
    const std::string_view opKind = isOp && thread.ops.isBackward[0] ? "node" : "op";
    CHECK(fmt::format("{} {}", isOp ? opKind : "annotation", trace.strings[spans.name[0]]) ==
          expected);
    CHECK(spans.range(0) == TimeRange{90ns, 150ns});  // it was open until the last kernel ended
}

TEST_CASE("processes that share a correlation id and an ordinal keep their launches and GPUs",
          "[vendor]") {
    const auto profile = nsightProfile(R"(
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(111, 119, 0, 33554433, 5, 1), (111, 119, 67, 33554433, 5, 1);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, demangledName)
            VALUES(130, 140, 0, 7, 5, 33554432, 2);
        INSERT INTO TARGET_INFO_GPU(id, name, smCount) VALUES(3, 'NVIDIA A100-SXM4-80GB', 108);
        CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
        INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES(3, 0, 1), (0, 0, 2);)");
    const Trace& trace = profile->trace;
    std::vector<std::string> work;
    for (const EventId event : trace.gpu.ids()) {
        const Thread& thread = trace.threads[profile->links[event].thread];
        CHECK(thread.runtime.size() == 1);
        work.push_back(fmt::format("{} on {}", trace.strings[thread.process],
                                   trace.devices[trace.deviceOf(event)].number));
    }
    CHECK(work == std::vector<std::string>{"1 on 3", "2 on 0"});
    CHECK(warningKinds(profile->warnings) == std::vector<std::string>{"no-ops"});
}

TEST_CASE("an ordinal is mapped to its GPU, which keeps its own figures if it is not listed",
          "[vendor]") {
    const auto [row, name, bandwidth] = GENERATE(table<std::string, std::string, double>({
        {"'NVIDIA A100-SXM4-80GB', 108, 85e9, 1e9, 8, 0", "A100 80GB SXM", 2039e9},
        {"'NVIDIA RTX 4999', 126, 25e9, 777e9, 8, 9", "Estimated RTX 4999", 777e9},
        {"'NVIDIA Z1', 17, 8e9, 204e9, 14, 7", "NVIDIA Z1", 204e9},
    }));
    const auto profile =
        nsightProfile(fmt::format("INSERT INTO TARGET_INFO_GPU VALUES(1, 1, {}, 32); CREATE TABLE "
                                  "TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);"
                                  "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES(1, 0, 1), (0, 1, 1);",
                                  row));
    CHECK(profile->gpu.spec.value().name == name);
    CHECK(profile->gpu.spec.value().bandwidth == bandwidth);
}

TEST_CASE("a wait's target is its event's latest recording", "[vendor]") {
    const Trace trace = nsightTrace(R"(
        CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT(streamId, correlationId, globalPid, eventId);
        INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES(7, 10, 16777216, 4), (8, 20, 16777216, 4), (9, 40, 16777216, 4);
        CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(streamId, correlationId, globalPid, eventId);
        INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES(24, 30, 16777216, 4), (4294967295, 50, 16777216, 4294967295);)");
    const StringId process = trace.devices.front().process;
    CHECK(trace.syncs == std::vector<SyncRecord>{{30, process, 24, 8, 20}, {50, process}});
}

TEST_CASE("a graph that was recorded whole is work, and advice says how to see inside",
          "[vendor]") {
    const auto profile = nsightProfile(R"(
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(200, 210, 0, 16777217, 6, 3);
        CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, streamId, correlationId, globalPid, graphId);
        INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES(220, 9000220, 0, 7, 6, 16777216, 4);)");
    const Breakdown breakdown = breakDown(profile);
    CHECK(groupNamed(breakdown, "CUDA graph 4").time == 9ms);
    CHECK(warningKinds(profile->warnings) == std::vector<std::string>{"no-ops", "whole-graph"});
    const Findings findings = findingsOf(breakdown);
    REQUIRE(findings.ranked.size() == 1);
    CHECK_CONTAINS(predictionNotes(breakdown.stepModel).back(), "recorded whole");
    CHECK_CONTAINS(wordsOf(findings.ranked.front()), "--cuda-graph-trace=node");
}

TEST_CASE("output names the file's own profiler's options, and none of its environment",
          "[vendor]") {
    TraceBuilder run;
    run.unlaunched({"void k<1>()", 5us});
    run.wait(20us);
    run.unlaunched({"void k<1>()", 5us});
    const TempFolder folder;
    const std::string secret =
        "CREATE TABLE META_DATA_CAPTURE(name, value); INSERT INTO META_DATA_CAPTURE VALUES('ENV', "
        "'SECRET');";
    const std::pair<std::filesystem::path, std::string> files[] = {
        {runSql(folder.path() / "a.sqlite",
                nsightSql(run) + secret + "INSERT INTO StringIds VALUES(99, 'SECRET')"),
         "--pytorch=autograd-nvtx"},
        {runSql(folder.path() / "b.db", rocpdSql(run) + secret), "--runtime-trace"},
        {folder.write("c.json", rocprofJson(run)), "--runtime-trace"}};
    for (const auto& [file, option] : files) {
        const CommandResult result = runCommandLine({"findings", file});
        const std::string said = result.out + result.err;
        CHECK_CONTAINS(said, option);
        CHECK_CONTAINS(wordsOf(findingsOf(breakDown(openRun({file}))).ranked.at(0)),
                       "No op or kernel of PyTorch's");
        CHECK_FALSE(
            containsAny(said, {"ProfilerActivity", "with_stack", "before recording began"}));
        CHECK_FALSE(containsAny(said, {"queued", "--step-count"}));  // both take launches
        const std::filesystem::path bundle = file.string() + ".out";
        runCommandLine({"report", file, "-o", bundle});
        const std::string reopened = runCommandLine({"findings", bundle}).out;
        CHECK_CONTAINS(reopened, option);
        CHECK_FALSE(contains(reopened, "Nothing large"));  // as the GPU mostly idles
        CHECK_FALSE(contains(reopened, "ProfilerActivity"));
        const Trace trace = readTrace(file);
        for (std::uint32_t id = 0; id < trace.strings.size(); ++id)
            CHECK_FALSE(contains(trace.strings[StringId{id}], "SECRET"));
    }
}

TEST_CASE("a PyTorch trace lends its types and stacks to a twin in every format", "[vendor]") {
    TraceBuilder run;
    for (const std::int64_t rows : {8, 16, 32}) {
        run.frame("model.py(3): forward", [&] {
            run.op("aten::mm", {bf16({rows, 64}), bf16({64, 32})},
                   {{fmt::format("opaque_{}", rows), 9us,
                     R"("grid": [4, 1, 1], "block": [128, 1, 1])"}});
        });
    }
    const TempFolder folder;
    const auto twin = folder.write("twin.json", run.json());
    for (const auto& file : {runSql(folder.path() / "a.sqlite", nsightSql(run)),
                             runSql(folder.path() / "b.db", rocpdSql(run) + "DELETE FROM r_0a1b"),
                             folder.write("c.json", rocprofJson(run))}) {
        CAPTURE(file);
        const auto profile = openRun({.path = file, .capture = twin});
        CHECK(shapeText(profile->groups[profile->groupOf(EventId{1})].args) ==
              "bf16[16,64] × [64,32]");
        CHECK(profile->supports(Capability::Stacks));
    }
}

TEST_CASE("a replay is refused in the profiler's own terms, until a twin lends the inputs",
          "[vendor]") {
    TraceBuilder run;
    run.op("aten::mm", {bf16({8, 64}), bf16({64, 32})}, {{"nvjet_tst_64x8", 90us}});
    run.op("aten::gelu", {}, {{"gelu_kernel", 1us}});
    run.launch({"void stencil<float>(float*)", 1us});
    run.graphLaunch({{"void first<1>()", 1us}});
    const TempFolder folder;
    const auto twin = folder.write("twin.json", run.json());
    for (const auto& file : {runSql(folder.path() / "a.sqlite", nsightSql(run)),
                             runSql(folder.path() / "b.db", rocpdSql(run))}) {
        CAPTURE(file);
        const auto profile = openRun({file});
        for (const OpGroup& group : profile->groups) {
            CHECK_CONTAINS(
                runCommandLine({"replay", file, "--op", group.id, "-o", folder.path() / "out"}).err,
                "a twin with shapes");
        }
        CHECK_FALSE(containsAny(runCommandLine({"replay", file, "--json"}).out,
                                {"torch.profiler", "record_shapes"}));
        const auto lent = openRun({.path = file, .capture = twin});
        CHECK_FALSE(whyNotReplayable(lent->groups[lent->groupOf(EventId{})], lent->trace.recorder));
    }
}

TEST_CASE("a timeline lists ranks' GPUs by number, and their threads likewise", "[vendor]") {
    const Timeline timeline = timelineOf(nsightProfile(R"(
        UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1;
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES(111, 119, 0, 33554433, 5, 1), (200, 210, 0, 33554433, 6, 1);
        INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, demangledName)
            VALUES(130, 140, 0, 7, 5, 33554432, 2), (9000, 9100, 0, 7, 6, 33554432, 2);)"));
    std::vector<std::string> titles;
    for (const Section& section : timeline.sections) titles.push_back(section.title);
    CHECK(titles == std::vector<std::string>{"GPU 0", "GPU 1", "CPU · thread 1 · process 2",
                                             "CPU · thread 1 · process 1"});
    CHECK(timeline.idle[DeviceId{0}] == kNone<TrackId>);
    CHECK(timeline.tracks[timeline.idle[DeviceId{1}]].device == DeviceId{1});
}

TEST_CASE("a database without links or names says so, and blames no recording for it", "[vendor]") {
    const TempFolder folder;
    const std::string nsight = nsightSql(oneMatmulRun()), rocpd = rocpdSql(oneMatmulRun());
    const std::pair<std::string, std::string> cases[] = {
        {nsight + "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME globalPid TO x",
         "KERNEL has no column 'globalPid'"},
        {nsight + "ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME RENAME correlationId TO x",
         "RUNTIME has no column 'correlationId'"},
        {rocpd + "ALTER TABLE k_0a1b RENAME stack_id TO x", "kernels has no column 'stack_id'"},
        {nsight + "DELETE FROM StringIds", "lacks the name of 1 GPU event"},
    };
    int files = 0;
    for (const auto& [sql, warning] : cases) {
        const CommandResult result =
            runCommandLine({"summary", runSql(folder.path() / std::to_string(++files), sql)});
        CHECK_CONTAINS(result.err, warning);
        CHECK_CONTAINS(result.out, "10.0 µs");
        CHECK_FALSE(containsAny(result.err, {"GPU time is too low", "before recording began"}));
    }
    // A table without rows needs no links.
    CHECK(nsightTrace("ALTER TABLE CUPTI_ACTIVITY_KIND_MEMSET RENAME globalPid TO x")
              .warnings.empty());
}

TEST_CASE("neither weights being loaded nor numbered layers are taken for steps", "[vendor]") {
    const auto stepsOf = [](const std::string& range, const std::string& work) {
        TraceBuilder run;
        for (int repeat = 0; repeat < 5; ++repeat)
            run.annotation(range + std::to_string(repeat), [&] { run.launch({work, 9us}); });
        return run.profile()->steps.size();
    };
    CHECK(stepsOf("batch ", "ampere_sgemm_128x64_tn") == 5);
    CHECK(stepsOf("batch ", "Memcpy HtoD (Pageable -> Device)") == 0);
    CHECK(stepsOf("model.layers.", "ampere_sgemm_128x64_tn") == 0);
}

TEST_CASE("on ROCm a copy's call gives its direction, also through a traced HSA call", "[vendor]") {
    const TempFolder folder;
    const auto profile = openRun({runSql(folder.path() / "run.db", rocpdSql(oneMatmulRun()) + R"(
        INSERT INTO r_0a1b VALUES(50, 'g', 4120, 1, 'HIP_RUNTIME_API_EXT', 'hipMemcpyAsync', 2e9, 2e9 + 90, 50, 0, '{}'),
            (51, 'g', 4120, 1, 'HSA_CORE_API', 'hsa_signal_store_screlease', 2e9 + 10, 2e9 + 20, 51, 50, '{}');
        INSERT INTO region_args VALUES(50, 'g', 'kind', 'DeviceToHost');
        INSERT INTO k_0a1b(guid, pid, name, start, end, stack_id) VALUES('g', 4120, '__amd_rocclr_copyBuffer', 2e9 + 30, 2e9 + 80, 51);)")});
    CHECK(profile->launchRoleOf(EventId{1}) == RuntimeRole::Memcpy);
    CHECK(profile->kernels.back().copy.direction == CopyDirection::ToHost);
}

TEST_CASE("rocprofv3's JSON reads alike in any chunks, and keeps what precedes a cut", "[vendor]") {
    const std::string text = rocprofJson(randomVendorRun(1));
    CHECK(traceText(readTraceBytes("\uFEFF" + text + "\r\n", {}, {.chunkBytes = 7})) ==
          traceText(readTraceBytes(text)));
    for (std::size_t size = 30; size < text.size(); size += text.size() / 23) {
        CAPTURE(size);
        std::vector<Warning> warnings;
        const std::string refusal =
            errorFrom([&] { warnings = readTraceBytes(text.substr(0, size)).warnings; });
        CHECK_CONTAINS(refusal.empty() ? warnings.at(0).message : refusal, "cut short");
        if (size > text.size() / 2) CHECK(refusal.empty());
    }
}

TEST_CASE("a database that cannot be read is refused with the cause", "[vendor]") {
    const std::string endless =
        "DROP TABLE NVTX_EVENTS; CREATE VIEW NVTX_EVENTS(start, end, globalTid) AS ";
    const std::string product =
        "CREATE TABLE n(i); INSERT INTO n VALUES(0),(1),(2),(3),(4),(5),(6),(7),(8),(9);" +
        endless + "SELECT 1, 2, 3 FROM n a, n b, n c, n d, n e, n f, n g, n h, n j, n k, n l, n m";
    const std::pair<std::string, std::string> cases[] = {
        {"DROP TABLE StringIds", "no table StringIds"},
        {"ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME end TO finish",
         "CUPTI_ACTIVITY_KIND_KERNEL has no column 'end'"},
        {"DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME",
         "record with --trace=cuda"},
        {endless + "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT i, i, i "
                   "FROM c",
         "not authorized"},
        {endless + "SELECT 1, 2, randomblob(9)", "not authorized"},
        {product, "far more"},
        {product + " WHERE a.i + m.i < 0", "far more"},
    };
    for (const auto& one : cases)
        CHECK_CONTAINS(errorFrom([&] { nsightTrace(one.first); }), one.second);

    const TempFolder folder;
    const auto refusal = [](const std::filesystem::path& file) {
        return errorFrom([&] { readTrace(file); });
    };
    CHECK_CONTAINS(refusal(runSql(folder.path() / "a.rpd", "CREATE TABLE rocpd_op(id)")),
                   "an RPD database");
    CHECK_CONTAINS(refusal(runSql(folder.path() / "b.db", "CREATE TABLE songs(id)")),
                   "not one from Nsight Systems");
    const std::string whole =
        readTextFile(runSql(folder.path() / "c.sqlite", nsightSql(oneMatmulRun())));
    CHECK_CONTAINS(refusal(folder.write("cut", whole.substr(0, 5000))), "cut short, at 5,000 of");
    CHECK_CONTAINS(refusal(folder.write("cut.gz", gzipped(whole).substr(0, 300))), "cut short");
    CHECK_CONTAINS(refusal(folder.write(
                       "junk", whole.substr(0, 4096) + std::string(whole.size() - 4096, 'x'))),
                   "corrupt");

    sqlite3* writer = nullptr;
    sqlite3_open((folder.path() / "c.sqlite").c_str(), &writer);
    sqlite3_exec(writer, "BEGIN EXCLUSIVE", nullptr, nullptr, nullptr);
    CHECK_CONTAINS(refusal(folder.path() / "c.sqlite"), "it is locked");
    sqlite3_exec(writer, "COMMIT; PRAGMA journal_mode = WAL; DELETE FROM NVTX_EVENTS", nullptr,
                 nullptr, nullptr);
    CHECK_CONTAINS(refusal(folder.path() / "c.sqlite"), "still in 'c.sqlite-wal'");
    sqlite3_close(writer);
}

TEST_CASE("a record with an impossible time is skipped or shortened, with a warning", "[vendor]") {
    const Trace trace = nsightTrace(R"(INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET(start, end)
        VALUES(NULL, 5), ('soon', 5), (1, 9223372036854775807), (200, 190);)");
    CHECK(trace.gpu.size() == 2);
    CHECK(warningKinds(trace.warnings) ==
          std::vector<std::string>{"negative-duration", "lost-duration", "bad-time"});
    CHECK(trace.warnings.back().count == 3);
}

TEST_CASE("a database opens under any name or compressed, and nothing is left beside it",
          "[vendor]") {
    const TempFolder folder, scratch;
    const ScopedVariable temporary("TMPDIR", scratch.path());
    const auto file = runSql(folder.path() / "50% #1?mode=rw",
                             nsightSql(oneMatmulRun()) + "PRAGMA journal_mode = WAL");
    const std::string bytes = readTextFile(file);
    const Job watcher{
        .onProgress = [&](const Progress&) { CHECK(namesIn(folder.path()).size() == 1); }};
    CHECK(traceText(readTrace(file)) == traceText(readTraceBytes(zstdPacked(bytes), watcher)));
    CHECK(namesIn(folder.path()).size() == 1);
    CHECK(namesIn(scratch.path()).empty());
    CHECK(readTextFile(file) == bytes);
}

TEST_CASE("a folder's trace in two forms is one rank", "[vendor]") {
    const TempFolder folder;
    runSql(folder.path() / "rank0.sqlite", nsightSql(oneMatmulRun()));
    folder.write("rank0.nsys-rep", "NVIDIA Tegra Profiler Report");
    folder.write("rank1.json.zst", zstdPacked(rocprofJson(oneMatmulRun())));
    const Ranks ranks = openRanks({folder.path()});
    CHECK(ranks.ranks.size() == 2);
    CHECK(warningKinds(ranks.warnings) == std::vector<std::string>{"rank-other-form"});
}

TEST_CASE("a lone trace that is named only for its rank takes its folder's name", "[vendor]") {
    const TempFolder folder;
    const auto nameOfRun = [&](const std::string& run, const std::string& file) {
        std::filesystem::create_directory(folder.path() / run);
        folder.write(run + "/" + file, rocprofJson(oneMatmulRun()));
        return openRun({folder.path() / run})->name;
    };
    CHECK(nameOfRun("before", "rank0.json") == "before, rank 0");
    CHECK(nameOfRun("after", "tuned.json") == "tuned.json");
}

TEST_CASE("files that name no rank are numbered by the value of their numbers", "[vendor]") {
    const TempFolder folder;
    for (const char* pid : {"10000", "9999", "998"})
        folder.write(fmt::format("{}_results.json", pid), rocprofJson(oneMatmulRun()));
    const Ranks ranks = openRanks({folder.path()});
    std::vector<std::string> names;
    for (const RankStats& rank : ranks.ranks) names.push_back(rank.file.stem());
    CHECK(names == std::vector<std::string>{"998_results", "9999_results", "10000_results"});
}

TEST_CASE("each report of a folder is exported once, whichever rank is opened", "[vendor]") {
    const TempFolder folder, tools;
    for (const int rank : {2, 3, 10})
        folder.write(fmt::format("rank{}.nsys-rep", rank), "NVIDIA Tegra Profiler Report");
    const auto exported = runSql(tools.path() / "made", nsightSql(oneMatmulRun()));
    const std::filesystem::path log = tools.path() / "log";
    std::filesystem::permissions(
        tools.write("nsys",
                    fmt::format("#!/bin/sh\nPATH=/usr/bin:/bin\nprintf x >> {} && cp {} \"$5\"",
                                shellWord(log.string()), shellWord(exported.string()))),
        std::filesystem::perms::owner_all);
    const ScopedVariable path("PATH", tools.path());
    const auto rank = GENERATE(as<std::optional<std::int64_t>>{}, std::nullopt, 3, 10);
    const auto profile = openRun({.path = folder.path(), .rank = rank});
    CHECK(profile->peers.value().rank == rank.value_or(2));
    CHECK(profile->groups.front().name == "aten::mm");
    CHECK(readTextFile(log) == "xxx");
}

TEST_CASE("a report is exported by nsys, which can be missing, fail or be cancelled", "[vendor]") {
    const TempFolder folder, scratch;
    const auto report = folder.write("a $(b).nsys-rep", "NVIDIA Tegra Profiler Report 1");
    const auto exported = runSql(folder.path() / "made", nsightSql(oneMatmulRun()));
    const ScopedVariable path("PATH", folder.path()), temporary("TMPDIR", scratch.path());
    const auto fakeNsys = [&](const std::string& body) {
        std::filesystem::permissions(folder.write("nsys", "#!/bin/sh\nPATH=/usr/bin:/bin\n" + body),
                                     std::filesystem::perms::owner_all);
    };
    CHECK_CONTAINS(errorFrom([&] { readTrace(report); }),
                   "nsys export --type sqlite '" + report.string() + "'");

    fakeNsys(fmt::format(R"(grep -q Tegra "$6" && cp {} "$5")", shellWord(exported.string())));
    CHECK(readTrace(report).gpu.size() == 1);

    fakeNsys("echo 'Processing' && echo 'Bad magic.' >&2 && exit 1");
    CHECK_CONTAINS(errorFrom([&] { readTrace(report); }), "could not export it (Bad magic)");

    fakeNsys(R"(printf '\r[==42%%  ]' >&2 && sleep 600)");
    std::stop_source stop;
    const Job job{stop.get_token(), [&](const Progress& progress) {
                      if (progress.done == 42) stop.request_stop();
                  }};
    CHECK_THROWS_AS(readTrace(report, job), Cancelled);
    CHECK(namesIn(scratch.path()).empty());
}

}  // namespace roofwalk::test
