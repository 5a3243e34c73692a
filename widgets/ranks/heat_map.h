#pragma once

#include "analysis/ranks/ranks.h"
#include "model/document.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

// Ranks down, collectives across, shaded by how long the rank waited. A click on a cell
// chooses its collective, and one on a name opens that rank.
class HeatMap : public ItemCanvas {
public:
    // A collective is a row of Ranks::collectives.
    HeatMap(Document& document, std::function<void(std::size_t collective)> onChoose);
    void setRanks(std::shared_ptr<const Ranks> ranks);
    void setChosen(std::optional<std::size_t> collective);

    // The cells, and then the ranks' names.
    int itemCount() const override;
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    // One rank in one collective, or in several in a row where there are too many to draw.
    struct Cell {
        Nanos waiting{};
        Nanos transfer{};
        Nanos caused{};  // the longest wait of the others, when this rank came last
        bool tookPart = false;
    };

    void paintItem(QPainter& painter, int item) const override;
    void paintAround(QPainter& painter) const override;
    void paintKey(QPainter& painter) const;
    void activate(int item) override;
    int rowHeight() const;
    const RankStats* rankNamedBy(int item) const;  // null for a cell

    Document& m_document;
    std::function<void(std::size_t)> m_onChoose;
    std::shared_ptr<const Ranks> m_ranks;
    std::optional<std::size_t> m_chosen;
    std::vector<Cell> m_cells;  // rank by rank
    int m_columns = 1;
    int m_perColumn = 1;
    Nanos m_longestWait{};
};

// Whether the document shows this rank, and making it so.
bool isOpenRank(const Document& document, const RankStats& rank);
void openRank(Document& document, const RankStats& rank);

}  // namespace roofwalk
