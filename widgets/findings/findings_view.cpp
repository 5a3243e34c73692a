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
#include "widgets/notes/edit_notes.h"
#include "widgets/notes/note_list.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

namespace {

// A part stands by itself if its whole is of another category.
std::vector<FixRow> rowsOfCategory(const Findings& findings, std::optional<Category> category) {
    const auto isShown = [&](std::size_t row) {
        return !category || findings.ranked[row].category == category;
    };
    std::vector<FixRow> rows;
    for (const std::size_t row : findings.openRows()) {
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
    addNoteActions();
    m_categoryButton = menuButton("Category", [this](QMenu* menu) { fillCategoryMenu(menu); });
    QToolButton* preview = textButton(
        {}, [] {}, "toggle");
    preview->setDefaultAction(m_previewAction);

    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_categoryButton);
    strip->addWidget(m_summary, 1);
    strip->addWidget(m_notesButton);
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

void FindingsView::selectFindingInSight() {
    if (m_detailed && m_detail->isVisible()) document().selectFinding(*m_detailed);
}

// The keys act on the list's current line, which need not be selected.
void FindingsView::addNoteActions() {
    m_notesButton = textButton("Notes", [this] { showNoteList(this, document()); });
    addCanvasAction(m_fixes, "Note on this finding…", {Qt::Key_N}, [this] {
        if (const auto row = m_fixes->current())
            askForNote(this, document(), subjectOfFinding(withLatestNotes(document()), *row));
    });
    addCanvasAction(m_fixes, "Dismiss this finding", {Qt::Key_Delete}, [this] {
        if (const auto row = m_fixes->current()) toggleDismissal(document(), *row);
    });
}

QWidget* FindingsView::makeListAndDetail() {
    auto* list = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(list), 10, 0);
    page->addWidget(m_fixes->heading());
    page->addWidget(m_fixes);
    for (TextBlock* notes : {m_fixNotes, m_dismissed, m_unflagged, m_notRun}) {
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
    showDismissed();
    showSummary();
    showRemarks();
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
    if (selected && !isInCategory(*selected)) return setCategory(std::nullopt);
    m_detail->setVisible(selected || m_detailed || !m_rows.empty());
    if (m_detail->isHidden()) return;
    const std::size_t row = selected     ? *selected
                            : m_detailed ? *m_detailed
                                         : m_rows.front().finding;
    m_fixes->setCurrent(row);
    if (std::exchange(m_detailed, row) != row) m_detail->showFinding(row);
}

bool FindingsView::isInCategory(std::size_t row) const {
    return !m_category || document().findings().ranked[row].category == m_category;
}

void FindingsView::showDismissed() {
    Document& run = document();
    m_dismissedRows = run.findings().dismissedRows();
    std::erase_if(m_dismissedRows, [this](std::size_t row) { return !isInCategory(row); });
    RichText list;
    for (const std::size_t row : m_dismissedRows) {
        const RichText name = m_dismissed->link(rich::muted(numberedSubject(run.findings(), row)),
                                                [&run, row] { run.selectFinding(row); });
        const std::optional<std::size_t> whole = run.findings().ranked[row].partOf;
        const RichText wayBack = whole && std::ranges::count(m_dismissedRows, *whole) > 0
                                     ? rich::muted("part of " + std::to_string(*whole + 1))
                                     : m_dismissed->link(rich::text("Restore"), [&run, row] {
                                           toggleDismissal(run, row);
                                       });
        list += rich::paragraph(rich::dotted({name, wayBack}), 4) +
                rich::muted(rich::blocks(doc::quote(textOfNotes(run.notes().onFinding(row)))));
    }
    m_dismissed->setContent(
        list.empty() ? list : rich::paragraph(rich::text(strong("Dismissed")), 0) + list);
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
        const auto count =
            std::ranges::count_if(document().findings().ranked, [&](const Finding& finding) {
                return !finding.isDismissed && (!category || finding.category == category);
            });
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
    if (!m_dismissedRows.empty())
        summary += " · " + formatCount(std::ssize(m_dismissedRows)) + " dismissed";
    if (findings.totalStepSaving && !m_category && !document().unsearched().stepModel.predicts())
        summary += " · likely saving " + savingText(*findings.totalStepSaving);
    m_summary->setText(qt(summary));
    const PlacedNotes& notes = document().notes();
    std::string label =
        notes.all.empty() ? "Notes" : "Notes: " + formatCount(std::ssize(notes.all));
    if (const auto lost = std::ssize(notes.that(NoteMatch::Lost)); lost > 0)
        label += ", " + formatCount(lost) + " unmatched";
    m_notesButton->setText(qt(label));
}

void FindingsView::showRemarks() {
    const Findings& findings = document().findings();
    const bool hasUnflagged = !m_category && !findings.unflagged.empty();
    m_listPage->setReason(!m_rows.empty() || !m_dismissedRows.empty() || hasUnflagged
                              ? std::nullopt
                              : std::optional(whyNoFindings(document())));
    m_unflagged->setContent(hasUnflagged ? rich::blocks(unflaggedSection(findings)) : RichText());
    m_notRun->setContent(findings.notRun.empty() ? RichText() : rich::muted(notRunText(findings)));
    if (m_rows.empty() && !m_dismissedRows.empty()) return m_fixNotes->setContent({});
    if (m_rows.empty())
        return m_fixNotes->setContent(rich::muted(whyNoFindings(document()).advice.toStdString()));

    RichText notes = rich::muted(predictionLimits({document().unsearched(), findings}));
    if (const std::optional<FixesTogether>& first = findings.firstFixes; first && !m_category) {
        const RichText tick =
            rich::text(first->rows.size() == 1 ? "Tick the first fix" : "Tick the first fixes");
        const auto boxes = std::ranges::count_if(findings.ranked, [](const Finding& finding) {
            return finding.prediction && !finding.isDismissed;
        });
        notes = m_fixNotes->link(tick, [this] { tickFirstFixes(document()); }) +
                rich::muted(boxes > 1 ? ", or any others, to see the step with all of them. "
                                      : " to see the step after it. ") +
                notes;
    }
    m_fixNotes->setContent(rich::paragraph(notes, 0));
}

QString FindingsView::markdown() const {
    const Breakdown& breakdown = document().unsearched();
    return qt(m_category ? categoryMarkdown(breakdown, document().findings(), *m_category,
                                            Siblings::All, document().notes())
                         : summaryMarkdown(breakdown, document().findings(), document().notes()));
}

}  // namespace roofwalk
