#include "widgets/commands/choose_rank.h"

#include "analysis/ranks/ranks.h"
#include "widgets/common/controls.h"
#include "widgets/ranks/heat_map.h"

namespace roofwalk {

QString rankButtonText(const Document& document) {
    const std::optional<Peers>& peers = document.profile().peers;
    if (!peers) return {};
    for (const RankStats& rank : peers->all->ranks) {
        if (isOpenRank(document, rank)) return QString("Rank: %1").arg(rank.rank);
    }
    return "Rank: all";
}

void fillRankMenu(QMenu* menu, Document& document) {
    const std::optional<Peers>& peers = document.profile().peers;
    if (!peers) return;
    if (!peers->rank) {
        addMenuChoice(menu, "All ranks", !document.query().window.device,
                      [&document] { document.setDevice({}); });
    }
    for (const RankStats& rank : peers->all->ranks) {
        const bool isLate = std::ranges::count(peers->stragglers, rank.rank) > 0;
        const bool isOpen = isOpenRank(document, rank);
        addMenuChoice(menu, QString("Rank %1").arg(rank.rank) + (isLate ? "\tlate" : ""), isOpen,
                      [&document, rank, isOpen] {
                          // A reload may have brought another run while the menu was open.
                          if (!isOpen && document.isOpen() && document.profile().peers)
                              openRank(document, rank);
                      });
    }
}

}  // namespace roofwalk
