#pragma once

#include "analysis/ranks/ranks.h"
#include "model/document.h"
#include "widgets/canvas/plot_frame.h"
#include "widgets/common/item_canvas.h"

namespace roofwalk {

// Bus bandwidth of the transfers alone against message size, under the interconnect's rate. A
// click selects the open rank's collectives of that type and size.
class BandwidthChart : public ItemCanvas {
public:
    explicit BandwidthChart(Document& document);
    void setRanks(const Ranks& ranks);

    int itemCount() const override { return static_cast<int>(m_points.size()); }
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    void paintEvent(QPaintEvent* event) override;
    void paintItem(QPainter& painter, int item) const override;
    void paintAround(QPainter& painter) const override;
    void activate(int item) override;
    void paintAxes(QPainter& painter) const;
    PlotFrame frame() const;

    Document& m_document;
    std::vector<TransferStats> m_points;  // those with a size and a bandwidth, longest first
    std::optional<double> m_link;
    QRectF m_decades;
};

}  // namespace roofwalk
