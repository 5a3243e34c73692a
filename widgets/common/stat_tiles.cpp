#include "widgets/common/stat_tiles.h"

#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

constexpr double kCardInset = 14;  // pixels at the left, and half as many at the right

}  // namespace

StatTiles::StatTiles(const QString& name, Look look) : ItemCanvas(name), m_look(look) {
    fitHeight();
}

void StatTiles::setTiles(std::vector<Tile> tiles) {
    m_tiles = std::move(tiles);
    fitHeight();
    update();
}

int StatTiles::plainHeight() const {
    return em(m_look == Look::Cards ? 5 : 4.4);
}

// On a card, a line that is too long breaks after its first comma, or else inside a range.
QStringList StatTiles::noteLines(int item) const {
    const double room = itemRect(item).width() - 1.5 * kCardInset;
    QStringList lines;
    for (const QString& line : m_tiles[item].note.split('\n')) {
        const QString joint = line.contains(", ") ? ", " : " to ";
        const qsizetype rest = line.indexOf(joint) + joint.size();
        if (m_look == Look::Cards && line.contains(joint) && textWidth(uiFont(0.92), line) > room) {
            lines << line.left(rest - 1) << line.mid(rest);
        } else {
            lines << line;
        }
    }
    return lines;
}

void StatTiles::fitHeight() {
    qsizetype moreLines = 0;
    for (int item = 0; item < itemCount(); ++item)
        moreLines = std::max(moreLines, noteLines(item).size() - 1);
    setFixedHeight(plainHeight() + em(1) * static_cast<int>(moreLines));
}

int StatTiles::columnsBefore(int item) const {
    int columns = 0;
    for (int before = 0; before < item; ++before) columns += m_tiles[before].columns;
    return columns;
}

QRectF StatTiles::itemRect(int item) const {
    const int gap = m_look == Look::Cards ? 12 : 6;
    const auto leftOf = [&](int tile) {
        return columnsBefore(tile) * (width() + gap) / columnsBefore(itemCount());
    };
    return QRect(leftOf(item), 0, leftOf(item + 1) - gap - leftOf(item), height());
}

QString StatTiles::describe(int item) const {
    const Tile& tile = m_tiles[item];
    return QStringList{tile.label + ": " + tile.value, tile.note, tile.explanation}.join('\n');
}

void StatTiles::paintItem(QPainter& painter, int item) const {
    const Tile& tile = m_tiles[item];
    const bool isCard = m_look == Look::Cards;
    const bool isLit = isHovered(item) && tile.run;
    if (isCard) {
        paintRounded(painter, itemRect(item), 8, theme().surface,
                     isLit ? theme().faint : theme().border);
    } else {
        paintRounded(painter, itemRect(item), 6, isLit ? theme().hover : theme().window);
    }
    const double side = isCard ? kCardInset : 8;
    const double top = em(isCard ? 0.6 : 0.45);
    QRectF inside = itemRect(item).adjusted(side, top, -side / 2, 0);
    inside.setHeight(plainHeight() - 2 * top);  // down to the note's first line
    const double line = em(1);
    painter.setFont(uiFont(0.92));
    paintText(painter, {inside.left(), inside.top(), inside.width(), line}, tile.label,
              theme().muted);
    QRectF noteBox(inside.left(), inside.bottom() - line, inside.width(), line);
    for (const QString& text : noteLines(item)) {
        paintText(painter, noteBox, text, theme().muted);
        noteBox.translate(0, line);
    }

    // A figure shrinks to fit; it is never cut.
    const double scale = isCard ? 1.5 : 1.2;
    const double needed = textWidth(uiFont(scale, QFont::DemiBold), tile.value) + 4;
    painter.setFont(uiFont(scale * std::clamp(inside.width() / needed, 0.5, 1.0), QFont::DemiBold));
    paintText(painter, inside, tile.value, theme().text);
}

void StatTiles::activate(int item) {
    if (const Callback run = m_tiles[item].run) run();
}

}  // namespace roofwalk
