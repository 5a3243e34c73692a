#include "analysis/findings/finding.h"

#include "analysis/base/format.h"
#include "analysis/findings/wording.h"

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

bool isShareOfSpan(const Finding& finding) {
    return finding.coversIdle || finding.explains == Verdict::CommunicationBound;
}

double shareOf(const Breakdown& breakdown, const Finding& finding) {
    const Activity& activity = breakdown.activity;
    return share(finding.time, isShareOfSpan(finding) ? activity.span : activity.time);
}

std::string findingShareText(const Breakdown& breakdown, const Finding& finding) {
    if (!isShareOfSpan(finding)) return shareOfGpuTime(breakdown, finding.time);
    return formatPercent(shareOf(breakdown, finding)) + " of the span";
}

Nanos promiseOf(const Finding& finding) {
    if (finding.saving) return finding.saving->middle();
    return finding.onlyInforms ? Nanos{} : finding.time / 10;
}

}  // namespace roofwalk
