#pragma once

#include "widgets/common/bar_list.h"
#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/stat_tiles.h"
#include "widgets/common/text_block.h"
#include "widgets/overview/path_card.h"
#include "widgets/overview/step_chart.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

// The first page: the run's figures, what to fix first, and where the time went.
class OverviewView : public DocumentView {
public:
    explicit OverviewView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;
    void showScenario() override;
    void showFigures();
    void showStepNotes();
    void showTopFindings();

    StatTiles* m_figures = new StatTiles("Figures", StatTiles::Look::Cards);
    StatTiles* m_moreFigures = new StatTiles("More figures", StatTiles::Look::Cards);
    std::vector<TextBlock*> m_findings;
    std::vector<FixTick*> m_ticks;
    std::vector<std::size_t> m_topRows;  // of Findings::ranked: what those two show
    TextBlock* m_allFindings = new TextBlock("All findings");
    TextBlock* m_stepNotes = new TextBlock("Notes on the step");
    TextBlock* m_health = new TextBlock("Trace health");
    BarList* m_categories = new BarList("Time by category", BarList::Bars::Beside);
    TextBlock* m_noCategories = new TextBlock("No categories");
    BarList* m_span = new BarList("Parts of the span", BarList::Bars::Beside);
    StepChart* m_steps;
    TextBlock* m_stepLegend = new TextBlock("Legend of the steps");
    Card* m_categoriesCard;
    Card* m_spanCard;
    Card* m_stepsCard;
    PathCard* m_pathCard;
};

}  // namespace roofwalk
