#pragma once

#include "widgets/common/controls.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

// A row of headline figures.
class StatTiles : public ItemCanvas {
public:
    struct Tile {
        QString label;
        QString value;
        QString note;         // may have several lines
        QString explanation;  // how it is computed
        Callback run;
        int columns = 1;  // that it takes of the row
    };
    enum class Look : std::uint8_t { Cards, Compact };

    StatTiles(const QString& name, Look look);
    void setTiles(std::vector<Tile> tiles);

    int itemCount() const override { return static_cast<int>(m_tiles.size()); }
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
    void resizeEvent(QResizeEvent*) override { fitHeight(); }

    int columnsBefore(int item) const;
    int plainHeight() const;  // of a tile whose note is one line
    QStringList noteLines(int item) const;
    void fitHeight();

    Look m_look;
    std::vector<Tile> m_tiles;
};

}  // namespace roofwalk
