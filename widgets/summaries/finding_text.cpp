#include "widgets/summaries/finding_text.h"

#include "analysis/base/format.h"
#include "analysis/findings/thresholds.h"
#include "model/wording.h"

namespace roofwalk {

RichText findingFigures(const Breakdown& breakdown, const Finding& finding) {
    const auto unbroken = [](const std::string& text) { return rich::unbroken(rich::text(text)); };
    RichText saving;
    if (finding.saving)
        saving = rich::colored(unbroken("saves " + savingText(*finding.saving)), theme().good);
    return rich::dotted({rich::muted(unbroken(findingShareText(breakdown, finding))), saving});
}

RichText findingEvidence(const Finding& finding) {
    std::vector<RichText> items;
    for (const Prose& sentence : finding.evidence) items.push_back(rich::prose(sentence));
    return rich::bullets(items);
}

RichText findingSites(const Finding& finding) {
    constexpr std::size_t kMostSites = 3;
    RichText lines;
    std::size_t count = 0;
    for (const FindingSite& site : finding.sites) {
        if (site.site.empty() || ++count > kMostSites) continue;
        if (count > 1) lines += rich::text("\n");
        lines +=
            rich::dotted({rich::code(callSiteText(site.site)), rich::muted(formatTime(site.time))});
    }
    if (count > kMostSites)
        lines += rich::muted("\nand " + std::to_string(count - kMostSites) + " more");
    return lines;
}

EmptyReason whyNoFindings(Document& document) {
    if (auto reason = whyUnsupported(document, {Capability::GpuWork})) return *reason;
    if (document.unsearched().groups.empty()) return *whyNoOps(document);
    return {"Nothing worth changing here", "No rule found a problem that takes " +
                                               qt(formatThreshold(kLeastFindingShare)) +
                                               " of the time or more."};
}

}  // namespace roofwalk
