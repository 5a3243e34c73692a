#pragma once

#include "model/scenario.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

// A chip for each supposition, in as many rows as they need. A click drops it.
class ScenarioChips : public ItemCanvas {
public:
    explicit ScenarioChips(Scenario& scenario);

    void showItems(const Findings& findings);

    int itemCount() const override { return static_cast<int>(m_chips.size()); }
    QRectF itemRect(int item) const override { return m_chips[item].box; }
    QString describe(int item) const override;

private:
    struct Chip {
        Supposition supposition;
        QString text;
        QString note;
        bool isLeftOut = false;
        QRectF box;
    };

    void paintItem(QPainter& painter, int item) const override;
    void activate(int item) override;
    void resizeEvent(QResizeEvent*) override { placeChips(); }
    void placeChips();

    Scenario& m_scenario;
    std::vector<Chip> m_chips;
};

}  // namespace roofwalk
