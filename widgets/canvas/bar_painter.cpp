#include "widgets/canvas/bar_painter.h"

#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

constexpr double kFadedOpacity = 0.2;
constexpr int kOpaque = 255;

QRgb blend(QRgb under, QRgb over, int alpha) {
    const auto channel = [alpha](int from, int to) { return from + (to - from) * alpha / kOpaque; };
    return qRgb(channel(qRed(under), qRed(over)), channel(qGreen(under), qGreen(over)),
                channel(qBlue(under), qBlue(over)));
}

QRgb inkOn(QRgb fill) {
    constexpr int kLightFill = 138;  // of 255
    const int luma = (299 * qRed(fill) + 587 * qGreen(fill) + 114 * qBlue(fill)) / 1000;
    return luma > kLightFill ? qRgb(0x14, 0x18, 0x1F) : qRgb(0xFA, 0xFB, 0xFD);
}

}  // namespace

QRgb mixed(QRgb under, QRgb over, double opacity) {
    return blend(under, over, static_cast<int>(opacity * kOpaque));
}

BarPainter::BarPainter(QImage& layer, const Viewport& viewport, LabelCache& labels)
    : m_layer(layer),
      m_viewport(viewport),
      m_labelCache(labels),
      m_ratio(layer.devicePixelRatio()),
      m_ellipsis(labels.shaped("…", m_ratio).mask()),
      m_left(toDevice(viewport.left())),
      m_width(std::min(toDevice(viewport.right()), layer.width()) - m_left),
      m_labelInset(toDevice(4)),
      m_narrowestLabel(toDevice(em(1.8))),
      m_clipBottom(layer.height()) {}

void BarPainter::setClip(int top, int bottom) {
    m_clipTop = std::max(toDevice(top), 0);
    m_clipBottom = std::min(toDevice(bottom), m_layer.height());
}

void BarPainter::paintLane(int top, int height, const BarStyle& style, const Lane& lane,
                           const Lane* lit) {
    const int first = std::max(toDevice(top), m_clipTop);
    const int last = std::min(toDevice(top + height), m_clipBottom);
    if (first >= last || m_width <= 0) return;

    m_line.assign(pixelsAt(first), pixelsAt(first) + m_width);
    m_labels.clear();
    addMarks(lane, style, lit != nullptr);
    if (lit) addMarks(*lit, style, false);
    for (int y = first; y < last; ++y) std::ranges::copy(m_line, pixelsAt(y));
    for (const auto& [left, label] : m_labels) {
        stampLabel(m_labelCache.shaped(style.label(label.row), m_ratio), left, label, toDevice(top),
                   toDevice(top + height));
    }
}

int BarPainter::toDevice(double position) const {
    return qRound(position * m_ratio);
}

double BarPainter::columnOf(Nanos time) const {
    return std::clamp((m_viewport.xOf(time) - m_viewport.left()) * m_ratio, 0.0, 1.0 * m_width);
}

// Narrow marks go last, so that a wide neighbour cannot round its way over them.
void BarPainter::addMarks(const Lane& lane, const BarStyle& style, bool isFaded) {
    const Nanos pixel = std::max(m_viewport.timeOfPixels(1 / m_ratio), Nanos{1});
    const Nanos slack{1};  // the visible range is rounded
    const TimeRange visible = m_viewport.visible();
    const std::vector<Mark> marks = lane.marks({visible.start - slack, visible.end + slack}, pixel);
    const auto isWide = [&](const Mark& mark) { return mark.count == 1 && mark.busy >= pixel; };
    for (const Mark& mark : marks) {
        if (isWide(mark)) addBar(mark, style, isFaded);
    }
    for (const Mark& mark : marks) {
        if (isWide(mark)) continue;
        const double filled =
            std::min(share(mark.busy, std::max(pixel, mark.range.duration())), 1.0);
        const double opacity = (style.leastOpacity + (1 - style.leastOpacity) * filled) *
                               (isFaded ? kFadedOpacity : 1);
        const QRgb color = mixed(theme().surface.rgb(), style.color(mark.row), opacity);
        const int left = std::min(static_cast<int>(columnOf(mark.range.start)), m_width - 1);
        const int right = std::max(qRound(columnOf(mark.range.end)), left + 1);
        std::fill(m_line.begin() + left, m_line.begin() + right, color);
    }
}

void BarPainter::addBar(const Mark& mark, const BarStyle& style, bool isFaded) {
    constexpr int kNarrowestWithEdge = 4;
    const double from = columnOf(mark.range.start);
    const double to = columnOf(mark.range.end);
    if (to <= from) return;
    const int left = std::min(qRound(from), m_width - 1);
    const int right = std::max(qRound(to), left + 1);
    const QRgb surface = theme().surface.rgb();
    const QRgb fill = mixed(surface, style.color(mark.row), isFaded ? kFadedOpacity : 1);
    std::fill(m_line.begin() + left, m_line.begin() + right, fill);
    // An edge parts neighbours of one colour. It is not blank, which would look like idle time.
    if (right - left >= kNarrowestWithEdge && right < m_width) {
        m_line[right - 1] = mixed(fill, surface, 0.7);
    }
    if (style.label && right - left >= m_narrowestLabel) {
        const QRgb ink = isFaded ? mixed(fill, theme().muted.rgb(), 0.7) : inkOn(fill);
        m_labels[left + m_labelInset] = {mark.row, right - m_labelInset / 2, ink};
    }
}

void BarPainter::stampLabel(const ShapedLabel& shaped, int left, const Label& label, int top,
                            int bottom) {
    const LabelCut cut = shaped.cutTo(label.right - left, m_ellipsis.width());
    QPoint corner(left, (top + bottom - shaped.mask().height() + 1) / 2);
    const auto stamp = [&](const QImage& mask, int from, int to) {
        stampColumns(mask, from, to, corner, label.ink, top, bottom);
        corner.rx() += to - from;
    };
    stamp(shaped.mask(), shaped.edge(cut.from), shaped.edge(cut.headEnd));
    if (cut.hasEllipsis()) stamp(m_ellipsis, 0, m_ellipsis.width());
    stamp(shaped.mask(), shaped.edge(cut.tailStart), shaped.edge(cut.to));
}

void BarPainter::stampColumns(const QImage& mask, int from, int to, QPoint corner, QRgb ink,
                              int top, int bottom) {
    const int last = std::min({corner.y() + mask.height(), bottom, m_clipBottom});
    for (int y = std::max({corner.y(), top, m_clipTop}); y < last; ++y) {
        const uchar* coverage = mask.constScanLine(y - corner.y()) + from;
        QRgb* pixels = pixelsAt(y) + corner.x();
        for (int x = 0; x < to - from; ++x) {
            if (coverage[x] != 0) pixels[x] = blend(pixels[x], ink, coverage[x]);
        }
    }
}

QRgb* BarPainter::pixelsAt(int y) {
    return reinterpret_cast<QRgb*>(m_layer.scanLine(y)) + m_left;
}

}  // namespace roofwalk
