#pragma once

#include "widgets/common/card.h"
#include "widgets/common/document_view.h"
#include "widgets/common/empty_state.h"
#include "widgets/common/text_block.h"
#include "widgets/ranks/bandwidth_chart.h"
#include "widgets/ranks/heat_map.h"

namespace roofwalk {

// Whether communication is slow or one rank is late, when a folder of ranks is open.
class RanksView : public DocumentView {
public:
    explicit RanksView(Document& document);

private:
    void showSnapshot() override;
    void showWords(const Ranks& ranks);

    TextBlock* m_words = new TextBlock("Stragglers", 2);
    HeatMap* m_heatMap;
    BandwidthChart* m_bandwidth;
    EmptyState* m_empty = nullptr;
};

}  // namespace roofwalk
