#include "widgets/shell/message_bar.h"

#include <QDesktopServices>
#include <QFileInfo>

#include "widgets/notes/note_list.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

MessageBar::MessageBar(Document& document) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setLook(this, "success");
    QHBoxLayout* layout = rowLayout(this, 2);
    layout->setContentsMargins(12, 5, 8, 5);
    layout->addWidget(m_icon);
    layout->addWidget(m_text, 1, Qt::AlignVCenter);
    layout->addWidget(iconButton(Glyph::Close, "Dismiss", [this] { hide(); }));
    hide();

    connect(&document, &Document::profileChanged, this, &QWidget::hide);
    connect(&document, &Document::failed, this, [this](const QString& message) {
        showMessage(rich::text(message.toStdString()), "failure",
                    glyphIcon(Glyph::Warning, &Theme::bad));
    });
    connect(&document, &Document::warned, this, [this, &document](const QString& message) {
        const RichText list =
            document.notes().all.empty()
                ? RichText()
                : m_text->link(rich::unbroken(rich::text("Show the notes")),
                               [this, &document] { showNoteList(this, document); });
        showMessage(rich::dotted({rich::text(message.toStdString()), list}), "caution",
                    glyphIcon(Glyph::Warning, &Theme::warning));
    });
    connect(&document, &Document::exported, this,
            [this](const QString& message, const QString& path) {
                const char* offer = QFileInfo(path).isFile() ? "Open the page" : "Open the folder";
                const RichText open = m_text->link(rich::text(offer), [path] {
                    QDesktopServices::openUrl(QUrl::fromLocalFile(path));
                });
                showMessage(rich::dotted({rich::text(message.toStdString()), open}), "success",
                            glyphIcon(Glyph::Check, &Theme::good));
            });
}

void MessageBar::showMessage(const RichText& message, const char* look, const QIcon& icon) {
    m_icon->setPixmap(icon.pixmap(QSize(em(1.15), em(1.15)), devicePixelRatio()));
    m_text->setContent(message);
    setLook(this, look);
    show();
}

}  // namespace roofwalk
