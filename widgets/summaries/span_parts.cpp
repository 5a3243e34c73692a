#include "widgets/summaries/span_parts.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "model/idle_findings.h"
#include "model/qt_text.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

void selectCompute(Document& document) {
    const Breakdown& breakdown = document.unsearched();
    std::vector<GroupId> groups;
    for (const GroupStats& stats : breakdown.groups) {
        if (isCompute(breakdown.group(stats).kind)) groups.push_back(stats.id);
    }
    document.select(selectionOfGroups(std::move(groups), "Compute"));
}

void showTimePart(Document& document, const TimePart& part) {
    if (part.id == TimePart::Id::Compute) return selectCompute(document);
    if (part.id == TimePart::Id::Idle) return explainIdle(document, part.cause);
    const Kind kind = part.id == TimePart::Id::Communication ? Kind::Communication : Kind::Memory;
    document.select(selectionOfCategory(document.unsearched(), Category::Other, kind));
}

}  // namespace

std::string partLabel(const TimePart& part) {
    return part.cause ? "Idle: " + toLower(part.name) : std::string(part.name);
}

std::string wholeNoun(const Breakdown& breakdown) {
    return breakdown.pace.step() ? "step" : "span";
}

std::vector<BarList::Row> spanParts(Document& document) {
    std::vector<BarList::Row> rows;
    for (const TimePart& part : partsOfStep(document.unsearched())) {
        rows.push_back({.label = qt(partLabel(part)),
                        .value = qt(formatTime(part.time)),
                        .share = part.share,
                        .color = colorOf(part),
                        .note = qt(part.meaning),
                        .run = [&document, part] { showTimePart(document, part); }});
    }
    return rows;
}

void explainIdle(Document& document, std::optional<IdleCause> cause) {
    const std::vector<Finding>& ranked = document.findings().ranked;
    const auto finding = std::ranges::find_if(ranked, [&](const Finding& found) {
        return cause ? isAboutCause(found, *cause) : found.coversIdle && !found.isOutsideStep;
    });
    if (finding != ranked.end()) return document.selectFinding(finding - ranked.begin());
    document.tell("No finding is about this idle time. Click a gap to see its cause.");
    document.showView("timeline");
}

}  // namespace roofwalk
