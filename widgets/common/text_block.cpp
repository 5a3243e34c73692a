#include "widgets/common/text_block.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QMouseEvent>
#include <QRegularExpression>
#include <QTextDocumentFragment>
#include <QTextTable>
#include <QtMath>

namespace roofwalk {
namespace {

// A line must not end inside "428–469 ms", "model.py:24" or "--capture".
QString withFiguresJoined(QString text) {
    static const QRegularExpression kBeforeFigure(R"((?<=[–:])(?=\d)|(?<=--)(?=[a-z]))");
    return text.replace(kBeforeFigure, kWordJoiner);
}

QTextCharFormat charFormatOf(const RichText::Run& run) {
    QTextCharFormat format;
    if (run.isCode) format.setFont(codeFont(), QTextCharFormat::FontPropertiesSpecifiedOnly);
    if (run.isLarge) format.setFont(uiFont(1.2), QTextCharFormat::FontPropertiesSpecifiedOnly);
    if (run.isStrong) format.setFontWeight(QFont::DemiBold);
    if (run.color.isValid()) format.setForeground(run.color);
    if (run.link) {
        format.setAnchor(true);
        format.setAnchorHref(QString("link:%1").arg(*run.link));
    }
    return format;
}

QTextBlockFormat blockFormatOf(const RichText::Run& first) {
    QTextBlockFormat format;
    const int indent = rich::hangingIndent(first.starts);
    format.setTopMargin(first.spaceAbove);
    format.setLeftMargin(indent);
    format.setTextIndent(-indent);
    if (first.starts == RichText::Block::Paragraph || first.starts == RichText::Block::Bullet) {
        format.setLineHeight(115, QTextBlockFormat::ProportionalHeight);
    }
    if (first.starts == RichText::Block::NumberCell) format.setAlignment(Qt::AlignRight);
    format.setNonBreakableLines(first.starts > RichText::Block::Cell);
    return format;
}

// Leaves the cursor at the start of the run's block. It is in a table for as long as cells follow.
void startBlock(QTextCursor& cursor, const RichText::Run& run, bool isFirst) {
    const bool isCell = run.starts >= RichText::Block::Cell;
    const bool leavesTable = cursor.currentTable() && (!isCell || run.table.isValid());
    if (leavesTable) cursor.movePosition(QTextCursor::End);
    if (run.table.isValid()) {
        cursor.endEditBlock();  // a cursor cannot move through a table until its edit has ended
        QTextTable* table = cursor.insertTable(run.table.height(), run.table.width());
        cursor.beginEditBlock();
        ruleTable(*table);
    } else if (isCell) {
        cursor.movePosition(QTextCursor::NextCell);
    } else if (!isFirst && !leavesTable) {
        cursor.insertBlock({}, {});
    }
    cursor.setBlockFormat(blockFormatOf(run));
}

// As one edit, so that the text is laid out once.
void replaceText(QTextDocument& document, const RichText& content) {
    QTextCursor cursor(&document);
    cursor.beginEditBlock();
    cursor.select(QTextCursor::Document);
    cursor.removeSelectedText();
    for (const RichText::Run& run : content.runs) {
        const bool isFirst = &run == content.runs.data();
        if (isFirst || run.starts != RichText::Block::Continues) startBlock(cursor, run, isFirst);
        cursor.insertText(withFiguresJoined(run.text), charFormatOf(run));
    }
    cursor.endEditBlock();
}

}  // namespace

void ruleTable(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(3);
    format.setTopMargin(6);
    format.setBottomMargin(6);
    table.setFormat(format);
    for (int row = 0; row < table.rows(); ++row) {
        for (int column = 0; column < table.columns(); ++column) {
            QTextTableCell cell = table.cellAt(row, column);
            QTextTableCellFormat ruled = cell.format().toTableCellFormat();
            ruled.setLeftPadding(column == 0 ? 0 : em(0.9));
            ruled.setBottomBorder(1);
            ruled.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            ruled.setBottomBorderBrush(row == 0 ? theme().faint : theme().border);
            cell.setFormat(ruled);
        }
    }
}

TextBlock::TextBlock(const QString& name, int inset) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setContextMenuPolicy(Qt::NoContextMenu);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    setTabStopDistance(rich::hangingIndent(RichText::Block::Fact));
    setOpenLinks(false);
    setAcceptDrops(false);  // so that a dropped file reaches the window
    setViewportMargins(inset, 0, inset, 0);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    document()->setUndoRedoEnabled(false);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
        const std::size_t link = url.path().toUInt();
        if (link < m_links.size()) Callback{m_links[link]}();
    });
}

RichText TextBlock::link(RichText inner, Callback run) {
    for (RichText::Run& part : inner.runs) part.link = m_nextLinks.size();
    m_nextLinks.push_back(std::move(run));
    return rich::colored(std::move(inner), theme().accent);
}

void TextBlock::setContent(const RichText& content) {
    m_links = std::exchange(m_nextLinks, {});
    setFocusPolicy(m_links.empty() ? Qt::ClickFocus : Qt::StrongFocus);
    if (content != m_content) {
        m_content = content;
        replaceText(*document(), content);
        setTextCursor(QTextCursor(document()));
        setFixedHeight(qCeil(document()->size().height()));
    }
    if (content.empty() || parentWidget()) setHidden(content.empty());
}

void TextBlock::onClick(Callback run) {
    m_onClick = std::move(run);
}

QMimeData* TextBlock::createMimeDataFromSelection() const {
    auto* copy = new QMimeData;
    copy->setText(textCursor().selection().toPlainText().remove(kWordJoiner));
    return copy;
}

void TextBlock::mousePressEvent(QMouseEvent* event) {
    if (m_onClick && event->button() == Qt::RightButton) return Callback{m_onClick}();
    QTextBrowser::mousePressEvent(event);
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
