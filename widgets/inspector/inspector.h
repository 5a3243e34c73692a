#pragma once

#include "widgets/common/bar_list.h"
#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/stat_tiles.h"
#include "widgets/common/text_block.h"
#include "widgets/inspector/call_list.h"
#include "widgets/inspector/histogram.h"
#include "widgets/inspector/stack_list.h"
#include "widgets/inspector/triton_source_view.h"

namespace roofwalk {

// All that is known of the selection: one op group, several, or a finding. With nothing selected,
// the run and its longest ops. Its sections are made once, and shown when they have content.
class Inspector : public DocumentView {
public:
    explicit Inspector(Document& document);

    // The table lists the longest ops, so beside it the inspector does not.
    void setBesideTable(bool isBeside);

private:
    using Groups = std::span<const GroupStats* const>;

    void showSelection() override;
    void showScenario() override;
    void showHeading(Groups groups);
    void showFigures(Groups groups);
    void showNote();
    void showRelatedFindings();
    void showStacks();
    void showOps(Groups groups);
    void showOneGroup(const GroupStats* stats);
    const Finding* selectedFinding() const;

    std::vector<PathId> m_paths;  // selected, and in the breakdown
    StackList::Options m_stackOptions;
    Selection m_shown;
    bool m_isBesideTable = false;

    QScrollArea* m_scroller;
    TextBlock* m_heading = new TextBlock("Selection");
    StatTiles* m_figures = new StatTiles("Selection's figures", StatTiles::Look::Compact);
    TextBlock* m_note = new TextBlock("Note on the selection");
    TextBlock* m_findings = new TextBlock("Findings on the selection");
    TextBlock* m_whatIf = new TextBlock("What if");
    StackList* m_stack;
    TextBlock* m_stackNote = new TextBlock("Call stack options");
    TextBlock* m_advice = new TextBlock("Evidence and advice");
    BarList* m_ops = new BarList("Longest ops");
    TextBlock* m_memory = new TextBlock("Memory");
    TextBlock* m_kernels = new TextBlock("Kernels");
    TritonSourceView* m_source;
    TextBlock* m_inputs = new TextBlock("Inputs");
    TextBlock* m_cost = new TextBlock("Cost");
    Histogram* m_histogram;
    TextBlock* m_spread = new TextBlock("Spread of call times");
    CallList* m_calls = new CallList(document());
    TextBlock* m_about = new TextBlock("About");
};

}  // namespace roofwalk
