#include "widgets/shell/start_page.h"

#include <QDir>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/import/read_trace.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/files.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

constexpr auto kRecordingSnippet = R"(from torch.profiler import ProfilerActivity, profile, schedule

with profile(
    activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA],
    schedule=schedule(wait=1, warmup=2, active=3, repeat=1),
    record_shapes=True,  # for the roofline
    with_stack=True,  # for call sites
    on_trace_ready=lambda p: p.export_chrome_trace("trace.json.gz"),
) as prof:
    for _ in range(6):
        run_one_step()
        prof.step()
)";

QLayout* masthead() {
    auto* logo = new QLabel;
    logo->setPixmap(appIcon().pixmap(QSize(em(3.8), em(3.8)), logo->devicePixelRatio()));
    QVBoxLayout* words = columnLayout(nullptr, 2);
    words->addWidget(plainLabel("Roofwalk", uiFont(2, QFont::DemiBold)));
    words->addWidget(mutedLabel(
        "Where the GPU's time went, how far each op is from its limit, and what to change."));
    QHBoxLayout* row = rowLayout(nullptr, em(1));
    row->addWidget(logo);
    row->addLayout(words, 1);
    return row;
}

}  // namespace

StartPage::StartPage(Document& document) : m_document(document) {
    setObjectName("start page");
    setLook(m_dropZone, "drop");
    QHBoxLayout* buttons = rowLayout(nullptr, 8);
    buttons->addStretch();
    buttons->addWidget(textButton(
        "Open a trace…", [this] { askToOpenTrace(this, m_document); }, "primary"));
    buttons->addWidget(textButton(
        "Open a folder…", [this] { askToOpenFolder(this, m_document); }, "outlined"));
    buttons->addWidget(textButton(
        "Try the sample", [this] { openPath(this, m_document, {}); }, "outlined"));
    buttons->addStretch();
    QVBoxLayout* drop = columnLayout(m_dropZone, 6);
    drop->setContentsMargins(em(1), em(2.6), em(1), em(2.6));
    drop->addWidget(plainLabel("Drop a profiler trace here", uiFont(1.3, QFont::DemiBold)), 0,
                    Qt::AlignHCenter);
    drop->addWidget(mutedLabel("From " + qt(kProfilerNames) + ", or a folder of them"), 0,
                    Qt::AlignHCenter);
    drop->addSpacing(em(0.7));
    drop->addLayout(buttons);

    auto* recent = new Card("Recent", m_recent);
    auto* recording = new Card("Record a good trace", m_snippet);

    QHBoxLayout* cards = rowLayout(nullptr, em(1));
    cards->addWidget(recent, 1);
    cards->addWidget(recording, 2);
    for (Card* card : {recent, recording}) static_cast<QBoxLayout*>(card->layout())->addStretch();

    auto* column = new QWidget;
    column->setMaximumWidth(em(58));
    QVBoxLayout* content = columnLayout(column, em(1.2));
    content->addLayout(masthead());
    content->addWidget(m_dropZone);
    content->addLayout(cards);
    QHBoxLayout* centred = rowLayout();
    centred->addStretch();
    centred->addWidget(column, 1);
    centred->addStretch();
    QVBoxLayout* page = addScrollingPage(columnLayout(this), em(1.5), 0);
    page->addStretch(2);
    page->addLayout(centred);
    page->addStretch(3);
    onThemeChange(this, [this] { showContent(); });
}

void StartPage::setDropping(bool dropping) {
    setLook(m_dropZone, dropping ? "dropping" : "drop");
}

void StartPage::showEvent(QShowEvent*) {
    showContent();
}

void StartPage::showContent() {
    constexpr qsizetype kMostShown = 5;
    RichText files;
    for (const QString& path : recentFiles().mid(0, kMostShown)) {
        const QFileInfo file(path);
        const RichText name = m_recent->link(rich::text(elide(file.fileName().toStdString(), 34)),
                                             [this, path] { openPath(this, m_document, path); });
        files += rich::paragraph(name + rich::muted("\n" + elide(file.path().toStdString(), 34)));
    }
    m_recent->setContent(files.empty() ? rich::muted("Traces that you open will be listed here.")
                                       : files);
    const RichText copy = m_snippet->link(rich::text("Copy the snippet"), [this] {
        copyText(m_document, kRecordingSnippet, "the snippet");
    });
    m_snippet->setContent(rich::text(code(trim(kRecordingSnippet))) + rich::paragraph(copy, 8));
}

}  // namespace roofwalk
