#pragma once

#include <functional>
#include <memory>

#include "analysis/profile/profile.h"

namespace roofwalk::test {

// One slot of an op's schema, as the profiler writes it. Every field but `type` is JSON or empty.
struct Arg {
    std::string type;
    std::string dims = "[]";
    std::string strides = "[]";
    std::string value;
};
Arg tensor(std::string type, const Dims& dims, const Dims& strides = {});  // contiguous by default
Arg bf16(const Dims& dims, const Dims& strides = {});
Arg fp32(const Dims& dims, const Dims& strides = {});
Arg int64(const Dims& dims);
Arg tensorList(const std::vector<Dims>& tensors);
Arg scalar(std::string value);  // "1", "True", "0.5"
Arg scalarList(const Dims& values);
Arg none();

// The four input arrays as members of a JSON object, without its braces.
std::string inputsJson(const std::vector<Arg>& inputs);

// A GPU event. Names that start with "Memcpy" or "Memset" are those; the rest are kernels.
struct Work {
    std::string name;
    Nanos duration{};
    std::string args;  // more members: R"("grid": [4, 1, 1], "bytes": 64)"
    int stream = 7;
};

// Writes a synthetic trace in the profiler's format. It keeps a host clock and one clock per
// stream: a launch takes 2 µs of host time, and its work starts when the launch has returned and
// the stream is free. Entering or leaving a span takes 100 ns.
class TraceBuilder {
public:
    using Body = std::function<void()>;

    // Spans around whatever `body` adds.
    void frame(std::string_view name, const Body& body);   // "model.py(12): forward"
    void module(std::string_view name, const Body& body);  // "Linear_0"
    // Modules of one class, each inside the last and each starting with `body`. Any depth will do.
    void nestedModules(std::string_view className, std::int64_t depth, const Body& body);
    void annotation(std::string_view name, const Body& body, const std::vector<Arg>& inputs = {});
    void step(int number, const Body& body);
    void opAround(std::string_view name, const std::vector<Arg>& inputs, const Body& body,
                  std::string_view moreArgs = {});

    // An op that launches `work`. With no inputs, shapes are not recorded.
    void op(std::string_view name, const std::vector<Arg>& inputs, const std::vector<Work>& work,
            std::string_view moreArgs = {});
    // A forward op with an autograd sequence number, and the node that later runs its backward.
    void forwardOp(std::string_view name, int sequence, const Body& body);
    void backwardNode(std::string_view name, int sequence, const Body& body);

    void launch(const Work& work, std::string_view call = {});
    void graphLaunch(const std::vector<Work>& work);
    void unlaunched(const Work& work);  // as if launched before recording began
    void runtimeCall(std::string_view name, Nanos duration);
    void synchronize(std::string_view call = "cudaStreamSynchronize");  // waits for every stream
    void wait(Nanos duration);                                          // host time passes
    void raw(std::string event);                                        // any JSON text

    // Memory events on the device in use. Each takes 100 ns. What is reserved never falls.
    struct Block {
        std::int64_t address = 0;
        Bytes bytes = 0;
    };
    void setMemory(Bytes allocated, Bytes reserved);  // as if from before recording
    Block allocate(Bytes bytes);
    void release(Block block);
    void failToAllocate(Bytes bytes);
    // An op that allocates its result through aten::empty, and then launches `work`.
    Block allocatingOp(std::string_view name, const std::vector<Arg>& inputs, Bytes bytes,
                       const Work& work);

    void useThread(int tid) { m_tid = tid; }
    void useDevice(int device) { m_device = device; }
    // Top-level members. The default is one H100's deviceProperties.
    void setHeader(std::string members) { m_header = std::move(members); }
    Nanos now() const { return m_now; }

    std::string json() const;
    // The events added since the last call, for writing traces too large to hold.
    std::string takeEvents();
    const std::string& header() const { return m_header; }

    std::shared_ptr<const Profile> profile() const;

    static const char* const kH100;
    static const char* const kMi300x;

private:
    void span(std::string_view category, std::string_view name, std::string_view args,
              const Body& body);
    void gpuEvent(const Work& work, std::int64_t correlation);
    void memoryEvent(std::string_view name, Block block);
    std::int64_t runtimeSpan(std::string_view name, Nanos duration);

    std::string m_header = kH100;
    std::vector<std::string> m_events;
    Nanos m_now = std::chrono::seconds(1);
    std::map<std::pair<int, int>, Nanos> m_streamFree;  // by device and stream
    std::int64_t m_correlation = 100;
    struct MemoryTotals {
        Bytes allocated = 0;
        Bytes reserved = 0;
    };
    std::map<int, MemoryTotals> m_memory;  // by device
    std::int64_t m_nextAddress = 0x7f0000000000;
    int m_tid = 1;
    int m_device = 0;
};

}  // namespace roofwalk::test
