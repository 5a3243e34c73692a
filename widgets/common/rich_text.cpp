#include "widgets/common/rich_text.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>

#include "model/qt_text.h"
#include "widgets/common/painting.h"

namespace roofwalk {

namespace {

int factNameWidth() {
    return em(7.2);
}

}  // namespace

Html Html::trusted(QString markup) {
    Html result;
    result.m_markup = std::move(markup);
    return result;
}

Html& Html::operator+=(const Html& more) {
    m_markup += more.m_markup;
    return *this;
}

namespace html {
namespace {

Html tagged(const char* tag, const QString& attributes, const Html& inner) {
    if (inner.empty()) return {};
    return Html::trusted(QString("<%1 %2>%3</%1>").arg(tag, attributes, inner.markup()));
}

Html styled(const char* tag, const QString& style, const Html& inner) {
    return tagged(tag, "style=\"" + style + "\"", inner);
}

// A paragraph whose later lines are indented. A table would do too, but Qt lays each cell of one
// out three times.
Html hanging(const Html& inner, int indent, const char* style) {
    return styled("p", QString("margin:0 0 0 %1px; text-indent:-%1px; ").arg(indent) + style,
                  inner);
}

QString sizeOf(const QFont& font) {
    return font.pointSizeF() > 0 ? QString("font-size:%1pt;").arg(font.pointSizeF())
                                 : QString("font-size:%1px;").arg(font.pixelSize());
}

}  // namespace

Html text(std::string_view plain) {
    return Html::trusted(qt(plain).toHtmlEscaped().replace('\n', "<br>"));
}

Html code(std::string_view plain) {
    const QFont font = codeFont();
    return styled("span", "font-family:'" + font.family() + "',monospace;" + sizeOf(font),
                  text(plain));
}

Html prose(const Prose& sentence) {
    Html result;
    for (const Prose::Piece& piece : sentence.pieces) {
        result += piece.isCode ? code(piece.text) : text(piece.text);
    }
    return result;
}

Html strong(const Html& inner) {
    return styled("span", "font-weight:600", inner);
}

Html large(const Html& inner) {
    return styled("span", sizeOf(uiFont(1.2)), strong(inner));
}

Html colored(const Html& inner, const QColor& color) {
    return styled("span", "color:" + color.name(), inner);
}

Html muted(const Html& inner) {
    return colored(inner, theme().muted);
}

Html muted(std::string_view plain) {
    return muted(text(plain));
}

Html swatch(const QColor& color) {
    return colored(Html::trusted("■&nbsp;"), color);
}

Html dotted(const std::vector<Html>& parts) {
    Html result;
    for (const Html& part : parts) {
        if (!result.empty() && !part.empty()) result += muted(Html::trusted("&nbsp;· "));
        result += part;
    }
    return result;
}

Html paragraph(const Html& inner, int spaceAbove) {
    return styled("p", QString("margin:%1px 0 0 0; line-height:115%").arg(spaceAbove), inner);
}

Html bullets(const std::vector<Html>& items) {
    const Html bullet = muted("•\u00A0\u00A0");
    const int indent = qRound(textWidth(uiFont(), "•  "));
    Html list;
    for (const Html& item : items)
        list += hanging(bullet + item, indent, "margin-top:4px; line-height:115%");
    return list;
}

Html facts(const Facts& rows) {
    Html list;
    for (const auto& [name, value] : rows) {
        if (value.empty()) continue;
        const bool fitsBeside = textWidth(uiFont(), qt(name)) < factNameWidth() - 2;
        list += hanging(muted(name + (fitsBeside ? '\t' : '\n')) + value, factNameWidth(),
                        "margin-top:3px; white-space:pre-wrap");
    }
    return list;
}

}  // namespace html

TextBlock::TextBlock(const QString& name, int inset) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setContextMenuPolicy(Qt::NoContextMenu);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setTabStopDistance(factNameWidth());
    setOpenLinks(false);
    setAcceptDrops(false);  // so that a dropped file reaches the window
    setViewportMargins(inset, 0, inset, 0);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    document()->setUndoRedoEnabled(false);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) {
                // Halfway through new content the document is empty, which must not move the page.
                if (!signalsBlocked()) setFixedHeight(qCeil(size.height()));
            });
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
        const std::size_t link = url.path().toUInt();
        if (link < m_links.size()) Callback{m_links[link]}();
    });
}

Html TextBlock::link(const Html& inner, Callback run) {
    m_nextLinks.push_back(std::move(run));
    return Html::trusted(
        QString("<a href=\"link:%1\" style=\"text-decoration:none; color:%2\">%3</a>")
            .arg(QString::number(m_nextLinks.size() - 1), theme().accent.name(), inner.markup()));
}

void TextBlock::setContent(const Html& content) {
    m_links = std::exchange(m_nextLinks, {});
    setFocusPolicy(m_links.empty() ? Qt::ClickFocus : Qt::StrongFocus);
    if (std::exchange(m_markup, content.markup()) != content.markup()) {
        const QSignalBlocker halfway(this);
        // Otherwise setHtml lays the text out several times, which is a tenth of a selection.
        document()->setLayoutEnabled(false);
        setHtml(m_markup);
        document()->setLayoutEnabled(true);
        setFixedHeight(qCeil(document()->size().height()));
    }
    if (content.empty() || parentWidget()) setHidden(content.empty());
}

void TextBlock::onClick(Callback run) {
    m_onClick = std::move(run);
}

void TextBlock::mouseReleaseEvent(QMouseEvent* event) {
    const bool onLink = !anchorAt(event->pos()).isEmpty();
    QTextBrowser::mouseReleaseEvent(event);
    if (onLink) moveCursor(QTextCursor::Start);  // a clicked link would stay selected
    if (m_onClick && !onLink && event->button() == Qt::LeftButton && !textCursor().hasSelection()) {
        Callback{m_onClick}();
    }
}

}  // namespace roofwalk
