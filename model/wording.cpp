#include "model/wording.h"

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"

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

std::string hostMatchText(const Profile& profile, const HostMatch& match) {
    return elide(hostSpanLabel(profile.trace, match.longest), 56) + ": " + formatTime(match.time) +
           " in " + counted(match.runs, "run");
}

std::string momentText(const Profile& profile, Nanos moment) {
    return "+" + formatTime(std::max(Nanos{}, moment - profile.trace.extent.start));
}

}  // namespace roofwalk
