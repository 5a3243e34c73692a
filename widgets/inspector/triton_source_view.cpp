#include "widgets/inspector/triton_source_view.h"

#include <QScrollBar>

#include "analysis/findings/triton_facts.h"
#include "analysis/profile/kernel_sources.h"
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
    const OpGroup* group = stats ? &m_document.breakdown().group(*stats) : nullptr;
    if (!group || (!group->triton &&
                   tritonOriginOf(m_document.breakdown(), *stats) != TritonOrigin::Generated)) {
        m_search.cancel();
        m_query = {};
        return false;
    }
    TritonSourceQuery query = tritonSourceQuery(m_document.profile(), stats->paths.front());
    const SourcePlaces places{toPath(tritonSourceFolder(m_document)),
                              m_document.profile().sourcePlaces.traceFolder};
    if (query == m_query && places == m_places && group->source == m_reading) return true;
    m_query = std::move(query);
    m_places = places;
    m_reading = group->source;
    lookFor();
    return true;
}

void TritonSourceView::lookFor() {
    m_code->hide();
    m_note->setContent(rich::paragraph(rich::muted("Looking for it…"), 2));
    const auto search = [query = m_query, places = m_places, reading = m_reading](const Job& job) {
        // Of several kernels with one name, the figures are from the one that fits the launch.
        if (reading && !reading->file.empty()) {
            const SourceSearch found = searchSources({&query, 1}, places, job);
            for (const TritonSource& source : found.matches.front().sources) {
                if (source.file == reading->file) return std::optional(source);
            }
        }
        return findTritonSource(query, places, job);
    };
    m_search.start(search, [this](const std::optional<TritonSource>& source) {
        if (source) return showSource(*source);
        showAbsence("It is not on this machine. " + whichSourceToFetch(m_query));
    });
}

RichText TritonSourceView::chooseFolderLink(std::string_view text) {
    return m_note->link(rich::text(text), [this] { askForTritonSource(this, m_document); });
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
    RichText content =
        rich::paragraph(rich::dotted({rich::muted(code(source.file.string())), copy}), 4);
    if (m_reading && !m_reading->work) {
        content = content + rich::paragraph(rich::muted(prose("The figures are not from it: {}.",
                                                              sourceGapText(m_reading->gap))),
                                            2);
    } else if (!m_reading && isGeneratedKernel(m_query) &&
               m_document.profile().supports(Capability::Timestamps)) {
        content =
            content + rich::paragraph(chooseFolderLink("Take the figures from this source…"), 2);
    }
    m_note->setContent(content);
}

void TritonSourceView::showAbsence(const std::string& why) {
    m_note->setContent(rich::paragraph(rich::muted(why), 2) +
                       rich::paragraph(chooseFolderLink("Choose a folder to look in…"), 2));
}

}  // namespace roofwalk
