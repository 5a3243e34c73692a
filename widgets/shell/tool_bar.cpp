#include "widgets/shell/tool_bar.h"

#include <QKeyEvent>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/choose_gpu.h"
#include "widgets/commands/choose_range.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/files.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

namespace {

// On X11 a text field takes Ctrl+E for "end of line", and here it exports.
class SearchField : public QLineEdit {
    bool event(QEvent* event) override {
        const bool isExport =
            event->type() == QEvent::ShortcutOverride &&
            static_cast<QKeyEvent*>(event)->keyCombination() == (Qt::CTRL | Qt::Key_E);
        return !isExport && QLineEdit::event(event);
    }
};

}  // namespace

ToolBar::ToolBar(Document& document)
    : m_document(document),
      m_back(iconButton(Glyph::Back, "Back", [&document] { document.goBack(); })),
      m_forward(iconButton(Glyph::Forward, "Forward", [&document] { document.goForward(); })),
      m_gpu(menuButton(
          "GPU", [this](QMenu* menu) { fillGpuMenu(menu, this, m_document); }, "outlined")),
      m_range(menuButton(
          "Range", [this](QMenu* menu) { fillRangeMenu(menu, this, m_document); }, "outlined")),
      m_search(new SearchField) {
    setLook(this, "bar");
    setUpSearch();
    // Qt leaves no gap between a tool button's icon and its text, hence the spaces.
    QToolButton* open = textButton(
        " Open", [this] { askToOpenTrace(this, m_document); }, "outlined");
    open->setIcon(glyphIcon(Glyph::Open));
    QToolButton* exportFindings = textButton(
        " Export findings", [this] { askToExportFindings(this, m_document); }, "primary");
    exportFindings->setIcon(glyphIcon(Glyph::Export, &Theme::onAccent));
    m_gpu->setToolTip("The GPU whose peaks the roofs and efficiencies use");
    m_range->setToolTip("Which steps and devices to count, and what a step is");

    QHBoxLayout* layout = rowLayout(this, 6);
    layout->setContentsMargins(10, 4, 10, 8);
    for (QToolButton* button : {open, m_back, m_forward, m_gpu, m_range}) layout->addWidget(button);
    layout->addLayout(m_chips);
    layout->addWidget(m_search, 2);
    layout->addWidget(m_matches, 2);
    layout->addWidget(exportFindings);

    connect(&document, &Document::queryChanged, this, &ToolBar::showQuery);
    connect(&document, &Document::changed, this, &ToolBar::showResult);
    connect(&document, &Document::selectionChanged, this, &ToolBar::showHistory);
}

void ToolBar::setUpSearch() {
    m_search->setObjectName("search");
    m_search->setAccessibleName("Search");
    m_search->setPlaceholderText("Search ops, kernels, shapes, modules");
    m_search->setMinimumWidth(em(10));
    m_search->setMaximumWidth(em(24));
    m_search->addAction(glyphIcon(Glyph::Search), QLineEdit::LeadingPosition);
    QAction* clear = m_search->addAction(glyphIcon(Glyph::Close), QLineEdit::TrailingPosition);
    clear->setText("Clear search");
    clear->setVisible(false);
    connect(clear, &QAction::triggered, this, [this] {
        m_search->clear();
        applySearch();
    });
    connect(m_search, &QLineEdit::textChanged, clear,
            [clear](const QString& text) { clear->setVisible(!text.isEmpty()); });

    m_typingPause.setSingleShot(true);
    m_typingPause.setInterval(std::chrono::milliseconds(200));
    connect(&m_typingPause, &QTimer::timeout, this, &ToolBar::applySearch);
    connect(m_search, &QLineEdit::textEdited, &m_typingPause, qOverload<>(&QTimer::start));
    addLocalAction(m_search, "Next match", {Qt::Key_Return, Qt::Key_Enter},
                   [this] { stepThroughMatches(1); });
    addLocalAction(m_search, "Previous match", {Qt::SHIFT | Qt::Key_Return},
                   [this] { stepThroughMatches(-1); });
}

void ToolBar::focusSearch() {
    m_search->setFocus();
    m_search->selectAll();
}

bool ToolBar::clearFocusedSearch() {
    if (!m_search->hasFocus() || m_search->text().isEmpty()) return false;
    m_search->clear();
    applySearch();
    return true;
}

void ToolBar::applySearch() {
    m_typingPause.stop();
    m_document.setSearch(m_search->text().trimmed().toStdString());
}

void ToolBar::stepThroughMatches(int step) {
    applySearch();
    if (m_document.breakdown().query.search() == m_document.query().search()) {
        selectNeighbour(m_document, step);
    } else {
        m_pendingStep = step;
    }
}

void ToolBar::showQuery() {
    const Query& query = m_document.query();
    const QString search = QString::fromStdString(query.search());
    if (!m_typingPause.isActive() && m_search->text().trimmed() != search) {
        m_search->setText(search);
    }
    clearLayout(m_chips);
    if (!m_document.isOpen()) return;
    const auto addChip = [this](const QString& text, const Callback& remove) {
        QToolButton* chip = textButton(text, remove, "chip");
        chip->setObjectName("chip");
        chip->setIcon(glyphIcon(Glyph::Close, &Theme::text));
        chip->setLayoutDirection(Qt::RightToLeft);
        chip->setToolTip("Remove this filter");
        m_chips->addWidget(chip);
    };
    if (query.window.steps)
        addChip(stepsText(*query.window.steps), [this] { m_document.setSteps({}); });
    if (query.window.warmOnly) addChip("Warm steps", [this] { m_document.setSteps({}); });
    if (query.window.device)
        addChip(QString("Device %1").arg(*query.window.device),
                [this] { m_document.setDevice({}); });
    if (query.window.range) {
        addChip(qt("Range of " + formatTime(query.window.range->duration()) + " from " +
                   momentText(m_document.profile(), query.window.range->start)),
                [this] { m_document.setRange({}); });
    }
    m_range->setText(query.window == Window{} ? "Range: whole trace" : "Range");
}

void ToolBar::showResult() {
    const int step = std::exchange(m_pendingStep, 0);
    if (!m_document.isOpen()) return;
    const Breakdown& breakdown = m_document.breakdown();
    const bool cpuOnly = !m_document.profile().supports(Capability::GpuWork);
    m_gpu->setText("GPU: " + withoutMnemonic(breakdown.gpu ? qt(elide(breakdown.gpu->name, 24))
                                             : cpuOnly     ? "none"
                                                           : "unknown"));
    m_matches->setText(breakdown.query.filters.empty()
                           ? QString()
                           : qt(counted(std::ssize(breakdown.groups), "match", "matches") + " · " +
                                formatPercent(breakdown.shareOf(breakdown.total)) + " of " +
                                timeName(m_document.profile())));
    showHistory();
    // Later, when every view has the new snapshot.
    if (step != 0)
        QTimer::singleShot(0, this, [this, step] {
            if (m_document.isOpen()) selectNeighbour(m_document, step);
        });
}

void ToolBar::showHistory() {
    m_back->setEnabled(m_document.history().canGoBack());
    m_forward->setEnabled(m_document.history().canGoForward());
}

}  // namespace roofwalk
