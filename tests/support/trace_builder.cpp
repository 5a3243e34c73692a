#include "tests/support/trace_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"

namespace roofwalk::test {
namespace {

using namespace std::chrono_literals;

constexpr Nanos kSpanEdge = 100ns;
constexpr Nanos kLaunchTime = 2us;
constexpr int kProcess = 4242;

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump();
}

std::string jsonList(const Dims& values) {
    return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string joinMembers(std::string_view first, std::string_view second) {
    return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ", ", second);
}

std::string eventJson(std::string_view category, std::string_view name, int pid, int tid,
                      TimeRange range, std::string_view args) {
    return fmt::format(
        "  {{\n    \"ph\": \"X\", \"cat\": \"{}\", \"name\": {}, \"pid\": {}, \"tid\": {},\n"
        "    \"ts\": {}, \"dur\": {},\n    \"args\": {{\n      {}\n    }}\n  }}",
        category, jsonString(name), pid, tid, formatMicros(range.start),
        formatMicros(range.duration()), args);
}

}  // namespace

const char* const TraceBuilder::kH100 =
    R"("deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3", )"
    R"("totalGlobalMem": 85018279936, "computeMajor": 9, "computeMinor": 0, "warpSize": 32, )"
    R"("numSms": 132}])";
const char* const TraceBuilder::kMi300x =
    R"("deviceProperties": [{"id": 0, "name": "AMD Instinct MI300X", )"
    R"("totalGlobalMem": 206141652992, "computeMajor": 9, "computeMinor": 4, "warpSize": 64, )"
    R"("numSms": 304}])";

Arg tensor(std::string type, const Dims& dims, const Dims& strides) {
    Dims contiguous(dims.size(), 1);
    for (std::size_t axis = dims.size(); axis-- > 1;) {
        contiguous[axis - 1] = contiguous[axis] * dims[axis];
    }
    return {std::move(type), jsonList(dims), jsonList(strides.empty() ? contiguous : strides)};
}

Arg bf16(const Dims& dims, const Dims& strides) {
    return tensor("c10::BFloat16", dims, strides);
}

Arg fp32(const Dims& dims, const Dims& strides) {
    return tensor("float", dims, strides);
}

Arg int64(const Dims& dims) {
    return tensor("long int", dims);
}

Arg tensorList(const std::vector<Dims>& tensors) {
    return {.type = "TensorList", .dims = nlohmann::json(tensors).dump()};
}

Arg scalar(std::string value) {
    return {.type = "Scalar", .value = std::move(value)};
}

Arg scalarList(const Dims& values) {
    return {.type = "ScalarList", .value = jsonList(values)};
}

Arg none() {
    return {};
}

std::string inputsJson(const std::vector<Arg>& inputs) {
    if (inputs.empty()) return {};
    std::vector<std::string> types, dims, strides, values;
    for (const Arg& input : inputs) {
        types.push_back(jsonString(input.type));
        dims.push_back(input.dims);
        strides.push_back(input.strides);
        values.push_back(jsonString(input.value));
    }
    return fmt::format(
        R"("Concrete Inputs": [{}], "Input type": [{}], "Input Strides": [{}], "Input Dims": [{}])",
        join(values, ", "), join(types, ", "), join(strides, ", "), join(dims, ", "));
}

void TraceBuilder::span(std::string_view category, std::string_view name, std::string_view args,
                        const Body& body) {
    const std::size_t row = m_events.size();
    const Nanos start = m_now;
    m_events.emplace_back();
    m_now += kSpanEdge;
    body();
    m_now += kSpanEdge;
    m_events[row] = eventJson(category, name, kProcess, m_tid, {start, m_now}, args);
}

void TraceBuilder::frame(std::string_view name, const Body& body) {
    span("python_function", name, fmt::format(R"("Python id": {})", m_events.size() + 1), body);
}

void TraceBuilder::module(std::string_view name, const Body& body) {
    frame(fmt::format("nn.Module: {}", name), body);
}

void TraceBuilder::nestedModules(std::string_view className, std::int64_t depth, const Body& body) {
    std::vector<Nanos> starts;
    while (std::ssize(starts) < depth) {
        starts.push_back(std::exchange(m_now, m_now + kSpanEdge));
        body();
    }
    for (; !starts.empty(); starts.pop_back()) {
        m_now += kSpanEdge;
        const std::string name = fmt::format("nn.Module: {}_{}", className, starts.size() - 1);
        m_events.push_back(
            eventJson("python_function", name, kProcess, m_tid, {starts.back(), m_now}, {}));
    }
}

void TraceBuilder::annotation(std::string_view name, const Body& body,
                              const std::vector<Arg>& inputs) {
    span("user_annotation", name, inputsJson(inputs), body);
}

void TraceBuilder::step(int number, const Body& body) {
    annotation(fmt::format("ProfilerStep#{}", number), body);
}

void TraceBuilder::opAround(std::string_view name, const std::vector<Arg>& inputs, const Body& body,
                            std::string_view moreArgs) {
    span("cpu_op", name, joinMembers(inputsJson(inputs), moreArgs), body);
}

void TraceBuilder::op(std::string_view name, const std::vector<Arg>& inputs,
                      const std::vector<Work>& work, std::string_view moreArgs) {
    const auto launchAll = [&] {
        for (const Work& piece : work) launch(piece);
    };
    opAround(name, inputs, launchAll, moreArgs);
}

void TraceBuilder::forwardOp(std::string_view name, int sequence, const Body& body) {
    opAround(name, {}, body, fmt::format(R"("Sequence number": {}, "Fwd thread id": 0)", sequence));
}

void TraceBuilder::backwardNode(std::string_view name, int sequence, const Body& body) {
    const std::string args = fmt::format(R"("Sequence number": {}, "Fwd thread id": 1)", sequence);
    opAround(
        fmt::format("autograd::engine::evaluate_function: {}", name), {},
        [&] { opAround(name, {}, body, args); }, args);
}

std::int64_t TraceBuilder::runtimeSpan(std::string_view name, Nanos duration) {
    m_events.push_back(eventJson("cuda_runtime", name, kProcess, m_tid, {m_now, m_now + duration},
                                 fmt::format(R"("correlation": {})", ++m_correlation)));
    m_now += duration;
    return m_correlation;
}

void TraceBuilder::gpuEvent(const Work& work, std::int64_t correlation) {
    std::string_view category = "kernel";
    if (work.name.starts_with("Memcpy")) category = "gpu_memcpy";
    if (work.name.starts_with("Memset")) category = "gpu_memset";
    Nanos& free = m_streamFree[{m_device, work.stream}];
    const Nanos start = std::max(free, m_now);
    free = start + work.duration;
    const std::string ids = fmt::format(R"("device": {}, "stream": {}, "correlation": {})",
                                        m_device, work.stream, correlation);
    m_events.push_back(eventJson(category, work.name, m_device, work.stream, {start, free},
                                 joinMembers(ids, work.args)));
}

void TraceBuilder::launch(const Work& work, std::string_view call) {
    if (call.empty() && work.name.starts_with("Memcpy")) call = "cudaMemcpyAsync";
    if (call.empty() && work.name.starts_with("Memset")) call = "cudaMemsetAsync";
    gpuEvent(work, runtimeSpan(call.empty() ? "cudaLaunchKernel" : call, kLaunchTime));
}

void TraceBuilder::setMemory(Bytes allocated, Bytes reserved) {
    m_memory[m_device] = {allocated, reserved};
}

void TraceBuilder::memoryEvent(std::string_view name, Block block) {
    MemoryTotals& totals = m_memory[m_device];
    totals.reserved = std::max(totals.reserved, totals.allocated);
    m_events.push_back(fmt::format(
        R"(  {{"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "{}", "pid": {}, "tid": {}, "ts": {}, "args": )"
        R"({{"Total Reserved": {}, "Total Allocated": {}, "Bytes": {}, "Addr": {}, "Device Id": {}, "Device Type": 1}}}})",
        name, kProcess, m_tid, formatMicros(m_now), totals.reserved, totals.allocated, block.bytes,
        block.address, m_device));
    m_now += kSpanEdge;
}

TraceBuilder::Block TraceBuilder::allocate(Bytes bytes) {
    const Block block{m_nextAddress += 512, bytes};
    m_memory[m_device].allocated += bytes;
    memoryEvent("[memory]", block);
    return block;
}

void TraceBuilder::release(Block block) {
    m_memory[m_device].allocated -= block.bytes;
    m_now += kSpanEdge;  // so that it does not touch the end of an op
    memoryEvent("[memory]", {block.address, -block.bytes});
}

void TraceBuilder::failToAllocate(Bytes bytes) {
    memoryEvent("[OutOfMemory]", {0, bytes});
}

TraceBuilder::Block TraceBuilder::allocatingOp(std::string_view name,
                                               const std::vector<Arg>& inputs, Bytes bytes,
                                               const Work& work) {
    Block block;
    opAround(name, inputs, [&] {
        opAround("aten::empty", {}, [&] { block = allocate(bytes); });
        launch(work);
    });
    return block;
}

void TraceBuilder::graphLaunch(const std::vector<Work>& work) {
    const std::int64_t correlation = runtimeSpan("cudaGraphLaunch", kLaunchTime);
    for (const Work& piece : work) gpuEvent(piece, correlation);
}

void TraceBuilder::unlaunched(const Work& work) {
    gpuEvent(work, 1);
}

void TraceBuilder::runtimeCall(std::string_view name, Nanos duration) {
    runtimeSpan(name, duration);
}

void TraceBuilder::synchronize(std::string_view call) {
    Nanos done = m_now + kLaunchTime;
    for (const auto& [stream, free] : m_streamFree) done = std::max(done, free + 1us);
    runtimeSpan(call, done - m_now);
}

void TraceBuilder::wait(Nanos duration) {
    m_now += duration;
}

void TraceBuilder::raw(std::string event) {
    m_events.push_back(std::move(event));
}

std::string TraceBuilder::takeEvents() {
    return join(std::exchange(m_events, {}), ",\n");
}

std::string TraceBuilder::json() const {
    return fmt::format("{{\n  {},\n  \"traceEvents\": [\n{}\n  ]\n}}\n",
                       joinMembers(R"("schemaVersion": 1, "synthetic": true)", m_header),
                       join(m_events, ",\n"));
}

std::shared_ptr<const Profile> TraceBuilder::profile() const {
    Profile built = buildProfile(readTraceBytes(json()));
    built.name = "synthetic.json";
    return std::make_shared<const Profile>(std::move(built));
}

}  // namespace roofwalk::test
