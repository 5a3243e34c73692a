#pragma once

#include "analysis/report/pages/run_figures.h"
#include "model/document.h"
#include "widgets/common/item_canvas.h"
#include "widgets/common/rich_text.h"

namespace roofwalk {

// Each step's window on the GPU, split into work and the causes of idle time, with a mark above
// a step that is not like the rest. A click shows that step alone, and another shows all again.
class StepChart : public ItemCanvas {
public:
    explicit StepChart(Document& document);

    void showSteps();
    // The colours and marks that are in use.
    RichText legend() const;

    int itemCount() const override { return static_cast<int>(m_columns.size()); }
    QRectF itemRect(int item) const override;
    QString describe(int item) const override;

private:
    // Where a column holds several steps, the last of these that any of them has.
    enum class Oddity : std::uint8_t { None, LeftOut, Slow, Cold };

    // One step, or the mean of several when there are too many to draw.
    struct Column {
        StepRange steps;
        Nanos time{};
        std::vector<TimePart> parts;
        Oddity oddity = Oddity::None;
        std::string states;  // "decode, slow"
    };

    static Oddity oddityOf(const StepTiming& step);
    static std::pair<QString, QColor> markOf(Oddity oddity);
    Column columnOf(std::span<const StepStats* const> steps) const;

    void paintItem(QPainter& painter, int item) const override;
    void paintColumn(QPainter& painter, const Column& column, const QRectF& bar) const;
    void paintAround(QPainter& painter) const override;
    void activate(int item) override;
    QRectF plotArea() const;

    Document& m_document;
    std::vector<Column> m_columns;
    Nanos m_axisTop{};
};

}  // namespace roofwalk
