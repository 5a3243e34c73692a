#pragma once

#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/stat_tiles.h"
#include "widgets/common/text_block.h"
#include "widgets/compare/difference_list.h"

namespace roofwalk {

// What changed between the baseline and the open run.
class CompareView : public DocumentView {
public:
    explicit CompareView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;

    QWidget* makeContent();
    std::optional<EmptyReason> whyNoComparison();
    void showWords(const Comparison& comparison);
    void saveMarkdown();

    ElidedLabel* m_runs = new ElidedLabel(&Theme::muted);
    TextBlock* m_words = new TextBlock("Comparison", 2);
    StatTiles* m_figures = new StatTiles("Totals", StatTiles::Look::Cards);
    DifferenceList* m_findings = new DifferenceList("Change by finding");
    TextBlock* m_predicted = new TextBlock("Predicted against measured");
    DifferenceList* m_categories = new DifferenceList("Change by category");
    DifferenceList* m_modules = new DifferenceList("Change by module");
    DifferenceList* m_ops = new DifferenceList("Change by op");
    EmptyState* m_empty;
};

}  // namespace roofwalk
