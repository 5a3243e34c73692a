#include "widgets/ranks/ranks_view.h"

#include "widgets/commands/files.h"

namespace roofwalk {

RanksView::RanksView(Document& document)
    : DocumentView(document),
      m_heatMap(new HeatMap(document)),
      m_bandwidth(new BandwidthChart(document)) {
    auto* content = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(content), 12, 12);
    page->addWidget(m_words);
    page->addWidget(new Card("Waiting in each collective. Click to open a rank.", m_heatMap));
    page->addWidget(
        new Card("Bus bandwidth against message size, without the waiting", m_bandwidth));
    page->addStretch();
    m_empty = new EmptyState(content);
    columnLayout(this)->addWidget(m_empty);
}

void RanksView::showSnapshot() {
    const std::optional<Peers>& peers = document().profile().peers;
    if (!peers) {
        return m_empty->setReason(EmptyReason{
            "Is communication slow, or is one rank late?",
            "One rank's trace cannot tell. Open a folder that holds a trace of each rank.",
            "Open folder…", [this] { askToOpenFolder(this, document()); }});
    }
    m_empty->setReason(std::nullopt);
    showWords(*peers->all);
    m_heatMap->setRanks(peers->all);
    m_bandwidth->setRanks(*peers->all);
    m_bandwidth->parentWidget()->setVisible(m_bandwidth->itemCount() > 0);
}

void RanksView::showWords(const Ranks& ranks) {
    RichText words = rich::paragraph(rich::text(strong(ranksHeadline(ranks))), 0);
    for (const Straggler& straggler : ranks.stragglers) {
        const RankStats& rank = ranks.ranks[straggler.rank];
        RichText sentence = rich::text(stragglerText(ranks, straggler) + " ");
        if (!isOpenRank(document(), rank)) {
            sentence += m_words->link(rich::text("Open rank " + std::to_string(rank.rank) + " →"),
                                      [this, rank] { openRank(document(), rank); });
        }
        words += rich::paragraph(sentence);
    }
    for (const Warning& warning : ranks.warnings) {
        words += rich::paragraph(rich::colored(rich::text(warning.message), theme().warning), 3);
    }
    m_words->setContent(words);
}

}  // namespace roofwalk
