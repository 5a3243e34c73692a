#pragma once

#include <functional>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/breakdown/breakdown.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"

namespace roofwalk::test {

// A synthetic trace in which a test gives each event its own times, in µs.
class ExactTrace {
public:
    // Returns the call's correlation id.
    int call(std::string_view name, double start, double duration, int thread = 1) {
        add("cuda_runtime", name, m_process, thread, m_offset + start, duration,
            fmt::format(R"("correlation": {})", ++m_correlation));
        return m_correlation;
    }
    // Of the latest call.
    void work(std::string_view name, double start, double duration, int stream = 7,
              std::string_view args = {}) {
        add(name.starts_with("Memcpy") ? "gpu_memcpy" : "kernel", name, m_device, stream,
            m_offset + m_skew + start, duration,
            fmt::format(R"({}"device": {}, "stream": {}, "correlation": {})", args, m_device,
                        stream, m_correlation));
    }
    // A launch of 5 µs.
    void kernel(std::string_view name, double launch, double start, double duration, int stream = 7,
                int thread = 1) {
        call("cudaLaunchKernel", launch, 5, thread);
        work(name, start, duration, stream);
    }
    void unlaunched(std::string_view name, double start, double duration) {
        ++m_correlation;
        work(name, start, duration);
    }
    void syncRecord(std::string_view args) {
        add("cuda_sync", "Sync", m_device, -1, 0, 0,
            fmt::format(R"({}, "correlation": {})", args, m_correlation));
    }
    void span(std::string_view category, std::string_view name, double start, double duration) {
        add(category, name, m_process, 1, m_offset + start, duration, {});
    }
    // Times in `body` are from the start of the step.
    void step(double length, const std::function<void()>& body) {
        span("user_annotation", fmt::format("ProfilerStep#{}", ++m_steps), 0, length);
        body();
        m_offset += length;
    }
    void steps(int count, double length, const std::function<void()>& body) {
        while (count-- > 0) step(length, body);
    }

    void skewGpuClock(double skew) { m_skew = skew; }
    void useDevice(int device) { m_device = device; }
    void startAnotherRank() {
        ++m_process;
        ++m_device;
        m_steps = 0;
        m_offset = kStart;
    }

    Profile profile() const {
        return buildProfile(readTraceBytes(R"({"traceEvents": [)" + join(m_events, ",") + "]}"));
    }
    Breakdown run() const { return breakDown(std::make_shared<const Profile>(profile())); }

private:
    static constexpr double kStart = 1e6;

    void add(std::string_view category, std::string_view name, int pid, int tid, double start,
             double duration, std::string_view args) {
        m_events.push_back(fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {:.3f}, "dur": {:.3f}, "args": {{{}}}}})",
            category, name, pid, tid, start, duration, args));
    }

    std::vector<std::string> m_events;
    double m_offset = kStart;
    double m_skew = 0;
    int m_correlation = 0;
    int m_steps = 0;
    int m_process = 100;
    int m_device = 0;
};

}  // namespace roofwalk::test
