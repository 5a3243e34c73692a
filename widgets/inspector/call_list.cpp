#include "widgets/inspector/call_list.h"

#include <numeric>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr std::size_t kCallsOnPage = 8;

// On the GPU, or on the host if it launched nothing.
Nanos startOfCall(const Profile& profile, CallId id) {
    const Call& call = profile.calls[id];
    return call.eventCount == 0 ? profile.trace.threads[call.thread].ops.start[call.op]
                                : profile.trace.gpu.start[profile.callEvents[call.firstEvent]];
}

// Rows of the group's calls. They are put in order only up to the page, as there can be a million.
std::vector<std::uint32_t> pageOfCalls(const Profile& profile, const GroupStats& stats,
                                       std::size_t first, bool isSlowestFirst) {
    std::vector<std::uint32_t> rows(stats.callIds.size());
    std::iota(rows.begin(), rows.end(), 0);
    const auto end =
        rows.begin() + static_cast<std::ptrdiff_t>(std::min(first + kCallsOnPage, rows.size()));
    std::ranges::partial_sort(rows, end, {}, [&](std::uint32_t row) {
        return std::pair(
            isSlowestFirst ? -stats.callTimes[row] : startOfCall(profile, stats.callIds[row]), row);
    });
    return {rows.begin() + static_cast<std::ptrdiff_t>(first), end};
}

// The model's layer that a path is in, else its innermost annotation or module.
std::string_view placeOfCall(const Snapshot& snapshot, const Path& path) {
    const Profile& profile = *snapshot.breakdown->profile;
    std::string_view innermost;
    for (StackId at = path.siteStack(); at != kNone<StackId>; at = profile.stacks[at].parent) {
        if (profile.stacks[at].kind != FrameKind::Module) continue;
        const std::string_view name = moduleInstance(profile.text(profile.stacks[at].name));
        if (!snapshot.modules->empty() && moduleClass(name) == snapshot.modules->front().name)
            return name;
        if (innermost.empty()) innermost = name;
    }
    return path.annotations == kNone<StackId> ? innermost
                                              : profile.text(profile.stacks[path.annotations].name);
}

CallRow callRowOf(const Snapshot& snapshot, CallId id, Nanos time) {
    const Profile& profile = *snapshot.breakdown->profile;
    const Call& call = profile.calls[id];
    std::vector<std::string> where;
    if (const std::string_view place = placeOfCall(snapshot, profile.paths[call.path]);
        !place.empty())
        where.emplace_back(place);
    if (call.step != kNone<std::uint32_t>)
        where.push_back("step " + std::to_string(profile.steps[call.step].number));
    return {id, qt(momentText(profile, startOfCall(profile, id))), qt(join(where, ", ")), time};
}

}  // namespace

CallList::CallList(Document& document) : RowList("Calls", em(1) + 7), m_document(document) {}

void CallList::showCalls() {
    const Breakdown& breakdown = m_document.selectedBreakdown();
    const GroupStats& stats = *selectedGroups(breakdown, m_document.selection()).front();
    if (std::exchange(m_group, stats.id) != stats.id || m_first >= stats.callIds.size())
        m_first = 0;
    m_slowest = stats.spread->max;
    m_color = colorOf(breakdown.group(stats).category, breakdown.group(stats).kind);
    std::vector<CallRow> page;
    for (const std::uint32_t row :
         pageOfCalls(*breakdown.profile, stats, m_first, m_isSlowestFirst))
        page.push_back(callRowOf(m_document.snapshot(), stats.callIds[row], stats.callTimes[row]));
    setRows(std::move(page));
    showFooter(stats.callIds.size());
}

void CallList::showFooter(std::size_t count) {
    const auto link = [this](const char* text, std::size_t first, bool isSlowestFirst) {
        return m_footer->link(rich::text(text), [this, first, isSlowestFirst] {
            m_first = first;
            m_isSlowestFirst = isSlowestFirst;
            showCalls();
        });
    };
    const auto number = [](std::size_t value) {
        return formatCount(static_cast<std::int64_t>(value));
    };
    const std::size_t end = m_first + rows().size();
    std::vector<RichText> parts;
    if (count > kCallsOnPage)
        parts.push_back(
            rich::muted(number(m_first + 1) + "–" + number(end) + " of " + number(count)));
    if (end < count) parts.push_back(link("Next", end, m_isSlowestFirst));
    if (m_first > 0) parts.push_back(link("Previous", m_first - kCallsOnPage, m_isSlowestFirst));
    if (count > 1)
        parts.push_back(
            link(m_isSlowestFirst ? "In order" : "Slowest first", 0, !m_isSlowestFirst));
    m_footer->setContent(rich::paragraph(rich::dotted(parts), 2));
}

QString CallList::describe(int item) const {
    const Row& row = rows()[item];
    return qt(formatTime(row.time)) + " at " + row.when + (row.where.isEmpty() ? "" : ", ") +
           row.where + "\nA click shows it on the timeline.";
}

void CallList::paintItem(QPainter& painter, int item) const {
    const Row& row = rows()[item];
    paintHoverShade(painter, item);
    if (row.call == m_document.selection().call)
        paintRounded(painter, itemRect(item), 4, theme().selected);
    QRectF line = itemRect(item).adjusted(6, 0, -6, 0);
    paintText(painter, line, qt(formatTime(row.time)), theme().text, Qt::AlignRight);
    line.setRight(line.right() - em(4.2));
    paintBar(painter, QRectF(line.right() - em(2), line.center().y() - 2.5, em(2), 5),
             share(row.time, m_slowest), m_color);
    line.setRight(line.right() - em(2.4));
    // When it ran stands in where nothing else tells the calls apart.
    paintText(painter, line, row.where.isEmpty() ? row.when : row.where, theme().text,
              Qt::AlignLeft, Qt::ElideMiddle);
}

void CallList::activate(int item) {
    Selection selection = selectionOfCall(m_document.profile(), rows()[item].call);
    selection.run = m_document.selection().run;
    m_document.showView("timeline", std::move(selection));
}

}  // namespace roofwalk
