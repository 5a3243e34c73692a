#include <fmt/format.h>

#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/run/open_run.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

constexpr std::int64_t kEpochMicros = 1'700'000'000'000'000;
constexpr std::int64_t kDayMicros = 86'400'000'000;

// A synthetic trace whose times are written out one by one, in microseconds.
class StampedTrace {
public:
    StampedTrace& launch(int id, std::int64_t start, std::int64_t duration = 2) {
        return add("cuda_runtime", "cudaLaunchKernel", 99, std::to_string(start), duration, id);
    }
    StampedTrace& work(int id, const std::string& start, std::int64_t duration, int device = 0,
                       std::string_view category = "kernel") {
        return add(category, fmt::format("k{}", id), device, start, duration, id);
    }
    StampedTrace& work(int id, std::int64_t start, std::int64_t duration, int device = 0) {
        return work(id, std::to_string(start), duration, device);
    }

    std::string json() const { return R"({"traceEvents": [)" + join(m_events, ",") + "]}"; }
    Breakdown breakdown() const {
        return breakDown(std::make_shared<const Profile>(buildProfile(readTraceBytes(json()))));
    }

private:
    StampedTrace& add(std::string_view category, std::string_view name, int pid,
                      std::string_view start, std::int64_t duration, int id) {
        m_events.push_back(fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, )"
                                       R"("tid": 7, "ts": {}, "dur": {}, )"
                                       R"("args": {{"correlation": {}}}}})",
                                       category, name, pid, start, duration, id));
        return *this;
    }

    std::vector<std::string> m_events;
};

Nanos afterEpoch(Nanos time) {
    return std::chrono::microseconds(kEpochMicros) + time;
}

const Warning& lostStampWarning(const Breakdown& breakdown) {
    const auto found = std::ranges::find(breakdown.warnings, "lost-timestamp", &Warning::kind);
    REQUIRE(found != breakdown.warnings.end());
    return *found;
}

TEST_CASE("GPU work with a lost timestamp counts, and stands at its launch", "[trace]") {
    const std::string category = GENERATE("kernel", "gpu_memcpy", "gpu_memset");
    const std::string stamp = GENERATE("0", "-5", "1600000000000000", "1800000000000000",
                                       "18446744073709551.615", "1e30");
    StampedTrace trace;
    trace.launch(1, kEpochMicros).work(1, kEpochMicros + 5, 10);
    trace.launch(2, kEpochMicros + 100).work(2, stamp, 30, 0, category);
    trace.launch(3, kEpochMicros + 200).work(3, kEpochMicros + 205, 10);
    const Breakdown breakdown = trace.breakdown();
    CHECK(breakdown.total.time == 50us);
    CHECK(breakdown.activity.span == 210us);
    CHECK(breakdown.activity.noLaunch == 0us);
    CHECK(breakdown.profile->trace.gpu.start[EventId{1}] == afterEpoch(100us));
    CHECK_CONTAINS(lostStampWarning(breakdown).message, "1 at the launch");
}

TEST_CASE("work with a lost timestamp waits for its stream, even if most is lost", "[trace]") {
    StampedTrace trace;
    trace.launch(1, kEpochMicros).work(1, kEpochMicros + 5, 500);
    for (const int id : {2, 3, 4}) trace.launch(id, kEpochMicros + 10 * id).work(id, 0, 100);
    const Breakdown breakdown = trace.breakdown();
    CHECK(breakdown.total.time == 800us);
    CHECK(breakdown.activity.span == 800us);
    CHECK(breakdown.activity.idle == 0us);
    CHECK(lostStampWarning(breakdown).count == 3);
}

TEST_CASE("a stamp of zero is lost in a trace of zeros, and within a day too", "[trace]") {
    const std::int64_t begin = GENERATE(as<std::int64_t>{}, kEpochMicros, kDayMicros / 2);
    StampedTrace trace;
    trace.launch(1, begin).work(1, 0, 10).launch(2, begin + 100).work(2, 0, 10);
    CHECK(trace.breakdown().activity.span == 110us);
}

TEST_CASE("lost work with no launch goes before the rest, and adds no idle time", "[trace]") {
    StampedTrace trace;
    trace.work(1, kEpochMicros, 10).work(2, 0, 30).work(3, kEpochMicros + 50, 10);
    const Breakdown breakdown = trace.breakdown();
    CHECK(breakdown.total.time == 50us);
    CHECK(breakdown.activity.idle == 40us);
    CHECK(breakdown.profile->trace.gpu.start[EventId{0}] == afterEpoch(-30us));
    CHECK_CONTAINS(lostStampWarning(breakdown).message, "with no launch");
}

TEST_CASE("stamps that are far apart but sound stay where they are", "[trace]") {
    StampedTrace trace;
    SECTION("a recording of several days") {
        for (const int id : {1, 2, 3}) trace.launch(id, id * 2 * kDayMicros);
        for (const int id : {1, 2, 3}) trace.work(id, id * 2 * kDayMicros + 5, 10);
    }
    SECTION("devices with clocks of their own") {
        trace.work(1, kEpochMicros, 10, 0).work(2, 5, 10, 1).work(3, 50, 10, 1);
    }
    SECTION("a launch that lost its stamp") {
        trace.launch(1, 0).work(1, kEpochMicros, 10).work(2, 0, 10, 1).work(3, 50, 10, 1);
    }
    const Trace read = readTraceBytes(trace.json());
    CHECK(read.gpu.size() == 3);
    CHECK(read.warnings.empty());
}

// Ten years are 3,652 days and a bit.
StampedTrace daysOfKernels(int days) {
    StampedTrace trace;
    for (int id = 1; id <= days; ++id) trace.work(id, kEpochMicros, kDayMicros);
    return trace;
}

TEST_CASE("a trace whose times could not be added up is refused", "[trace]") {
    const auto refusalOf = [](const StampedTrace& trace) {
        return errorFrom([&] { readTraceBytes(trace.json()); });
    };
    CHECK(refusalOf(daysOfKernels(3'650)).empty());
    CHECK_CONTAINS(refusalOf(daysOfKernels(3'653)), "more than the limit of 10 years");

    StampedTrace onHost;
    for (int id = 1; id <= 3'653; ++id) onHost.launch(id, kEpochMicros, kDayMicros);
    CHECK_CONTAINS(refusalOf(onHost), "10 years");

    StampedTrace idleDevices;  // for 23 hours each
    for (int device = 0; device < 4'000; ++device)
        idleDevices.work(0, 1, 1, device).work(0, kDayMicros / 24 * 23, 1, device);
    CHECK_CONTAINS(refusalOf(idleDevices), "10 years");
}

TEST_CASE("a launch's CPU time counts once, however many events share it", "[trace]") {
    StampedTrace trace;
    trace.launch(1, 100, 7).work(1, 110, 5).work(1, 120, 5).work(1, 130, 5);
    CHECK(trace.breakdown().total.cpuTime == 7us);
}

TEST_CASE("a folder or bundle whose times could not be added up is refused", "[trace]") {
    const TempFolder folder;
    // 11.5 days, so that 320 make over ten years.
    const std::string row = "aten::mm,1,1000000000000,\n";
    std::string csv = "name,operation_count,Kernel Time (µs)_sum,kernel_details_summary\n";
    SECTION("ranks") {
        for (const char* name : {"rank0.json", "rank1.json"})
            folder.write(name, daysOfKernels(2'000).json());
    }
    SECTION("rows") {
        for (int count = 0; count < 320; ++count) csv += row;
        folder.write("category_data/gemm_ops.csv", csv);
    }
    SECTION("the kernels of one row") {
        const std::vector<std::string> kernels(320, "{'name': 'k', 'total_duration_us': 1e12}");
        folder.write("category_data/gemm_ops.csv",
                     csv + "aten::mm,1,5,\"[" + join(kernels, ", ") + "]\"\n");
    }
    CHECK_CONTAINS(errorFrom([&] { openRun({folder.path()}); }), "limit of 10 years");
}

}  // namespace
}  // namespace roofwalk::test
