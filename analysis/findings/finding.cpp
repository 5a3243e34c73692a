#include "analysis/findings/finding.h"

#include "analysis/base/format.h"

namespace roofwalk {

std::string savingText(const Saving& saving) {
    const std::string low = formatTime(saving.low);
    const std::string high = formatTime(saving.high);
    if (low == high) return "about " + high;
    if (saving.low == Nanos{}) return "up to " + high;
    const std::size_t space = low.find(' ');
    const bool sameUnit = high.ends_with(low.substr(space));
    return sameUnit ? low.substr(0, space) + "–" + high : low + " to " + high;
}

Nanos promiseOf(const Finding& finding) {
    if (finding.saving) return finding.saving->middle();
    return finding.onlyInforms ? Nanos{} : finding.time / 10;
}

}  // namespace roofwalk
