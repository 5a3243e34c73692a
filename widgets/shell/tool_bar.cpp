#include "widgets/shell/tool_bar.h"

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "widgets/commands/choose_gpu.h"
#include "widgets/commands/choose_range.h"
#include "widgets/commands/choose_rank.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/files.h"
#include "widgets/filters/filter_chips.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

ToolBar::ToolBar(Document& document)
    : m_document(document),
      m_back(iconButton(Glyph::Back, "Back", [&document] { document.goBack(); })),
      m_forward(iconButton(Glyph::Forward, "Forward", [&document] { document.goForward(); })),
      m_gpu(menuButton(
          "GPU", [this](QMenu* menu) { fillGpuMenu(menu, this, m_document); }, "outlined")),
      m_range(menuButton(
          "Range", [this](QMenu* menu) { fillRangeMenu(menu, this, m_document); }, "outlined")),
      m_rank(menuButton(
          "Rank", [&document](QMenu* menu) { fillRankMenu(menu, document); }, "outlined")),
      m_search(new SearchBox(document)) {
    setLook(this, "bar");
    // Qt leaves no gap between a tool button's icon and its text, hence the spaces.
    QToolButton* open = textButton(
        " Open", [this] { askToOpenTrace(this, m_document); }, "outlined");
    open->setIcon(glyphIcon(Glyph::Open));
    QToolButton* exportFindings = textButton(
        " Export findings", [this] { askToExportFindings(this, m_document); }, "primary");
    exportFindings->setIcon(glyphIcon(Glyph::Export, &Theme::onAccent));
    m_gpu->setToolTip("The GPU whose peaks the roofs and efficiencies use");
    m_rank->setToolTip("Which rank of the job to show");
    m_range->setToolTip("Which steps and devices to count, and what a step is");

    QHBoxLayout* layout = rowLayout(this, 6);
    layout->setContentsMargins(10, 4, 10, 8);
    for (QToolButton* button : {open, m_back, m_forward, m_gpu, m_range, m_rank})
        layout->addWidget(button);
    layout->addWidget(new FilterChips(document));
    layout->addWidget(m_search, 1);
    layout->addWidget(exportFindings);

    connect(&document, &Document::queryChanged, this, &ToolBar::showQuery);
    connect(&document, &Document::changed, this, &ToolBar::showResult);
    connect(&document, &Document::selectionChanged, this, &ToolBar::showHistory);
}

void ToolBar::showQuery() {
    m_range->setText(m_document.query().window == Window{} ? "Range: whole trace" : "Range");
}

void ToolBar::showResult() {
    if (!m_document.isOpen()) return;
    const Breakdown& breakdown = m_document.breakdown();
    const bool cpuOnly = !m_document.profile().supports(Capability::GpuWork);
    m_gpu->setText("GPU: " + withoutMnemonic(breakdown.gpu ? qt(elide(breakdown.gpu->name, 24))
                                             : cpuOnly     ? "none"
                                                           : "unknown"));
    m_rank->setVisible(m_document.profile().peers.has_value());
    m_rank->setText(rankButtonText(m_document));
    showHistory();
}

void ToolBar::showHistory() {
    m_back->setEnabled(m_document.history().canGoBack());
    m_forward->setEnabled(m_document.history().canGoForward());
}

}  // namespace roofwalk
