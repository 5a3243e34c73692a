#pragma once

#include <QHash>
#include <QImage>
#include <vector>

// The text on a bar. After its name, a label can have parts that go first where room is short:
// "Host code · 218 ms", "forward  model.py:12".
namespace roofwalk {

// "run  main.py:3 · +14 wrappers"
QString withWrapperCount(const QString& label, std::size_t count);

// The characters that are drawn: [from, headEnd), an ellipsis, and [tailStart, to).
struct LabelCut {
    int from = 0;
    int headEnd = 0;
    int tailStart = 0;
    int to = 0;

    bool hasEllipsis() const { return headEnd < tailStart; }
};

// A label as an alpha mask, from which any shorter form is copied. Shaping text takes far longer
// than that, and a zoom changes the room of hundreds of labels in each frame.
class ShapedLabel {
public:
    ShapedLabel() = default;
    ShapedLabel(const QString& text, double pixelRatio);

    const QString& text() const { return m_text; }
    const QImage& mask() const { return m_mask; }
    // Here and below, positions are columns of the mask.
    int edge(int character) const { return m_edges[character]; }

    // Leaves out the namespace, then the last parts, then the middle of the name, until it fits.
    // A number is drawn whole, with its unit, or not at all.
    LabelCut cutTo(int room, int ellipsisWidth) const;

private:
    void shape(double pixelRatio);
    LabelCut withoutMiddle(int to, int room) const;

    QString m_text;
    QImage m_mask;
    std::vector<int> m_edges;
    std::vector<bool> m_canCut;   // before each character
    std::vector<int> m_partEnds;  // in order
    int m_nameStart = 0;          // after the namespace
    int m_leadingFigure = 0;      // its length, with the unit
};

class LabelCache {
public:
    // The reference lasts until the next call.
    const ShapedLabel& shaped(const QString& text, double pixelRatio);

private:
    QHash<QString, ShapedLabel> m_labels;
    double m_pixelRatio = 0;
    qsizetype m_bytes = 0;
};

}  // namespace roofwalk
