#pragma once

#include <QImage>
#include <functional>
#include <map>

#include "analysis/layout/lanes.h"
#include "widgets/canvas/bar_label.h"
#include "widgets/canvas/viewport.h"

namespace roofwalk {

// `over` at this opacity on `under`.
QRgb mixed(QRgb under, QRgb over, double opacity);

// How the rows of a lane look.
struct BarStyle {
    std::function<QRgb(std::uint32_t row)> color;
    std::function<QString(std::uint32_t row)> label;  // none for bars without labels
    // Where spans are under a pixel, a column is as tall as the share of it that they fill, and
    // keeps its colour. Otherwise it is paler.
    bool showsFillAsHeight = false;
};

// Paints lanes as rows of bars, straight into an image: it works out one line of pixels and
// repeats it, where QPainter would fill tens of thousands of slivers one at a time.
class BarPainter {
public:
    BarPainter(QImage& layer, const Viewport& viewport, LabelCache& labels);

    // Here and below, positions are the widget's, and not device pixels.
    void setClip(int top, int bottom);

    // With `lit`, a part of `lane`, the rest of the lane fades.
    void paintLane(int top, int height, const BarStyle& style, const Lane& lane,
                   const Lane* lit = nullptr);

private:
    struct Label {
        std::uint32_t row = 0;
        int right = 0;
        QRgb ink = 0;
    };

    // One pixel's width of a lane.
    struct Column {
        double filled = 0;
        double most = 0;        // that one mark fills
        std::uint32_t row = 0;  // of that mark
        bool hasNarrow = false;
    };
    struct Stub {
        int x = 0;
        double height = 0;  // as a share of the lane's
        QRgb color = 0;
    };

    int toDevice(double position) const;
    double columnOf(Nanos time) const;
    void addMarks(const Lane& lane, const BarStyle& style, bool isFaded);
    void addPaleMark(const Mark& mark, const BarStyle& style, bool isFaded);
    void addToColumns(const Mark& mark);
    void addStubs(const BarStyle& style, bool isFaded, std::span<const QRgb> under);
    void paintStubs(int top, int bottom);
    bool isWide(const Mark& mark) const { return mark.count == 1 && mark.busy >= m_pixel; }
    void addBar(const Mark& mark, const BarStyle& style, bool isFaded);
    void stampLabel(const ShapedLabel& shaped, int left, const Label& label, int top, int bottom);
    void stampColumns(const QImage& mask, int from, int to, QPoint corner, QRgb ink, int top,
                      int bottom);
    QRgb* pixelsAt(int y);

    QImage& m_layer;
    const Viewport& m_viewport;
    LabelCache& m_labelCache;
    const double m_ratio;
    const Nanos m_pixel;
    const QImage m_ellipsis;
    // The rest is in device pixels, with columns counted from the viewport's left.
    const int m_left;
    const int m_width;
    const int m_labelInset;
    const int m_narrowestLabel;
    int m_clipTop = 0;
    int m_clipBottom;
    std::vector<QRgb> m_line;
    std::vector<Column> m_columns;
    std::vector<Stub> m_stubs;      // drawn over the line
    std::map<int, Label> m_labels;  // by left edge, so that a lit bar's replaces its faded one
};

}  // namespace roofwalk
