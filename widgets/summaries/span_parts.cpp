#include "widgets/summaries/span_parts.h"

#include "analysis/base/format.h"
#include "analysis/report/pages/run_figures.h"
#include "model/qt_text.h"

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

// The colour of a part, and what a click on it does.
std::pair<QColor, Callback> spanPartLook(Document& document, TimePart::Id id) {
    // Compute is many categories, so it takes a colour that none of them has.
    if (id == TimePart::Id::Compute)
        return {QColor(theme().isDark ? 0x9FB4D4 : 0x3D4F6E),
                [&document] { selectCompute(document); }};
    if (id == TimePart::Id::Idle)
        return {QColor(theme().isDark ? 0x4A525F : 0xC3C9D2),
                [&document] { explainIdle(document); }};
    const Kind kind = id == TimePart::Id::Communication ? Kind::Communication : Kind::Memory;
    return {colorOf(Category::Other, kind), [&document, kind] {
                document.select(selectionOfCategory(document.unsearched(), Category::Other, kind));
            }};
}

}  // namespace

std::vector<BarList::Row> spanParts(Document& document) {
    std::vector<BarList::Row> rows;
    for (const TimePart& part : partsOfStep(document.unsearched())) {
        const auto [color, run] = spanPartLook(document, part.id);
        rows.push_back({.label = qt(part.name),
                        .value = qt(formatTime(part.time)),
                        .share = part.share,
                        .color = color,
                        .note = qt(part.meaning),
                        .run = run});
    }
    return rows;
}

void explainIdle(Document& document) {
    const std::vector<Finding>& ranked = document.findings().ranked;
    const auto finding = std::ranges::find(ranked, true, &Finding::coversIdle);
    if (finding != ranked.end()) return document.selectFinding(finding - ranked.begin());
    document.tell("No rule finds this much idle time worth fixing");
    document.showView("timeline");
}

}  // namespace roofwalk
