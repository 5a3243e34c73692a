// What other back ends than NVIDIA's write, and the quirks of their clocks.
#include <fmt/format.h>

#include "analysis/breakdown/breakdown.h"
#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

// Times are microseconds.
void addHostEvent(TraceBuilder& trace, std::string_view category, std::string_view name,
                  double start, double duration, std::string_view args) {
    trace.raw(fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 9, "tid": 9, )"
                          R"("ts": {}, "dur": {}, "args": {{{}}}}})",
                          category, name, 1000 + start, duration, args));
}

// For 40 µs, from a launch with correlation id 5.
void addDeviceEvent(TraceBuilder& trace, std::string_view category, std::string_view name) {
    trace.raw(fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 0, "tid": 1, )"
                          R"("ts": 1100, "dur": 40, "args": {{"correlation": 5}}}})",
                          category, name));
}

TEST_CASE("every back end's launches tie its work to ops", "[producers]") {
    const auto [launches, work] = GENERATE(table<std::string, std::string>({
        {"xpu_runtime", "kernel"},
        {"xpu_driver", "kernel"},
        {"privateuse1_runtime", "kernel"},
        {"privateuse1_driver", "kernel"},
        {"mtia_runtime", "mtia_ccp_events"},
    }));
    TraceBuilder trace;
    addHostEvent(trace, "cpu_op", "aten::mm", 0, 20, "");
    addHostEvent(trace, launches, "launchKernel", 5, 5, R"("correlation": 5)");
    addDeviceEvent(trace, work, "product");
    addDeviceEvent(trace, "mtia_insight", "product");
    addDeviceEvent(trace, "mtia_ccp_events", "event_record_and_wait");
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(groupNamed(breakdown, "aten::mm").time == 40us);
    CHECK(breakdown.activity.time == 40us);
}

TEST_CASE("a launch that the driver repeats inside the runtime's call is one launch",
          "[producers]") {
    const auto warningsWithDriverCallAt = [](double start) {
        TraceBuilder trace;
        addHostEvent(trace, "cpu_op", "aten::mm", 0, 50, inputsJson({bf16({8, 8}), bf16({8, 8})}));
        addHostEvent(trace, "xpu_runtime", "urEnqueueKernelLaunch", 5, 10, R"("correlation": 5)");
        addHostEvent(trace, "xpu_driver", "zeCommandListAppendLaunchKernel", start, 3,
                     R"("correlation": 5)");
        addDeviceEvent(trace, "kernel", "gemm_kernel");
        return warningKinds(trace.profile()->warnings);
    };
    CHECK(warningsWithDriverCallAt(7).empty());
    CHECK(warningsWithDriverCallAt(20) ==
          std::vector<std::string>{"launch-without-kernel", "shared-correlation"});
}

TEST_CASE("ROCm's and Intel's names for copies give their direction", "[producers]") {
    const auto [name, direction] = GENERATE(table<std::string, CopyDirection>({
        {"MEMORY_COPY_HOST_TO_DEVICE", CopyDirection::ToDevice},  // filed as a kernel
        {"MEMORY_COPY_DEVICE_TO_HOST", CopyDirection::ToHost},
        {"MEMORY_COPY_DEVICE_TO_DEVICE", CopyDirection::OnDevice},
        {"Memcpy M2D (MEMORY -> DEVICE)", CopyDirection::ToDevice},
        {"Memcpy D2H (DEVICE -> HOST)", CopyDirection::ToHost},
    }));
    TraceBuilder trace;
    trace.op("aten::copy_", {}, {{name, 60us}});
    trace.op("aten::copy_", {}, {{"direct_copy_kernel", 5us}});
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(breakdown.profile->kernels.front().copy.direction == direction);
    CHECK(breakdown.activity.exposedTransfers == 60us);
    CHECK(breakdown.activity.computeTime == 5us);
}

TEST_CASE("a launch that outlasts an inner op goes to the op that made it", "[producers]") {
    // The launch runs from 12 to 20 µs, and has correlation id 5.
    const auto ownerWith = [](double innerEnd, int externalId) {
        TraceBuilder trace;
        addHostEvent(trace, "cpu_op", "outer", 0, 50, R"("External id": 1)");
        addHostEvent(trace, "cpu_op", "inner", 10, innerEnd - 10, R"("External id": 2)");
        addHostEvent(trace, "cuda_runtime", "hipLaunchKernel", 12, 8,
                     fmt::format(R"("correlation": 5, "External id": {})", externalId));
        addDeviceEvent(trace, "kernel", "work");
        return trace.profile()->groups.at(0).name;
    };
    CHECK(ownerWith(12.5, 1) == "outer");
    CHECK(ownerWith(19, 1) == "outer");
    CHECK(ownerWith(12.5, 2) == "inner");
    CHECK(ownerWith(21, 1) == "inner");
    // An id that repeats the correlation says nothing, so the larger part of the launch decides.
    CHECK(ownerWith(12.5, 5) == "outer");
    CHECK(ownerWith(19, 5) == "inner");
}

}  // namespace
}  // namespace roofwalk::test
