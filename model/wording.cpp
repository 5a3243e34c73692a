#include "model/wording.h"

#include "analysis/base/format.h"

namespace roofwalk {

std::string boundText(Bound bound) {
    return std::string(boundKey(bound)) + "-bound";
}

std::string roofText(const Efficiency& efficiency) {
    return formatPercent(efficiency.ofPeak) +
           (efficiency.underComputeRoof ? " of peak FLOP/s" : " of peak bandwidth");
}

std::string numberedSubject(const Findings& findings, std::size_t row) {
    return std::to_string(row + 1) + ". " + findings.ranked[row].subject;
}

std::string momentText(const Profile& profile, Nanos moment) {
    return "+" + formatTime(std::max(Nanos{}, moment - profile.trace.extent.start));
}

}  // namespace roofwalk
