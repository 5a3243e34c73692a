#include "widgets/source/code_view.h"

#include <QMouseEvent>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSyntaxHighlighter>

#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

constexpr double kMarkWidth = 8.6;  // line heights, for a figure and its bar

// Keywords, strings, numbers and comments. A block's state is the long string that it ends in.
class PythonHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

private:
    static constexpr std::array kLongQuotes{"\"\"\"", "'''"};

    void highlightBlock(const QString& text) override {
        static const QRegularExpression kToken(
            R"re((?<comment>#.*)|(?<long>"{3}|'{3})|(?<string>"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?))re"
            R"re(|(?<number>\b\d[\w.]*)|(?<=\bdef |\bclass )(?<name>\w+)|^\s*@[\w.]+)re"
            R"re(|\b(?:False|None|True|and|as|assert|async|await|break|class|continue|def|del|elif)re"
            R"re(|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass)re"
            R"re(|raise|return|try|while|with|yield)\b)re");
        setCurrentBlockState(-1);
        qsizetype at =
            previousBlockState() < 0 ? 0 : passLongString(text, 0, 0, previousBlockState());
        for (auto token = kToken.match(text, at); token.hasMatch();
             token = kToken.match(text, at)) {
            at = token.capturedEnd();
            if (token.hasCaptured(u"long")) {
                at = passLongString(text, token.capturedStart(), at,
                                    token.captured() == kLongQuotes[0] ? 0 : 1);
            } else {
                paint(token.capturedStart(), at, formatOf(token));
            }
        }
    }

    static QTextCharFormat colored(const QColor& color) {
        QTextCharFormat format;
        format.setForeground(color);
        return format;
    }

    static QTextCharFormat formatOf(const QRegularExpressionMatch& token) {
        if (token.hasCaptured(u"comment")) return colored(theme().muted);
        if (token.hasCaptured(u"string")) return colored(theme().good);
        if (token.hasCaptured(u"number")) return colored(theme().warning);
        if (!token.hasCaptured(u"name")) return colored(theme().keyword);
        QTextCharFormat name;
        name.setFontWeight(QFont::Bold);
        return name;
    }

    // Paints from `start` to the closing quotes, which it looks for from `inside`. Returns its end.
    qsizetype passLongString(const QString& text, qsizetype start, qsizetype inside, int quotes) {
        const qsizetype close = text.indexOf(kLongQuotes[quotes], inside);
        if (close < 0) setCurrentBlockState(quotes);
        const qsizetype end = close < 0 ? text.size() : close + 3;
        paint(start, end, colored(theme().good));
        return end;
    }

    void paint(qsizetype start, qsizetype end, const QTextCharFormat& format) {
        setFormat(static_cast<int>(start), static_cast<int>(end - start), format);
    }
};

}  // namespace

class CodeView::Margin : public QWidget {
public:
    explicit Margin(CodeView& code) : QWidget(&code), m_code(code) { setObjectName("margin"); }

private:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        m_code.paintMargin(painter);
    }

    void mousePressEvent(QMouseEvent* event) override {
        const auto mark =
            m_code.m_marks.find(m_code.cursorForPosition({0, event->pos().y()}).blockNumber() + 1);
        if (mark == m_code.m_marks.end() || event->button() != Qt::LeftButton)
            return event->ignore();
        Callback{mark->second.run}();  // a copy, as running it may replace the marks
    }

    CodeView& m_code;
};

CodeView::CodeView(const QString& name) : m_margin(new Margin(*this)) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setReadOnly(true);
    setAcceptDrops(false);  // so that a dropped file reaches the window
    setLineWrapMode(NoWrap);
    setFont(codeFont(1.05));
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    auto* highlighter = new PythonHighlighter(document());
    onThemeChange(highlighter, [highlighter] { highlighter->rehighlight(); });
    connect(this, &QPlainTextEdit::updateRequest, m_margin, qOverload<>(&QWidget::update));
}

void CodeView::setLines(const QStringList& lines) {
    setExtraSelections({});
    setPlainText(lines.join('\n'));
    placeMargin();
}

void CodeView::setMarks(Marks marks) {
    m_marks = std::move(marks);
    m_margin->update();
}

void CodeView::showLine(int line) {
    constexpr int kLinesAbove = 4;
    const QTextBlock block = document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1);
    QTextEdit::ExtraSelection shade{QTextCursor(block), {}};
    shade.format.setBackground(theme().selected);
    shade.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections({shade});
    // Where it can be read already, it stays under the pointer.
    const int top = verticalScrollBar()->value();
    const bool isInSight = block.blockNumber() >= top &&
                           block.blockNumber() < top + verticalScrollBar()->pageStep() * 2 / 3;
    setTextCursor(shade.cursor);
    verticalScrollBar()->setValue(isInSight ? top : block.blockNumber() - kLinesAbove);
}

void CodeView::placeMargin() {
    const int width =
        em(kMarkWidth + 1.2) + qRound(textWidth(font(), QString::number(blockCount())));
    if (width != viewportMargins().left()) setViewportMargins(width, 0, 0, 0);
    m_margin->setGeometry(0, 0, width, height());
}

void CodeView::paintMargin(QPainter& painter) const {
    painter.fillRect(m_margin->rect(), theme().window);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > height()) break;
        const int line = block.blockNumber() + 1;
        const auto mark = m_marks.find(line);
        const QRectF row(0, top, m_margin->width() - em(0.5), fontMetrics().height());
        painter.setFont(font());
        paintText(painter, row, QString::number(line),
                  mark == m_marks.end() ? theme().faint : theme().text, Qt::AlignRight);
        if (mark == m_marks.end()) continue;
        const double half = em(kMarkWidth / 2);
        painter.setFont(uiFont(0.94));
        paintText(painter, {0, top, half, row.height()}, mark->second.figure, theme().text,
                  Qt::AlignRight);
        paintBar(painter, {half + 6, row.center().y() - 2.5, half - 6, 5}, mark->second.share,
                 theme().muted);
    }
}

void CodeView::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeMargin();
}

}  // namespace roofwalk
