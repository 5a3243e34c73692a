#include "widgets/summaries/span_parts.h"

#include "analysis/base/format.h"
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

}  // namespace

std::vector<BarList::Row> spanParts(Document& document) {
    const Activity& activity = document.unsearched().activity;
    std::vector<BarList::Row> parts;
    if (!activity.hasSpan) return parts;
    const auto add = [&](const char* label, Nanos time, const QColor& color, const char* note,
                         Callback run) {
        if (time <= Nanos{}) return;
        parts.push_back({label,
                         {},
                         qt(formatTime(time)),
                         share(time, activity.span),
                         color,
                         note,
                         std::move(run)});
    };
    const auto selectKind = [&document](Kind kind) {
        return [&document, kind] {
            document.select(selectionOfCategory(document.unsearched(), Category::Other, kind));
        };
    };
    // Compute is many categories, so it takes a colour that none of them has.
    const QColor slate = theme().isDark ? QColor(0x9FB4D4) : QColor(0x3D4F6E);
    add("Compute", activity.computing(), slate, "A kernel that is not a collective runs.",
        [&document] { selectCompute(document); });
    add("Communication", activity.exposedCommunication,
        colorOf(Category::Other, Kind::Communication),
        "A collective runs and no other kernel does.", selectKind(Kind::Communication));
    add("Transfers", activity.exposedTransfers, colorOf(Category::Other, Kind::Memory),
        "Only copies and memsets run.", selectKind(Kind::Memory));
    add("Idle", activity.idle, theme().isDark ? QColor(0x4A525F) : QColor(0xC3C9D2),
        "The GPU runs nothing.", [&document] { explainIdle(document); });
    return parts;
}

void explainIdle(Document& document) {
    const std::vector<Finding>& ranked = document.findings().ranked;
    const auto finding = std::ranges::find(ranked, true, &Finding::coversIdle);
    if (finding != ranked.end()) return document.selectFinding(finding - ranked.begin());
    document.tell("No rule finds this much idle time worth fixing");
    document.showView("timeline");
}

}  // namespace roofwalk
