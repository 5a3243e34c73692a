#include "widgets/source/source_view.h"

#include <QHeaderView>
#include <QScopedValueRollback>

#include "analysis/base/format.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/list_splitter.h"

namespace roofwalk {

SourceView::SourceView(Document& document)
    : DocumentView(document),
      m_frameworkAction(addLocalAction(this, "Framework functions", {}, [this] { showAgain(); })),
      m_pane(new SourcePane(document)) {
    fillWithSurface(this);
    setFocusProxy(m_rows);
    m_frameworkAction->setCheckable(true);
    m_frameworkAction->setToolTip("List the functions of PyTorch and Triton too");
    addLocalAction(this, "Open in the editor", {Qt::Key_E}, [this] { m_pane->openInEditor(); });
    addLocalAction(this, "Locate the file…", {}, [this] { m_pane->locateFile(); });
    addLocalAction(this, "Forget the located folders", {}, [this] { m_pane->forgetFolders(); });

    m_empty = new EmptyState(new ListSplitter("source", makeList(), m_pane, 0.44));
    columnLayout(this)->addWidget(m_empty);

    // At once, even out of sight, so that the model keeps no closed run in memory.
    connect(&document, &Document::profileChanged, this,
            [this] { m_model->setBreakdown({}, false); });
    connect(&document, &Document::sourceRequested, this, [this](const std::string& frame) {
        if (!catchUp()) return;
        m_empty->setReason(std::nullopt);
        showFrame(frame);
    });
}

QWidget* SourceView::makeList() {
    m_summary->setObjectName("functions summary");
    QToolButton* framework = textButton(
        {}, [] {}, "toggle");
    framework->setDefaultAction(m_frameworkAction);
    auto* list = new QWidget;
    QVBoxLayout* layout = columnLayout(list);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_summary, 1);
    strip->addWidget(framework);
    layout->addWidget(m_rows, 1);
    m_borrowed->setWordWrap(true);
    m_borrowed->setContentsMargins(8, 4, 8, 4);
    layout->addWidget(m_borrowed);

    m_rows->setRootIsDecorated(false);
    m_rows->setItemsExpandable(false);
    m_rows->header()->setSortIndicator(FunctionModel::OwnColumn, Qt::DescendingOrder);
    m_rows->setSortingEnabled(true);
    connect(m_rows->header(), &QHeaderView::sortIndicatorChanged, this, &SourceView::markRow);
    const auto choose = [this](const QModelIndex& index) {
        if (!m_following) selectFunction(std::string(m_model->frameOf(index.row())));
    };
    connect(m_rows->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [choose](const QItemSelection& selected) {
                if (!selected.isEmpty()) choose(selected.front().topLeft());
            });
    // The row on show is marked before it is selected, so a click on it changes no mark.
    connect(m_rows, &QTreeView::pressed, this, choose);
    addSelectionMenu(m_rows, document());
    return list;
}

void SourceView::showProfile() {
    m_borrowed->setText(qt(borrowedFramesText(document().profile())));
    m_borrowed->setVisible(!m_borrowed->text().isEmpty());
    m_pane->showFrame({});
    m_followed = {};
}

void SourceView::showSnapshot() {
    const QScopedValueRollback following(m_following, true);
    m_model->setBreakdown(document().snapshot().breakdown, m_frameworkAction->isChecked());
    const Nanos whole = document().breakdown().wholeWeight;
    std::vector<SourcePane::Figure> figures;
    Nanos covered{};
    for (const FunctionTime& function : m_model->functions()) {
        const std::string frame(document().profile().text(function.frame));
        figures.push_back({frame,
                           {qt(formatTime(function.total)), share(function.total, whole),
                            [this, frame] { selectFunction(frame); }}});
        covered += function.own;
    }
    m_summary->setText(qt(counted(std::ssize(figures), "function") + " · " +
                          formatPercent(share(covered, whole)) + " of " +
                          timeName(document().profile())));
    m_pane->setFigures(std::move(figures));
    m_empty->setReason(whyNoFunctions());
}

void SourceView::showSelection() {
    std::string frame;
    if (std::exchange(m_followed, document().selection()) != document().selection())
        frame = frameOfSelection();
    if (frame.empty()) frame = m_pane->frame();
    if (frame.empty() && m_model->rowCount() > 0) frame = m_model->frameOf(0);
    showFrame(frame);
}

std::optional<EmptyReason> SourceView::whyNoFunctions() {
    if (m_model->rowCount() > 0) return std::nullopt;
    if (auto reason = whyUnsupported(document(), {Capability::Stacks})) return reason;
    if (auto reason = whyNoOps(document())) return reason;
    if (m_frameworkAction->isChecked()) {
        return EmptyReason{"No Python function launched this work",
                           "The trace has Python frames, but none around these launches."};
    }
    return EmptyReason{"None of your functions launched this work",
                       "The functions of PyTorch and Triton are left out.", "List them too",
                       [this] { m_frameworkAction->trigger(); }};
}

// Empty if it has no Python frame.
std::string SourceView::frameOfSelection() const {
    const Selection& selection = document().selection();
    if (selection.subject && selection.subject->kind == FilterKind::Frame &&
        parseSourceLine(selection.subject->text))
        return selection.subject->text;
    const Finding* finding =
        selection.finding ? &document().findings().ranked[*selection.finding] : nullptr;
    if (!finding || !blamesHost(*finding))
        return std::string(
            m_model->innermostFrame(selectedPaths(document().breakdown(), selection)));
    std::string innermost;
    for (const BusyFrame& frame : hostFramesOf(document().unsearched(), *finding)) {
        const std::string_view name = document().profile().text(frame.name);
        if (parseSourceLine(name) && !isFrameworkFrame(name) && !isLibraryFrame(name))
            innermost = name;
    }
    return innermost;
}

void SourceView::showFrame(const std::string& frame) {
    m_pane->showFrame(frame);
    markRow();
}

void SourceView::markRow() {
    const QScopedValueRollback following(m_following, true);
    const QModelIndex row = m_model->index(m_model->rowOf(m_pane->frame()), 0);
    if (!row.isValid()) return m_rows->clearSelection();
    m_rows->setCurrentIndex(row);
}

void SourceView::selectFunction(const std::string& frame) {
    m_followed = selectionOfFilter(document().profile(), {FilterKind::Frame, frame});
    showFrame(frame);
    document().select(m_followed);
}

}  // namespace roofwalk
