#include "widgets/ops/table_panel.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>

#include "analysis/base/format.h"
#include "analysis/report/report.h"
#include "model/qt_text.h"
#include "widgets/commands/files.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

TablePanel::TablePanel(Document& document)
    : DocumentView(document),
      m_showAll(textButton("Show all", [&document] { document.select({}); })) {
    fillWithSurface(this);
    setFocusProxy(m_rows);
    m_title->setFont(uiFont(1, QFont::DemiBold));
    m_summary->setObjectName("table summary");
    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_title);
    strip->addSpacing(6);
    strip->addWidget(m_summary, 1);
    strip->addWidget(m_showAll);
    strip->addWidget(menuButton("Columns", [this](QMenu* menu) { m_rows->fillColumnMenu(menu); }));
    strip->addWidget(iconButton(Glyph::Export, "Save the table as CSV", [this] { saveCsv(); }));
    layout->addWidget(m_empty, 1);

    m_rows->setRootIsDecorated(false);
    m_rows->setItemsExpandable(false);
    m_rows->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_rows->header()->setSortIndicator(OpTableModel::kTimeColumn, Qt::DescendingOrder);
    m_rows->setSortingEnabled(true);
    connect(m_rows->header(), &QHeaderView::sortIndicatorChanged, this,
            [this] { markSelectedRows(); });
    connect(m_rows->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, &document] {
                if (m_following) return;
                document.select(selectionWithin(*document.snapshotFor(m_listed).breakdown, m_listed,
                                                groupsOfSelectedRows()));
            });
    connect(m_rows, &QTreeView::activated, this, [&document] { document.showView("roofline"); });
    addSelectionMenu(m_rows, document);
    connect(&document, &Document::profileChanged, this, [this] {
        m_model->setRows({}, {});
        m_rows->horizontalScrollBar()->setValue(0);
    });
}

void TablePanel::saveCsv() {
    if (!catchUp()) return;
    saveFileAs(this, document(), "ops.csv",
               opsCsv(document().breakdown(), m_model->rows(), document().notes()));
}

void TablePanel::showSnapshot() {
    listGroups();
    m_rows->fitColumns();
}

void TablePanel::showSelection() {
    if (document().history().listed() != m_listed) listGroups();
    markSelectedRows();
}

void TablePanel::listGroups() {
    m_listed = document().history().listed();
    const Snapshot snapshot = document().snapshotFor(m_listed);
    const Breakdown& breakdown = *snapshot.breakdown;
    const bool listsAll = m_listed.groups.empty();
    std::vector<GroupStats> parts = selectedParts(breakdown, m_listed);
    std::vector<const GroupStats*> rows;
    for (const GroupStats& group : listsAll ? breakdown.groups : parts) rows.push_back(&group);
    Tally total;
    for (const GroupStats* row : rows) total += *row;

    std::optional<EmptyReason> reason = whyNoOps(document());
    if (!reason && rows.empty()) {
        reason = {
            "The filters hide the selected ops", {}, "Show all", [this] { document().select({}); }};
    }
    m_empty->setReason(reason);
    const bool isSearch = !breakdown.query.filters.empty();
    m_title->setText(!listsAll ? qt(m_listed.title) : isSearch ? "Matching ops" : "All ops");
    m_summary->setText(qt(
        counted(std::ssize(rows), "group") + " · " + formatTime(breakdown.weight(total)) + " · " +
        formatPercent(breakdown.shareOf(total)) + " of " + timeName(document().profile())));
    m_showAll->setVisible(!listsAll);
    m_model->setRows(snapshot, std::move(rows));
    m_parts = std::move(parts);
    m_rows->scrollToTop();
}

void TablePanel::markSelectedRows() {
    const QScopedValueRollback following(m_following, true);
    const Selection& selection = document().selection();
    // When the table lists just the selection, shading every row would say nothing.
    if (!selection.title.empty() && selection.groups.size() > 1) return m_rows->clearSelection();
    if (groupsOfSelectedRows() == selection.groups) return;

    QItemSelection marked;
    const int count = m_model->rowCount();
    const auto isSelected = [&](int row) {
        return row < count && selection.contains(m_model->rows()[row]->id);
    };
    for (int row = 0; row < count; ++row) {
        if (!isSelected(row)) continue;
        const int first = row;
        while (isSelected(row + 1)) ++row;
        marked.select(m_model->index(first, 0), m_model->index(row, m_model->columnCount() - 1));
    }
    m_rows->selectionModel()->select(marked, QItemSelectionModel::ClearAndSelect);
    if (marked.isEmpty()) return;
    m_rows->selectionModel()->setCurrentIndex(marked.front().topLeft(),
                                              QItemSelectionModel::NoUpdate);
    m_rows->scrollTo(marked.front().topLeft());
}

std::vector<GroupId> TablePanel::groupsOfSelectedRows() const {
    std::vector<GroupId> groups;
    for (const QItemSelectionRange& range : m_rows->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row)
            groups.push_back(m_model->rows()[row]->id);
    }
    return selectionOfGroups(std::move(groups)).groups;
}

}  // namespace roofwalk
