#include "analysis/import/rocprof/rocprof_writer.h"

#include <algorithm>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/import/recorders.h"

namespace roofwalk {

CopyDirection directionOfHipKind(std::string_view kind) {
    if (kind.ends_with("HostToDevice")) return CopyDirection::ToDevice;
    return kind.ends_with("DeviceToHost") ? CopyDirection::ToHost : CopyDirection::Unknown;
}

RocprofWriter::RocprofWriter() : m_writer(rocprofv3()) {}

void RocprofWriter::addGpu(std::int64_t number, std::string_view productName,
                           const nlohmann::json& agent) {
    std::vector<DeviceProperties>& all = m_writer.trace().header().deviceProperties;
    if (std::ranges::count(all, number, &DeviceProperties::id) > 0)
        return;  // each process lists all
    const auto small = [&](std::string_view key, std::int64_t unit = 1) {
        constexpr std::int64_t kMost = 1 << 24;
        return static_cast<int>(
            std::min(std::min(countField(agent, key).value_or(0), kMost) * unit, kMost));
    };
    const nlohmann::json& banks = listField(agent, "mem_banks");
    const int target = small("gfx_target_version");  // 90402 is gfx942
    all.push_back(
        {.id = number,
         .name = validUtf8(productName),
         .memoryBytes = banks.empty() ? 0 : countField(banks.front(), "size_in_bytes").value_or(0),
         .computeMajor = target / 10000,
         .computeMinor = target / 100 % 100,
         .units = small("cu_count"),
         .warpSize = small("wave_front_size"),
         .maxThreadsPerUnit = small("max_waves_per_cu", small("wave_front_size")),
         .sharedMemoryPerUnit = small("lds_size_in_kb", 1024)});
}

void RocprofWriter::addRegion(const RocprofRegion& region) {
    using Maker = LabelledRanges::Maker;
    const std::string_view category = region.category;
    if (category.starts_with("HIP_RUNTIME_API")) {
        const bool isCopy = region.direction != CopyDirection::Unknown;
        m_writer.addCall(
            region.thread,
            {name(region.function), region.start, region.end, region.correlation,
             isCopy ? m_writer.copyFacts(kAbsent, {region.direction}) : LaunchFactsId{}});
    } else if (category.starts_with("MARKER_CORE") && !region.label.empty() &&
               contains(region.function, "Range")) {
        m_ranges.add(region.thread, region.label, region.start, region.end, Maker::Program);
    } else if (category.starts_with("RCCL_API")) {
        m_ranges.add(region.thread, region.function, region.start, region.end, Maker::Library);
    } else {
        m_writer.trace().ignore(name(category));
        if (category.starts_with("HSA_") && region.caller > 0)
            m_callerOfHsaCall[m_writer.correlation(region.thread.process, region.correlation)] =
                region.caller;
    }
}

// Work takes the id of the innermost traced call, which is HSA's if HSA is traced too.
std::int64_t RocprofWriter::launchOf(ProcessKey process, std::int64_t correlation) {
    const auto found = m_callerOfHsaCall.find(m_writer.correlation(process, correlation));
    return found == m_callerOfHsaCall.end() ? correlation : found->second;
}

// A program can make hundreds of streams, but they share a few queues, which are what runs in
// order.
void RocprofWriter::addDispatch(ProcessKey process, RocprofDispatch dispatch) {
    Extents blocks{};
    for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
        if (dispatch.workItems[axis] > 0 && dispatch.workgroup[axis] > 0)
            blocks[axis] = (dispatch.workItems[axis] - 1) / dispatch.workgroup[axis] + 1;
    }
    // Both kinds come out of one register file.
    const auto count = [](std::int64_t registers) {
        return std::clamp<std::int64_t>(registers, 0, INT32_MAX);
    };
    const std::int64_t registers = dispatch.vectorRegisters > 0 ? count(dispatch.vectorRegisters) +
                                                                      count(dispatch.accumulators)
                                                                : kAbsent;
    dispatch.record.facts =
        m_writer.kernelFacts(blocks, dispatch.workgroup, registers, dispatch.sharedMemory);
    dispatch.record.correlation = launchOf(process, dispatch.record.correlation);
    m_queueOfStream.get([&] { return dispatch.queue; }, process.machine, process.pid,
                        dispatch.device, dispatch.stream);
    m_writer.addWork({process, dispatch.device, dispatch.queue}, GpuEventKind::Kernel,
                     dispatch.record);
}

// A copy has no queue, so it goes with its stream's kernels, or else on the default queue.
void RocprofWriter::addCopy(ProcessKey process, RocprofCopy copy) {
    const std::int64_t device = copy.source >= 0 ? copy.source : copy.target;
    if (device < 0) return m_writer.trace().ignore(copy.record.name);
    CopyDirection direction =
        copy.source == copy.target ? CopyDirection::OnDevice : CopyDirection::ToPeer;
    if (copy.source < 0) direction = CopyDirection::ToDevice;
    if (copy.target < 0) direction = CopyDirection::ToHost;
    copy.record.facts = m_writer.copyFacts(copy.bytes, {direction});
    copy.record.correlation = launchOf(process, copy.record.correlation);
    const std::int64_t queue =
        m_queueOfStream.get([] { return 0; }, process.machine, process.pid, device, copy.stream);
    m_writer.addWork({process, device, queue}, GpuEventKind::Memcpy, copy.record);
}

Trace RocprofWriter::finish(const Job& job, std::vector<Warning> damage) {
    m_writer.trace().header().warnings = std::move(damage);
    m_ranges.moveTo(m_writer, job);
    return m_writer.finish(job);
}

}  // namespace roofwalk
