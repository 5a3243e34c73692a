#include "widgets/findings/markdown_preview.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QImageReader>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include "analysis/report/render/markdown.h"
#include "widgets/common/text_block.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

void spaceBlock(const QTextBlock& block) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    if (cursor.currentTable()) {
        // Qt would narrow a column of titles and figures to one letter, to suit a long name.
        constexpr int kLongestUnbrokenCell = 14;
        format.setNonBreakableLines(block.text().size() <= kLongestUnbrokenCell);
        return cursor.setBlockFormat(format);
    }
    const bool isCode = format.hasProperty(QTextFormat::BlockCodeLanguage);
    format.setNonBreakableLines(false);
    format.setTopMargin(format.headingLevel() > 0 ? em(1) : isCode ? 0 : 3);
    format.setBottomMargin(isCode ? 0 : 5);
    if (isCode) format.setBackground(theme().window);
    cursor.setBlockFormat(format);
}

}  // namespace

MarkdownPreview::MarkdownPreview(Export files) : m_files(std::move(files)) {
    setObjectName("markdown");
    setAccessibleName("Markdown preview");
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    setAcceptDrops(false);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    document()->setDocumentMargin(em(1.2));
    document()->setIndentWidth(em(1.4));
    connect(this, &QTextBrowser::anchorClicked, this, &MarkdownPreview::follow);
}

void MarkdownPreview::showMarkdown(const QString& markdown) {
    document()->clear();  // and with it the figures, which Qt keeps by name
    // With HTML allowed, a frame named <module> would swallow the rest of the file.
    document()->setMarkdown(markdown,
                            {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
    QTextCursor edit(document());
    edit.beginEditBlock();  // lays the document out once, not after every change
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) ruleTable(*table);
    }
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
        spaceBlock(block);
    fitFigures();
    edit.endEditBlock();
    moveCursor(QTextCursor::Start);
}

void MarkdownPreview::follow(const QUrl& link) {
    const std::string anchor = "#" + link.fragment().toStdString();
    if (const QString file = link.fileName(); !file.isEmpty()) m_files.open(file);
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0 ||
            markdownAnchor(block.text().toStdString()) != anchor)
            continue;
        setTextCursor(QTextCursor(block));
        document()->size();  // lays out the rest, so that the bar reaches that far
        return verticalScrollBar()->setValue(
            qRound(document()->documentLayout()->blockBoundingRect(block).top()) - em(1));
    }
}

void MarkdownPreview::fitFigures() {
    const double room = viewport()->width() - 2 * document()->documentMargin() - 1;
    for (QTextCursor figure = document()->find(QString(QChar::ObjectReplacementCharacter));
         !figure.isNull();
         figure = document()->find(QString(QChar::ObjectReplacementCharacter), figure)) {
        QTextImageFormat format = figure.charFormat().toImageFormat();
        if (!format.isValid()) continue;
        const auto picture =
            document()->resource(QTextDocument::ImageResource, format.name()).value<QImage>();
        format.setWidth(
            std::clamp(room, 1.0, std::max(picture.deviceIndependentSize().width(), 1.0)));
        figure.setCharFormat(format);
    }
}

QVariant MarkdownPreview::loadResource(int, const QUrl& name) {
    QBuffer svg;
    svg.setData(QByteArray::fromStdString(m_files.svgOf(name.fileName())));
    QImageReader reader(&svg, "svg");
    reader.setScaledSize(reader.size() * devicePixelRatioF());
    QImage figure = reader.read();
    figure.setDevicePixelRatio(devicePixelRatioF());
    if (!figure.isNull()) return figure;
    // Given an empty value, Qt would go on to read the image from the disk itself.
    QImage blank(1, 1, QImage::Format_ARGB32);
    blank.fill(Qt::transparent);
    return blank;
}

void MarkdownPreview::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    fitFigures();
}

}  // namespace roofwalk
