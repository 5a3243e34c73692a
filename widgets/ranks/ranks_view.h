#pragma once

#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/ranks/bandwidth_chart.h"
#include "widgets/ranks/collective_panel.h"
#include "widgets/ranks/heat_map.h"

namespace roofwalk {

// Whether communication is slow or one rank is late, when a folder of ranks is open.
class RanksView : public DocumentView {
public:
    explicit RanksView(Document& document);

private:
    void showSnapshot() override;
    void showSelection() override;
    void showWords(const Ranks& ranks);

    void choose(std::size_t collective);
    // Its kernel in the open run; kNone if the open rank had no part in it.
    EventId openEventOf(const MatchedCollective& matched) const;
    std::optional<std::size_t> selectedCollective(const Ranks& ranks) const;

    TextBlock* m_words = new TextBlock("Stragglers", 2);
    HeatMap* m_heatMap;
    CollectivePanel* m_collective;
    BandwidthChart* m_bandwidth;
    EmptyState* m_empty = nullptr;

    std::shared_ptr<const Ranks> m_ranks;  // on show; opening another of them keeps the choice
    std::optional<std::size_t> m_chosen;   // row of their collectives
    Selection m_followed;                  // that the choice already answers to
};

}  // namespace roofwalk
