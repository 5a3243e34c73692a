#pragma once

#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/stat_tiles.h"
#include "widgets/common/text_block.h"
#include "widgets/compare/difference_list.h"
#include "widgets/compare/step_stack.h"

namespace roofwalk {

// What changed between the baseline and the open run.
class CompareView : public DocumentView {
public:
    explicit CompareView(Document& document);

private:
    static constexpr std::size_t kMostModuleRows = 10;
    static constexpr std::size_t kMostOpRows = 60;

    void showSnapshot() override;
    void showSelection() override;

    QWidget* makeContent();
    std::optional<EmptyReason> whyNoComparison();
    void showWords(const Comparison& comparison);
    void saveMarkdown();

    ElidedLabel* m_runs = new ElidedLabel(&Theme::muted);
    TextBlock* m_words = new TextBlock("Comparison", 2);
    StatTiles* m_figures = new StatTiles("Totals", StatTiles::Look::Cards);
    DifferenceList* m_findings = new DifferenceList("Change by finding", "Finding");
    TextBlock* m_predicted = new TextBlock("Predicted against measured");
    DifferenceList* m_categories = new DifferenceList("Change by category", "Category");
    DifferenceList* m_modules = new DifferenceList("Change by module", "Module", kMostModuleRows);
    DifferenceList* m_ops = new DifferenceList("Change by op", "Op", kMostOpRows);
    TextBlock* m_basis = new TextBlock("Basis");
    StepStack* m_steps;
    Card* m_stepsCard;
    EmptyState* m_empty;
};

}  // namespace roofwalk
