#pragma once

#include "analysis/layout/memory_stack.h"
#include "widgets/canvas/bar_canvas.h"

namespace roofwalk {

// One pool's allocated memory over time as stacked bands, under what is reserved and the capacity.
class MemoryChart : public BarCanvas {
public:
    explicit MemoryChart(std::function<void(MemoryPoint)> picked);

    // May be null. The zoom stays for as long as the run does.
    void setStack(std::shared_ptr<const MemoryStack> stack);
    void setMarked(MemoryPoint point);
    // What lies outside these is veiled.
    void setRanges(std::vector<TimeRange> ranges);
    const std::vector<TimeRange>& ranges() const { return m_ranges; }
    void setFailures(std::vector<MemoryPoint> failures);
    void reveal(MemoryPoint point);

    std::optional<Hover> hoverAt(QPointF point) const override;

private:
    void paintBars(QPainter& painter, BarPainter& bars) override;
    void paintOverlay(QPainter& painter) const override;
    void click(QPointF point) override;
    void doubleClick(QPointF) override { showAll(); }

    QRect plotArea() const;
    int yOf(Bytes bytes) const;
    void paintByteAxis(QPainter& painter) const;
    void paintBands(QPainter& painter) const;
    void paintCapacity(QPainter& painter) const;
    void paintVeil(QPainter& painter) const;

    std::function<void(MemoryPoint)> m_picked;
    std::shared_ptr<const MemoryStack> m_stack;
    std::optional<MemoryPoint> m_marked;
    std::vector<TimeRange> m_ranges;
    std::vector<MemoryPoint> m_failures;
};

}  // namespace roofwalk
