#include "widgets/inspector/triton_source_view.h"

#include <QScrollBar>

#include "model/qt_text.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/export_replay.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

TritonSourceView::TritonSourceView(Document& document) : m_document(document) {
    m_code->setObjectName("Triton source");
    m_code->setAccessibleName("Triton source");
    m_code->setReadOnly(true);
    m_code->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_code->setFont(codeFont(0.9));
    m_code->setFixedHeight(em(18));
    QVBoxLayout* layout = columnLayout(this);
    layout->addWidget(m_code);
    layout->addWidget(m_note);
    connect(&m_search, &JobRunner::failed, this,
            [this](const QString& why) { showAbsence(why.toStdString()); });
}

bool TritonSourceView::showGroup(const GroupStats* stats) {
    if (!stats || !m_document.breakdown().group(*stats).triton) {
        m_search.cancel();
        m_query = {};
        return false;
    }
    const TritonSourceQuery query =
        tritonSourceQuery(m_document.profile(), stats->paths.front(), toPath(tritonSourceFolder()));
    if (query != m_query) lookFor(query);
    return true;
}

void TritonSourceView::lookFor(const TritonSourceQuery& query) {
    m_query = query;
    m_code->hide();
    m_note->setContent(rich::paragraph(rich::muted("Looking for it…"), 2));
    m_search.start([query](const Job& job) { return findTritonSource(query, job); },
                   [this](const std::optional<TritonSource>& source) {
                       if (source) return showSource(*source);
                       showAbsence("It is not on this machine. " + whichSourceToFetch(m_query));
                   });
}

void TritonSourceView::showSource(const TritonSource& source) {
    const QString text = qt(source.code).replace("\\x0d\n", "\n");  // Windows line ends
    m_code->setPlainText(text);
    // Inductor puts a screenful of imports and metadata first.
    const qsizetype kernel = std::max<qsizetype>(text.lastIndexOf("@triton.jit"), 0);
    m_code->show();
    m_code->verticalScrollBar()->setValue(static_cast<int>(text.left(kernel).count('\n')));
    const RichText copy = m_note->link(
        rich::text("Copy"), [this, text] { copyText(m_document, text, "the kernel's source"); });
    m_note->setContent(
        rich::paragraph(rich::dotted({rich::muted(code(source.file.string())), copy}), 4));
}

void TritonSourceView::showAbsence(const std::string& why) {
    const RichText choose = m_note->link(rich::text("Choose a folder to look in…"), [this] {
        if (!askForTritonSourceFolder(this)) return;
        TritonSourceQuery query = m_query;
        query.sourceDir = toPath(tritonSourceFolder());
        lookFor(query);
    });
    m_note->setContent(rich::paragraph(rich::muted(why), 2) + rich::paragraph(choose, 2));
}

}  // namespace roofwalk
