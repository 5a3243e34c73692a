#include "analysis/schedule/device_use.h"

namespace roofwalk {
namespace {

void addExposure(std::vector<Exposure>& exposures, TimeRange range, EventId event) {
    if (range.start >= range.end) return;
    if (exposures.empty() || exposures.back().range.end < range.start ||
        exposures.back().event != event)
        exposures.push_back({range, event});
    exposures.back().range.end = range.end;
}

// Takes one device's events in order of start.
class DeviceSweep {
public:
    // Nearly every event has a gap before it, and growing that list would double its memory.
    explicit DeviceSweep(std::size_t events) { m_use.gaps.reserve(events); }

    void add(EventId event, TimeRange range, bool isKernel, bool communicates) {
        if (m_use.lastEvent == kNone<EventId>) {
            m_use.span = {range.start, range.start};
            m_now = m_kernelsEnd = m_computeEnd = range.start;
            m_use.firstEvent = m_use.lastEvent = event;
        }
        advanceTo(range.start);
        if (range.start > m_use.span.end) {
            m_use.gaps.push_back({{m_use.span.end, range.start}, m_use.lastEvent, event});
        }
        if (range.end > m_use.span.end) m_use.lastEvent = event;
        m_use.span.end = std::max(m_use.span.end, range.end);
        // A collective on the copy engines counts as one that runs as a kernel does.
        if ((isKernel || communicates) && range.end > m_kernelsEnd) {
            m_kernelsEnd = range.end;
            m_lastKernel = event;
        }
        if (isKernel && !communicates) m_computeEnd = std::max(m_computeEnd, range.end);
    }

    DeviceUse finish() {
        advanceTo(m_use.span.end);
        return std::move(m_use);
    }

private:
    // Nothing starts before `time`, so compute runs out first, then all kernels, then all work.
    void advanceTo(Nanos time) {
        addExposure(m_use.exposedCommunication,
                    {std::max(m_now, m_computeEnd), std::min(time, m_kernelsEnd)}, m_lastKernel);
        addExposure(m_use.exposedTransfers,
                    {std::max(m_now, m_kernelsEnd), std::min(time, m_use.span.end)},
                    m_use.lastEvent);
        m_now = time;
    }

    DeviceUse m_use;
    EventId m_lastKernel{};  // to end
    Nanos m_now{};
    Nanos m_kernelsEnd{};
    Nanos m_computeEnd{};
};

}  // namespace

Table<DeviceId, DeviceUse> deviceUseOf(const Profile& profile) {
    const Trace& trace = profile.trace;
    Table<DeviceId, std::size_t> counts(trace.devices.size());
    for (const EventId event : trace.gpu.ids()) ++counts[trace.deviceOf(event)];
    Table<DeviceId, DeviceSweep> sweeps;
    for (const std::size_t count : counts) sweeps.add(DeviceSweep(count));
    for (const EventId event : trace.gpu.ids()) {
        sweeps[trace.deviceOf(event)].add(
            event, trace.gpu.range(event), trace.gpu.kind[event] == GpuEventKind::Kernel,
            profile.groups[profile.groupOf(event)].kind == Kind::Communication);
    }
    Table<DeviceId, DeviceUse> devices;
    for (DeviceSweep& sweep : sweeps) devices.add(sweep.finish());
    return devices;
}

Nanos timeIn(const std::vector<Exposure>& exposures, TimeRange window) {
    Nanos time{};
    for (const Exposure& exposure : stretchesIn(exposures, window, &Exposure::range))
        time += overlap(exposure.range, window);
    return time;
}

}  // namespace roofwalk
