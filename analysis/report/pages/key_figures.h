#pragma once

#include "analysis/report/pages/reported_run.h"

namespace roofwalk {

// One of the few figures that head the window's overview, and the page that is shared.
struct KeyFigure {
    enum class Id : std::uint8_t { StepTime, Outlook, Saving, Time, Idle, Rate, Memory, OpGroups };

    Id id = Id::Time;
    std::string name;
    std::string value;
    std::string note;
    std::string meaning;  // how it is computed
};

std::vector<KeyFigure> keyFigures(const ReportedRun& run);

}  // namespace roofwalk
