#include "widgets/summaries/finding_text.h"

#include "analysis/base/format.h"
#include "analysis/findings/thresholds.h"
#include "model/wording.h"

namespace roofwalk {

Html findingFigures(const Breakdown& breakdown, const Finding& finding) {
    // A figure is not to be broken from its unit.
    const auto unbroken = [](const std::string& text) {
        return Html::trusted(QString(html::text(text).markup()).replace(' ', "&nbsp;"));
    };
    Html saving;
    if (finding.saving)
        saving = html::colored(unbroken("saves " + savingText(*finding.saving)), theme().good);
    return html::dotted({html::muted(unbroken(findingShareText(breakdown, finding))), saving});
}

Html findingEvidence(const Finding& finding) {
    std::vector<Html> items;
    for (const Prose& sentence : finding.evidence) items.push_back(html::prose(sentence));
    return html::bullets(items);
}

Html findingSites(const Finding& finding) {
    constexpr std::size_t kMostSites = 3;
    Html lines;
    std::size_t count = 0;
    for (const FindingSite& site : finding.sites) {
        if (site.site.empty() || ++count > kMostSites) continue;
        if (count > 1) lines += html::text("\n");
        lines +=
            html::dotted({html::code(callSiteText(site.site)), html::muted(formatTime(site.time))});
    }
    if (count > kMostSites)
        lines += html::muted("\nand " + std::to_string(count - kMostSites) + " more");
    return lines;
}

EmptyReason whyNoFindings(Document& document) {
    if (document.profile().isCpuOnly()) {
        return {"No GPU work to judge",
                "Findings are about GPU time, and this trace has none. Add ProfilerActivity.CUDA "
                "to the profiler's activities."};
    }
    if (document.unsearched().groups.empty()) return *whyNoOps(document);
    return {"Nothing worth changing here", "No rule found a problem that takes " +
                                               qt(formatThreshold(kLeastFindingShare)) +
                                               " of the time or more."};
}

}  // namespace roofwalk
