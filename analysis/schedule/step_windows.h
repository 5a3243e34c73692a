#pragma once

#include "analysis/schedule/device_use.h"

namespace roofwalk {

// One step as the GPU saw it.
struct StepWindow {
    std::uint32_t row = 0;  // of Profile::steps
    DeviceId device{};      // the busiest of those that it used, whose idle time stands for it
    TimeRange window;       // from the end of the step before's GPU work to the end of its own
    Nanos gpuTime{};
    std::int64_t events = 0;
    bool isFirst = false;  // of three or more in its process
    bool isCutOff = false;
    bool runsToMark = false;  // the window lasts at least to the end of the step's mark
};

// Of each step that ran something on this device, or on any, in the order of Profile::steps.
std::vector<StepWindow> stepWindowsOf(const Profile& profile,
                                      const Table<DeviceId, DeviceUse>& devices,
                                      std::optional<std::int64_t> deviceNumber);

}  // namespace roofwalk
