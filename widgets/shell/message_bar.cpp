#include "widgets/shell/message_bar.h"

#include <QDesktopServices>
#include <QFileInfo>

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
        showMessage(rich::text(message.toStdString()), true);
    });
    connect(&document, &Document::exported, this,
            [this](const QString& message, const QString& path) {
                const char* offer = QFileInfo(path).isFile() ? "Open the page" : "Open the folder";
                const RichText open = m_text->link(rich::text(offer), [path] {
                    QDesktopServices::openUrl(QUrl::fromLocalFile(path));
                });
                showMessage(rich::dotted({rich::text(message.toStdString()), open}), false);
            });
}

void MessageBar::showMessage(const RichText& message, bool isFailure) {
    const QIcon icon =
        isFailure ? glyphIcon(Glyph::Warning, &Theme::bad) : glyphIcon(Glyph::Check, &Theme::good);
    m_icon->setPixmap(icon.pixmap(QSize(em(1.15), em(1.15)), devicePixelRatio()));
    m_text->setContent(message);
    setLook(this, isFailure ? "failure" : "success");
    show();
}

}  // namespace roofwalk
