#include "widgets/overview/path_card.h"

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostPathCardRows = 5;

// Those of this name that the path runs through, longest on it first.
std::vector<GroupId> groupsOfPathPart(const Document& document, const CriticalPath::Part& part) {
    if (part.kind == PathKind::Host || part.kind == PathKind::Latency) return {};
    const std::map<GroupId, Nanos>& onPath = document.snapshot().critical->path().groups;
    std::vector<GroupId> groups;
    for (const auto& [id, time] : onPath) {
        if (operationName(document.profile().groups[id]) == part.name) groups.push_back(id);
    }
    std::ranges::stable_sort(groups, std::greater(), [&](GroupId id) { return onPath.at(id); });
    return groups;
}

BarList::Row rowOfPathPart(Document& document, const CriticalPath::Part& part) {
    BarList::Row row{
        .label = qt(part.name),
        .value = qt(formatTime(part.time)),
        .share = share(part.time, *document.unsearched().stepModel.step),
        .color = colorOf(part.kind == PathKind::Host ? IdleCause::Host : IdleCause::Queued),
        .note = qt("On the critical path, as " + std::string(pathKindKey(part.kind)) + "."),
        .run = [&document] { document.showOnTimeline(TimelineTopic::CriticalPath); }};
    const std::vector<GroupId> groups = groupsOfPathPart(document, part);
    if (groups.empty()) return row;
    const OpGroup& longest = document.profile().groups[groups.front()];
    const Selection selection = selectionOfGroups(groups, part.name + " on the critical path");
    row.color = colorOf(longest.category, longest.kind);
    row.run = [&document, selection] { document.select(selection); };
    row.isSelected = document.selection() == selection;
    return row;
}

}  // namespace

PathCard::PathCard(Document& document)
    : PathCard(document, new BarList("Critical path", BarList::Bars::Beside)) {}

PathCard::PathCard(Document& document, BarList* parts)
    : Card("The critical path", parts), m_document(document), m_parts(parts) {
    add(m_note);
}

void PathCard::showPath() {
    const StepModel& model = m_document.unsearched().stepModel;
    const std::vector<CriticalPath::Part>& parts = m_document.snapshot().critical->path().parts;
    setVisible(m_document.profile().supports(Capability::GpuWork));
    setTitle(model.predicts() && !model.isWholeRun ? "The critical path of one step"
                                                   : "The critical path");
    std::vector<BarList::Row> rows;
    Nanos shown{};
    for (const CriticalPath::Part& part : firstOf(parts, kMostPathCardRows)) {
        rows.push_back(rowOfPathPart(m_document, part));
        shown += part.time;
    }
    if (parts.size() > rows.size()) {
        const Nanos rest = std::max(*model.step - shown, Nanos{});
        rows.push_back({.label = qt(formatCount(std::ssize(parts) - std::ssize(rows)) + " more"),
                        .value = qt(formatTime(rest)),
                        .share = share(rest, *model.step),
                        .color = theme().faint});
    }
    m_parts->setVisible(!rows.empty());
    m_parts->setRows(std::move(rows));
    if (!model.predicts())
        return m_note->setContent(
            rich::muted("There is none, and no prediction. " + model.withheld));
    m_note->setContent(
        rich::muted(
            prose("The chain of work and waiting that decides the {}'s time. ", stepNoun(model))) +
        m_note->link(rich::unbroken(rich::text("Show on the timeline →")),
                     [this] { m_document.showOnTimeline(TimelineTopic::CriticalPath); }));
}

}  // namespace roofwalk
