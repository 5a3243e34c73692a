#include "widgets/summaries/finding_text.h"

#include "analysis/findings/thresholds.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

RichText savingBadge(const Finding& finding) {
    if (!finding.stepSaving) return {};
    return rich::colored(rich::unbroken(rich::text("saves " + savingText(*finding.stepSaving))),
                         theme().good);
}

EmptyReason whyNoFindings(Document& document) {
    if (auto reason = whyUnsupported(document, {Capability::GpuWork})) return *reason;
    if (document.unsearched().groups.empty()) return *whyNoOps(document);
    return {"Nothing worth changing here", "No rule found a problem that takes " +
                                               qt(formatThreshold(kLeastFindingShare)) +
                                               " of the time or more."};
}

}  // namespace roofwalk
