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
      m_pixel(std::max(viewport.timeOfPixels(1 / m_ratio), Nanos{1})),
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
    m_stubs.clear();
    addMarks(lane, style, lit != nullptr);
    if (lit) addMarks(*lit, style, false);
    for (int y = first; y < last; ++y) std::ranges::copy(m_line, pixelsAt(y));
    paintStubs(toDevice(top), toDevice(top + height));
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
    const Nanos slack{1};  // the visible range is rounded
    const TimeRange visible = m_viewport.visible();
    const std::vector<Mark> marks =
        lane.marks({visible.start - slack, visible.end + slack}, m_pixel);
    const std::vector<QRgb> under = style.showsFillAsHeight ? m_line : std::vector<QRgb>();
    for (const Mark& mark : marks) {
        if (isWide(mark)) addBar(mark, style, isFaded);
    }
    if (style.showsFillAsHeight) {
        m_columns.assign(m_width, {});
        for (const Mark& mark : marks) addToColumns(mark);
        return addStubs(style, isFaded, under);
    }
    for (const Mark& mark : marks) {
        if (!isWide(mark)) addPaleMark(mark, style, isFaded);
    }
}

void BarPainter::addPaleMark(const Mark& mark, const BarStyle& style, bool isFaded) {
    constexpr double kLeastOpacity = 0.6;
    const double filled = std::min(share(mark.busy, std::max(m_pixel, mark.range.duration())), 1.0);
    const double opacity = std::lerp(kLeastOpacity, 1, filled) * (isFaded ? kFadedOpacity : 1);
    const QRgb color = mixed(theme().surface.rgb(), style.color(mark.row), opacity);
    const int left = std::min(static_cast<int>(columnOf(mark.range.start)), m_width - 1);
    const int right = std::max(qRound(columnOf(mark.range.end)), left + 1);
    std::fill(m_line.begin() + left, m_line.begin() + right, color);
}

// A merged mark's time is spread evenly over its range.
void BarPainter::addToColumns(const Mark& mark) {
    const double from = columnOf(mark.range.start);
    const double to = columnOf(mark.range.end);
    const double density = share(mark.busy, std::max(mark.range.duration(), Nanos{1}));
    const int left = std::min(static_cast<int>(from), m_width - 1);
    for (int x = left; x == left || x < to; ++x) {
        const double filled = density * (std::min(to, x + 1.0) - std::max(from, 1.0 * x));
        Column& column = m_columns[x];
        column.filled += filled;
        column.hasNarrow |= !isWide(mark);
        if (filled < column.most) continue;
        column.most = filled;
        column.row = mark.row;
    }
}

// `under` is the line without this lane's wide bars.
void BarPainter::addStubs(const BarStyle& style, bool isFaded, std::span<const QRgb> under) {
    constexpr int kLoneWithin = 3;  // columns
    constexpr double kLoneHeight = 0.4;
    std::erase_if(m_stubs, [&](const Stub& faded) { return m_line[faded.x] != under[faded.x]; });
    const auto isEmpty = [this](int from, int to) {
        return std::none_of(
            m_columns.begin() + std::max(from, 0), m_columns.begin() + std::min(to, m_width),
            [](const Column& column) { return column.hasNarrow || column.filled > 0; });
    };
    const QRgb surface = theme().surface.rgb();
    for (int x = 0; x < m_width; ++x) {
        const Column& column = m_columns[x];
        if (!column.hasNarrow) continue;
        // It may spill into the next column.
        const bool isLone = isEmpty(x - kLoneWithin, x) && isEmpty(x + 2, x + 2 + kLoneWithin);
        m_line[x] = under[x];
        m_stubs.push_back({x, std::clamp(column.filled, isLone ? kLoneHeight : 0, 1.0),
                           mixed(surface, style.color(column.row), isFaded ? kFadedOpacity : 1)});
    }
}

void BarPainter::paintStubs(int top, int bottom) {
    const int last = std::min(bottom, m_clipBottom);
    const std::ptrdiff_t stride = m_layer.bytesPerLine() / std::ptrdiff_t{sizeof(QRgb)};
    QRgb* const pixels = pixelsAt(0);
    const int shortest = toDevice(1);
    for (const Stub& stub : m_stubs) {
        const int height = std::max(qRound(stub.height * (bottom - top)), shortest);
        for (int y = std::max(bottom - height, m_clipTop); y < last; ++y)
            pixels[y * stride + stub.x] = stub.color;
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
