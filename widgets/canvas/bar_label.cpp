#include "widgets/canvas/bar_label.h"

#include <QPainter>
#include <QRegularExpression>
#include <QTextLayout>

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

// Fewer characters before or after an ellipsis say nothing.
constexpr int kShortestHead = 4;
constexpr int kShortestTail = 3;

const QRegularExpression& figurePattern() {
    static const QRegularExpression kFigure(R"(\d+(?:[.,]\d+)*(%| (?:[nµm]?s|[kMGT]?B)\b)?)");
    return kFigure;
}

std::vector<bool> placesToCut(const QString& text) {
    std::vector<bool> canCut(text.size() + 1, true);
    for (qsizetype at = 0; at < text.size(); ++at)
        canCut[at] = !text[at].isLowSurrogate() && !text[at].isMark();
    for (auto figures = figurePattern().globalMatch(text); figures.hasNext();) {
        const QRegularExpressionMatch figure = figures.next();
        for (qsizetype at = figure.capturedStart() + 1; at < figure.capturedEnd(); ++at)
            canCut[at] = false;
    }
    return canCut;
}

// A kernel's name can be kilobytes long.
QString boundedLabel(const QString& text) {
    constexpr qsizetype kMostAtEachEnd = 80;
    if (text.size() <= 2 * kMostAtEachEnd) return text;
    const std::vector<bool> canCut = placesToCut(text);
    qsizetype headEnd = kMostAtEachEnd;
    qsizetype tailStart = text.size() - kMostAtEachEnd;
    while (headEnd > 0 && !canCut[headEnd]) --headEnd;
    while (!canCut[tailStart]) ++tailStart;
    return text.left(headEnd) + "…" + text.mid(tailStart);
}

// Of "aten::" in "aten::mm", or of all before the last word in
// "autograd::engine::evaluate_function: MmBackward0".
int namespaceLength(QStringView name) {
    const auto* const end = std::find_if(name.begin(), name.end(), [](QChar c) {
        return !c.isLetterOrNumber() && c != '_' && c != ':';
    });
    const QStringView word(name.begin(), end);
    if (!word.contains(u"::")) return 0;
    qsizetype length = word.lastIndexOf(':') + 1;
    while (length < name.size() && name[length] == ' ') ++length;
    return length < name.size() ? static_cast<int>(length) : 0;
}

}  // namespace

QString withWrapperCount(const QString& label, std::size_t count) {
    if (count == 0) return label;
    return label + " · +" + qt(counted(static_cast<std::int64_t>(count), "wrapper"));
}

ShapedLabel::ShapedLabel(const QString& text, double pixelRatio)
    : m_text(boundedLabel(text)), m_canCut(placesToCut(m_text)) {
    static const QRegularExpression kSeparator(" · |  +");
    for (auto separators = kSeparator.globalMatch(m_text); separators.hasNext();) {
        const auto end = static_cast<int>(separators.next().capturedStart());
        if (end > 0) m_partEnds.push_back(end);
    }
    m_partEnds.push_back(static_cast<int>(m_text.size()));
    m_nameStart = namespaceLength(QStringView(m_text).left(m_partEnds.front()));
    const QRegularExpressionMatch figure = figurePattern().match(m_text);
    if (figure.capturedStart() == 0 && figure.capturedLength(1) > 0)
        m_leadingFigure = static_cast<int>(figure.capturedLength());
    shape(pixelRatio);
}

void ShapedLabel::shape(double pixelRatio) {
    const QFont font = uiFont(0.9);
    QTextLayout layout(m_text, font);
    QTextOption option;
    option.setWrapMode(QTextOption::NoWrap);
    option.setTextDirection(Qt::LeftToRight);
    layout.setTextOption(option);
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();
    // They must not go back, as they would in text that runs from right to left.
    m_edges.push_back(0);
    for (int at = 1; at < m_text.size(); ++at)
        m_edges.push_back(std::max(m_edges.back(), qRound(line.cursorToX(at) * pixelRatio)));
    m_edges.push_back(std::max(m_edges.back(), qRound(line.naturalTextWidth() * pixelRatio)) + 1);

    QImage picture(m_edges.back(), qRound(QFontMetrics(font).height() * pixelRatio),
                   QImage::Format_ARGB32_Premultiplied);
    picture.setDevicePixelRatio(pixelRatio);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    layout.draw(&painter, {0, QFontMetrics(font).ascent() - line.ascent()});
    painter.end();
    m_mask = picture.convertToFormat(QImage::Format_Alpha8);
}

LabelCut ShapedLabel::cutTo(int room, int ellipsisWidth) const {
    for (std::size_t part = m_partEnds.size(); part-- > 0;) {
        const int to = m_partEnds[part];
        for (const int from : {0, m_nameStart}) {
            if (edge(to) - edge(from) <= room) return {from, to, to, to};
        }
        // A frame's place is worth keeping in part, but a figure is not.
        const bool isPlace = part > 0 && m_text[m_partEnds[part - 1] + 1] == ' ';
        if (!isPlace && (part > 0 || m_leadingFigure > 0)) continue;
        const LabelCut cut = withoutMiddle(to, room - ellipsisWidth);
        if (cut.headEnd >= (isPlace ? m_partEnds[part - 1] + 2 : m_nameStart) + kShortestHead)
            return cut;
    }
    if (edge(m_leadingFigure) > room) return {};
    return {0, m_leadingFigure, m_leadingFigure, m_leadingFigure};
}

// The head gets a little more of the room, as names are read from their start.
LabelCut ShapedLabel::withoutMiddle(int to, int room) const {
    const int shortestHeadEnd = std::min(m_nameStart + kShortestHead, to);
    const int forTail = std::min(room * 2 / 5, room - (edge(shortestHeadEnd) - edge(m_nameStart)));
    LabelCut cut{m_nameStart, m_nameStart, to, to};
    for (int at = to - kShortestTail; at > m_nameStart && edge(to) - edge(at) <= forTail; --at) {
        if (m_canCut[at]) cut.tailStart = at;
    }
    const int forHead = room - (edge(to) - edge(cut.tailStart));
    for (int at = m_nameStart; at < cut.tailStart && edge(at) - edge(cut.from) <= forHead; ++at) {
        if (m_canCut[at]) cut.headEnd = at;
    }
    return cut;
}

const ShapedLabel& LabelCache::shaped(const QString& text, double pixelRatio) {
    constexpr qsizetype kMostBytes = 8'000'000;
    if (m_bytes > kMostBytes || m_pixelRatio != pixelRatio) *this = {};
    m_pixelRatio = pixelRatio;
    ShapedLabel& label = m_labels[text];
    if (label.mask().isNull()) {
        label = ShapedLabel(text, pixelRatio);
        m_bytes += label.mask().sizeInBytes();
    }
    return label;
}

}  // namespace roofwalk
