#include "widgets/summaries/finding_text.h"

#include "analysis/findings/predictions.h"
#include "analysis/findings/thresholds.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

RichText gainBadge(const Breakdown& breakdown, const Finding& finding) {
    const RichText gain =
        rich::colored(rich::unbroken(rich::text(gainText(breakdown, finding))), gainColor(finding));
    const std::string_view why = whyGainExceedsSize(breakdown, finding);
    return why.empty() ? gain : gain + rich::muted(prose(", {}", why));
}

QColor gainColor(const Finding& finding) {
    return finding.hiddenBy ? theme().warning : theme().good;
}

FixTick::FixTick(Document& document, const QString& name) : m_scenario(document.scenario()) {
    setObjectName(name);
    setToolTip("What if this were fixed? Ticked fixes are predicted together.");
    connect(this, &QCheckBox::clicked, this, [this](bool isOn) { m_scenario.set(m_fix, isOn); });
}

void FixTick::showFinding(const Finding& finding) {
    m_fix = fixOf(finding);
    setAccessibleName("What if this were fixed: " + qt(finding.subject));
    setChecked(m_scenario.has(m_fix));
    setVisible(finding.prediction && !finding.isDismissed);
}

EmptyReason whyNoFindings(Document& document) {
    if (auto reason = whyUnsupported(document, {Capability::GpuWork})) return *reason;
    if (document.unsearched().groups.empty()) return *whyNoOps(document);
    return {"Nothing worth changing here", "No rule found a problem that takes " +
                                               qt(formatThreshold(kLeastFindingShare)) +
                                               " of the time or more."};
}

}  // namespace roofwalk
