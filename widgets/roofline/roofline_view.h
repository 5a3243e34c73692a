#pragma once

#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/roofline/legend.h"

namespace roofwalk {

class RooflineChart;

// The roofline with its legend, its bandwidth view, and a line on what it leaves out.
class RooflineView : public DocumentView {
public:
    explicit RooflineView(Document& document);

private:
    void showProfile() override;
    void showSnapshot() override;
    void showSelection() override;

    void addChartActions();
    void setMode(PlotMode mode);
    std::optional<EmptyReason> whyNoDots();
    std::string coverage() const;
    std::string noFlopsText() const;
    void showCoverage();
    QImage picture() const;
    void savePng();
    void saveSvg();

    PlotMode m_mode = PlotMode::Compute;
    RooflineChart* m_chart;
    Legend* m_legend;
    QToolButton* m_computeButton;
    QToolButton* m_bandwidthButton;
    EmptyState* m_empty;
    TextBlock* m_coverage = new TextBlock("Coverage", 12);
};

}  // namespace roofwalk
