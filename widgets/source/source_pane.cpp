#include "widgets/source/source_pane.h"

#include <QFileDialog>

#include "analysis/base/error.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "model/source_files.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/open_editor.h"

namespace roofwalk {
namespace {

QString recordedFileName(const SourceLine& place) {
    return qt(elide(place.file.substr(place.file.find_last_of("/\\") + 1), 60));
}

}  // namespace

SourcePane::SourcePane(Document& document)
    : m_document(document),
      m_editButton(textButton("Open in the editor", [this] { openInEditor(); })) {
    m_title->setObjectName("source file");
    QVBoxLayout* layout = columnLayout(this);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(m_title, 1);
    strip->addWidget(m_editButton);
    strip->addWidget(iconButton(Glyph::Open, "Locate the file…", [this] { locateFile(); }));
    strip->addWidget(iconButton(Glyph::Copy, "Copy the place", [this] { copyPlace(); }));
    layout->addWidget(m_empty, 1);
    layout->addWidget(m_caution);
}

void SourcePane::setFigures(std::vector<Figure> figures) {
    m_figures = std::move(figures);
}

void SourcePane::showFrame(std::string frame) {
    m_frame = std::move(frame);
    showFile();
}

void SourcePane::showFile() {
    const std::optional<SourceLine> place = parseSourceLine(m_frame);
    if (!place) return;
    const std::optional<EmptyReason> reason = readFile(*place);
    m_empty->setReason(reason);
    m_editButton->setVisible(!m_file.isEmpty());
    m_title->setText(qt(m_file.isEmpty() ? std::string(place->file) : m_file.toStdString()));
    if (reason) return m_caution->setContent({});

    const Prose caution =
        prose("This file has no `{}` at line {}, so it is not the version that was profiled.",
              elide(place->function, 60), std::to_string(place->line));
    m_caution->setContent(
        holdsFunction(m_lines, *place)
            ? RichText()
            : rich::paragraph(rich::colored(rich::text(caution), theme().warning)));
    markFunctions(place->file);
    m_code->showLine(static_cast<int>(std::clamp<std::int64_t>(place->line, 1, m_lines.size())));
}

// Afresh each time, as the user may be editing it.
std::optional<EmptyReason> SourcePane::readFile(const SourceLine& place) {
    m_file = localSourceFile(place.file, m_document.source().path);
    if (m_file.isEmpty()) {
        return EmptyReason{
            recordedFileName(place) + " was not found on this machine",
            "Show where your copy is, and the rest of its project is found too, now and next time.",
            "Locate it…", [this] { locateFile(); }};
    }
    try {
        const QStringList lines = readSourceLines(m_file);
        if (std::exchange(m_lines, lines) != lines) m_code->setLines(m_lines);
    } catch (const Error& error) {
        return EmptyReason{recordedFileName(place) + " cannot be shown", qt(error.what())};
    }
    return std::nullopt;
}

// A figure beside the wrong function would be worse than none.
void SourcePane::markFunctions(std::string_view file) {
    CodeView::Marks marks;
    for (const Figure& figure : m_figures) {
        if (!figure.frame.starts_with(file)) continue;
        const std::optional<SourceLine> place = parseSourceLine(figure.frame);
        if (!place || place->file != file || !holdsFunction(m_lines, *place)) continue;
        CodeView::Mark& mark = marks[std::max(static_cast<int>(place->line), 1)];
        if (figure.mark.share >= mark.share)
            mark = figure.mark;  // a lambda can share its caller's line
    }
    m_code->setMarks(std::move(marks));
}

void SourcePane::locateFile() {
    const std::string frame = m_frame;  // a reload may replace it while the dialog is open
    const std::optional<SourceLine> place = parseSourceLine(frame);
    if (!place) return;
    const QString chosen = QFileDialog::getOpenFileName(this, "Locate " + recordedFileName(*place),
                                                        m_file, "Python files (*.py)");
    if (chosen.isEmpty()) return;
    if (QFileInfo(chosen).suffix() != "py")
        return m_document.fail("Only a Python file, named *.py, can be shown.");
    rememberSourceFile(place->file, chosen);
    showFile();
}

void SourcePane::forgetFolders() {
    forgetSourceFolders();
    showFile();
}

void SourcePane::openInEditor() {
    const std::optional<SourceLine> place = parseSourceLine(m_frame);
    if (place && !m_file.isEmpty()) roofwalk::openInEditor(m_document, m_file, place->line);
}

void SourcePane::copyPlace() {
    const std::optional<SourceLine> place = parseSourceLine(m_frame);
    if (!place) return;
    const QString text = m_title->text() + ":" + QString::number(place->line);
    copyText(m_document, text, text);
}

}  // namespace roofwalk
