#include "widgets/findings/findings_view.h"

#include "analysis/base/format.h"
#include "analysis/findings/coverage.h"
#include "analysis/findings/rule_list.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/report.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_findings.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/commands/suppose.h"
#include "widgets/common/list_splitter.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

namespace {

// A part stands by itself if its whole is of another category.
std::vector<FixRow> rowsOfCategory(const Findings& findings, std::optional<Category> category) {
    const auto isShown = [&](std::size_t row) {
        return !category || findings.ranked[row].category == category;
    };
    std::vector<FixRow> rows;
    for (std::size_t row = 0; row < findings.ranked.size(); ++row) {
        const std::optional<std::size_t> whole = findings.ranked[row].partOf;
        if (isShown(row)) rows.push_back({row, whole && isShown(*whole)});
    }
    return rows;
}

// The category of which `file` is what `nameOf` names.
std::optional<Category> categoryOfFile(const QString& file, std::string (*nameOf)(Category)) {
    for (const Category category : kCategories) {
        if (file == qt(nameOf(category))) return category;
    }
    return std::nullopt;
}

}  // namespace

FindingsView::FindingsView(Document& document)
    : DocumentView(document),
      m_fixes(new FixList(document)),
      m_detail(new FindingDetail(document)),
      m_preview(new MarkdownPreview({
          .open =
              [this](const QString& file) { setCategory(categoryOfFile(file, findingsFileName)); },
          .svgOf =
              [&document](const QString& file) {
                  if (!document.isOpen()) return std::string();
                  if (file == qt(kMemoryChartFile)) return memorySvg(document.unsearched());
                  const std::optional<Category> category = categoryOfFile(file, rooflineFileName);
                  return category ? rooflineSvg(document.unsearched(), category) : "";
              },
      })) {
    fillWithSurface(this);
    setFocusProxy(m_fixes);
    m_previewAction = addLocalAction(this, "Preview markdown", {}, [this] { showAgain(); });
    m_previewAction->setCheckable(true);
    const Callback copy = [this, &document] {
        if (catchUp()) copyText(document, markdown(), "the markdown");
    };
    addLocalAction(this, "Copy markdown", {}, copy);
    m_categoryButton = menuButton("Category", [this](QMenu* menu) { fillCategoryMenu(menu); });
    QToolButton* preview = textButton(
        {}, [] {}, "toggle");
    preview->setDefaultAction(m_previewAction);

    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_categoryButton);
    strip->addWidget(m_summary, 1);
    strip->addWidget(preview);
    strip->addWidget(iconButton(Glyph::Copy, "Copy markdown", copy));
    strip->addWidget(iconButton(Glyph::Export, "Export these findings", [this, &document] {
        askToExportFindings(this, document, m_category);
    }));

    m_listPage = new EmptyState(makeListAndDetail());
    layout->addWidget(m_listPage, 1);
    layout->addWidget(m_preview, 1);
    m_preview->hide();
    addSelectionMenu(this, document);
}

QWidget* FindingsView::makeListAndDetail() {
    auto* list = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(list), 10, 0);
    page->addWidget(m_fixes->heading());
    page->addWidget(m_fixes);
    for (TextBlock* notes : {m_fixNotes, m_unflagged, m_notRun}) {
        page->addSpacing(em(0.8));
        page->addWidget(notes);
    }
    page->addStretch();
    return new ListSplitter("findings", list, m_detail, 0.46);
}

void FindingsView::showProfile() {
    m_category.reset();
}

void FindingsView::showSnapshot() {
    const std::vector<Category> categories =
        reportedCategories(document().unsearched(), document().findings());
    if (std::ranges::find(categories, m_category) == categories.end()) m_category.reset();
    m_categoryButton->setText(m_category ? qt(categoryLabel(*m_category)) : "All categories");
    m_rows = rowsOfCategory(document().findings(), m_category);
    m_detailed.reset();
    m_fixes->showFindings(m_rows);
    m_detail->setVisible(!m_rows.empty());
    showSummary();
    showNotes();
    const bool previews = m_previewAction->isChecked();
    const bool hadFocus = isAncestorOf(window()->focusWidget());
    m_listPage->setVisible(!previews);
    m_preview->setVisible(previews);
    setFocusProxy(previews ? static_cast<QWidget*>(m_preview) : m_fixes);
    if (hadFocus && !isAncestorOf(window()->focusWidget())) setFocus();
    if (previews) m_preview->showMarkdown(markdown());
}

// With no finding selected, the one that was stays in full, or else the first.
void FindingsView::showSelection() {
    const std::optional<std::size_t> selected = document().selection().finding;
    if (selected && std::ranges::count(m_rows, *selected, &FixRow::finding) == 0)
        return setCategory(std::nullopt);
    if (m_rows.empty()) return;
    const std::size_t row = selected.value_or(m_detailed.value_or(m_rows.front().finding));
    m_fixes->setCurrent(row);
    if (std::exchange(m_detailed, row) != row) m_detail->showFinding(row);
}

void FindingsView::showScenario() {
    m_fixes->update();
}

// A selected finding of another category would bring all of them back.
void FindingsView::setCategory(std::optional<Category> category) {
    if (!catchUp()) return;
    const std::optional<std::size_t> row = document().selection().finding;
    if (category && row && document().findings().ranked[*row].category != category)
        document().select({});
    m_category = category;
    showAgain();
}

void FindingsView::fillCategoryMenu(QMenu* menu) {
    const auto add = [&](const std::string& label, std::optional<Category> category) {
        const auto count = std::ranges::count_if(
            document().findings().ranked,
            [&](const Finding& finding) { return !category || finding.category == category; });
        addMenuChoice(menu, qt(label + "\t" + std::to_string(count)), category == m_category,
                      [this, category] { setCategory(category); });
    };
    add("All categories", std::nullopt);
    menu->addSeparator();
    for (const Category category :
         reportedCategories(document().unsearched(), document().findings()))
        add(std::string(categoryLabel(category)), category);
}

void FindingsView::showSummary() {
    const Findings& findings = document().findings();
    std::string summary = counted(std::ssize(m_rows), "finding");
    if (findings.totalStepSaving && !m_category && !document().unsearched().stepModel.predicts())
        summary += " · likely saving " + savingText(*findings.totalStepSaving);
    m_summary->setText(qt(summary));
}

void FindingsView::showNotes() {
    const Findings& findings = document().findings();
    const bool hasUnflagged = !m_category && !findings.unflagged.empty();
    m_listPage->setReason(
        !m_rows.empty() || hasUnflagged ? std::nullopt : std::optional(whyNoFindings(document())));
    m_unflagged->setContent(hasUnflagged ? rich::blocks(unflaggedSection(findings)) : RichText());
    m_notRun->setContent(findings.notRun.empty() ? RichText() : rich::muted(notRunText(findings)));
    if (m_rows.empty())
        return m_fixNotes->setContent(rich::muted(whyNoFindings(document()).advice.toStdString()));

    RichText notes = rich::muted(predictionLimits({document().unsearched(), findings}));
    if (const std::optional<FixesTogether>& first = findings.firstFixes; first && !m_category) {
        const RichText tick =
            rich::text(first->rows.size() == 1 ? "Tick the first fix" : "Tick the first fixes");
        const auto boxes = std::ranges::count_if(
            findings.ranked, [](const Finding& finding) { return finding.prediction.has_value(); });
        notes = m_fixNotes->link(tick, [this] { tickFirstFixes(document()); }) +
                rich::muted(boxes > 1 ? ", or any others, to see the step with all of them. "
                                      : " to see the step after it. ") +
                notes;
    }
    m_fixNotes->setContent(rich::paragraph(notes, 0));
}

QString FindingsView::markdown() const {
    const Breakdown& breakdown = document().unsearched();
    return qt(m_category ? categoryMarkdown(breakdown, document().findings(), *m_category)
                         : summaryMarkdown(breakdown, document().findings()));
}

}  // namespace roofwalk
