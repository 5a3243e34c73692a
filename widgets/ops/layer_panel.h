#pragma once

#include "model/document.h"
#include "widgets/common/controls.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

// A bar for each instance of a repeated module, in the model's order. A click selects one.
class LayerChart : public ItemCanvas {
public:
    explicit LayerChart(Document& document);

    void setModule(const RepeatedModule& module, std::optional<std::size_t> selected);

    int itemCount() const override { return static_cast<int>(m_module.layers.size()); }
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    void paintItem(QPainter& painter, int item) const override;
    void paintAround(QPainter& painter) const override;
    void activate(int item) override;
    double levelOf(Nanos time) const;

    Document& m_document;
    RepeatedModule m_module;
    std::optional<std::size_t> m_selected;
};

// The chart of the model's layers, or of the module that is selected or chosen, and a line on the
// slowest. It hides itself for a run with no modules.
class LayerPanel : public QWidget {
public:
    explicit LayerPanel(Document& document);

    void showSelection();

private:
    void fillModuleMenu(QMenu* menu);
    void showModule();

    Document& m_document;
    QToolButton* m_choice;
    LayerChart* m_chart;
    QLabel* m_note = mutedLabel();
    std::string m_chosen;  // a class; the model's layers stand in for one that is not there
};

}  // namespace roofwalk
