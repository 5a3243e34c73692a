#include "analysis/import/nsight/nsight_devices.h"

#include <algorithm>

#include "analysis/base/unicode.h"

namespace roofwalk {

NsightDevices::NsightDevices(Database& database) {
    std::map<std::int64_t, std::int64_t> gpuOfOrdinal, numberOfGpu;
    bool allAgree = true;
    for (TableRows rows = database.select("TARGET_INFO_CUDA_DEVICE", "pid? cudaId? gpuId?");
         rows.next();) {
        const auto [pid, ordinal, gpu] = rows.integers<3>();
        if (ordinal < 0 || gpu < 0) continue;
        m_renumbered[{pid, ordinal}] = gpu;
        allAgree &= gpuOfOrdinal.try_emplace(ordinal, gpu).first->second == gpu;
        allAgree &= numberOfGpu.try_emplace(gpu, ordinal).first->second == ordinal;
    }
    if (allAgree) {
        m_renumbered.clear();
    } else {
        for (auto& [gpu, number] : numberOfGpu) number = gpu;
    }
    readProperties(database, numberOfGpu);
}

void NsightDevices::readProperties(Database& database,
                                   const std::map<std::int64_t, std::int64_t>& numberOfGpu) {
    const auto small = [](std::int64_t count) {
        return static_cast<int>(std::clamp<std::int64_t>(count, 0, 1 << 24));
    };
    TableRows rows = database.select(
        "TARGET_INFO_GPU",
        "id? cuDevice? totalMemory? memoryBandwidth? computeMajor? computeMinor? smCount? "
        "threadsPerWarp? maxWarpsPerSm? maxShmemPerSm? maxShmemPerBlockOptin? name?");
    while (rows.next()) {
        const auto [id, ordinal, memory, bandwidth, major, minor, units, warpSize, warps, shared,
                    sharedPerBlock] = rows.integers<11>();
        const auto mapped = numberOfGpu.find(id);
        // Windows lists its other adapters too, with no units.
        if (units == 0 || (mapped == numberOfGpu.end() && !numberOfGpu.empty())) continue;
        const std::int64_t unmapped = ordinal == kAbsent ? id : ordinal;
        m_properties.push_back(
            {.id = mapped == numberOfGpu.end() ? unmapped : mapped->second,
             .name = validUtf8(rows.text(11)),
             .memoryBytes = std::max<std::int64_t>(memory, 0),
             .computeMajor = small(major),
             .computeMinor = small(minor),
             .units = small(units),
             .warpSize = small(warpSize),
             .maxThreadsPerUnit = small(std::int64_t{small(warps)} * small(warpSize)),
             .sharedMemoryPerUnit = small(shared),
             .sharedMemoryPerBlockOptIn = small(sharedPerBlock),
             .bandwidth = std::max<std::int64_t>(bandwidth, 0)});
    }
}

std::int64_t NsightDevices::numberOf(ProcessKey process, std::int64_t ordinal) const {
    const auto found = m_renumbered.find({process.pid, ordinal});
    return found == m_renumbered.end() ? ordinal : found->second;
}

}  // namespace roofwalk
