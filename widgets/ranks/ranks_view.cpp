#include "widgets/ranks/ranks_view.h"

#include "analysis/ranks/aligned.h"
#include "widgets/commands/files.h"
#include "widgets/commands/selection_menu.h"

namespace roofwalk {

RanksView::RanksView(Document& document)
    : DocumentView(document),
      m_heatMap(new HeatMap(document, [this](std::size_t collective) { choose(collective); })),
      m_collective(new CollectivePanel(document,
                                       [this](int step) {
                                           const std::size_t count = m_ranks->collectives.size();
                                           choose((*m_chosen + count + step) % count);
                                       })),
      m_bandwidth(new BandwidthChart(document)) {
    auto* content = new QWidget;
    QVBoxLayout* page = addScrollingPage(columnLayout(content), 12, 12);
    page->addWidget(m_words);
    page->addWidget(new Card(
        "Waiting in each collective. Click a column to see it below, or a name to open that rank.",
        m_heatMap));
    page->addWidget(new Card("One collective on every rank, aligned at its end", m_collective));
    page->addWidget(
        new Card("Bus bandwidth against message size, without the waiting", m_bandwidth));
    page->addStretch();
    m_empty = new EmptyState(content);
    columnLayout(this)->addWidget(m_empty);
    m_collective->canvas().addMoveActions(*this);
    addSelectionMenu(m_heatMap, document);
    addSelectionMenu(&m_collective->canvas(), document);
    connect(&document, &Document::profileChanged, this, [this] { m_collective->forget(); });
}

void RanksView::showSnapshot() {
    const std::optional<Peers>& peers = document().profile().peers;
    if (!peers) {
        const bool communicates =
            std::ranges::any_of(document().profile().groups, [](const OpGroup& group) {
                return group.collective || group.kind == Kind::Communication;
            });
        return m_empty->setReason(
            EmptyReason{communicates ? "Is communication slow, or is one rank late?"
                                     : "This run has no collectives",
                        QString(communicates ? "One rank's trace cannot tell."
                                             : "This view is for a job on several GPUs.") +
                            " Open a folder that holds a trace of each rank.",
                        "Open folder…", [this] { askToOpenFolder(this, document()); }});
    }
    m_empty->setReason(std::nullopt);
    if (std::exchange(m_ranks, peers->all) != peers->all) {
        m_chosen = costliestCollective(*m_ranks, [](std::size_t) { return true; });
        m_followed = {};
    }
    m_collective->parentWidget()->setVisible(m_chosen.has_value());
    showWords(*peers->all);
    m_heatMap->setRanks(peers->all);
    m_bandwidth->setRanks(*peers->all);
    m_bandwidth->parentWidget()->setVisible(m_bandwidth->itemCount() > 0);
}

void RanksView::showSelection() {
    if (!document().profile().peers) return;
    if (std::exchange(m_followed, document().selection()) != document().selection()) {
        if (const std::optional<std::size_t> selected = selectedCollective(*m_ranks))
            m_chosen = selected;
    }
    m_heatMap->setChosen(m_chosen);
    if (m_chosen) m_collective->showCollective(*m_chosen);
}

void RanksView::choose(std::size_t collective) {
    m_chosen = collective;
    const EventId event = openEventOf(m_ranks->collectives[collective]);
    m_followed =
        event == kNone<EventId> ? Selection{} : selectionOfEvent(document().profile(), event);
    if (m_followed == document().selection()) return showSelection();
    document().select(m_followed);
}

EventId RanksView::openEventOf(const MatchedCollective& matched) const {
    const GpuEvents& gpu = document().profile().trace.gpu;
    const std::optional<std::int64_t> device = document().query().window.device;
    for (const MatchedCollective::Part& part : matched.parts) {
        const RankStats& rank = m_ranks->ranks[part.rank];
        if (!isInOpenFile(document(), rank) || (device && rank.device && rank.device != device))
            continue;
        // The file may have changed since the ranks were read.
        if (indexOf(part.event) < gpu.size() && gpu.duration(part.event) == part.duration)
            return part.event;
    }
    return kNone<EventId>;
}

// Of several, the one on show, else the one with the most waiting.
std::optional<std::size_t> RanksView::selectedCollective(const Ranks& ranks) const {
    const Profile& profile = document().profile();
    const Selection& selection = document().selection();
    std::vector<bool> isOpen;
    for (const RankStats& rank : ranks.ranks) isOpen.push_back(isInOpenFile(document(), rank));
    const auto isSelected = [&](const MatchedCollective::Part& part) {
        if (!isOpen[part.rank] || indexOf(part.event) >= profile.links.size()) return false;
        const EventLinks& links = profile.links[part.event];
        return selection.call == kNone<CallId> ? selection.contains(profile, links.path)
                                               : selection.call == links.call;
    };
    const auto holdsSelected = [&](std::size_t row) {
        return std::ranges::any_of(ranks.collectives[row].parts, isSelected);
    };
    return m_chosen && holdsSelected(*m_chosen) ? m_chosen
                                                : costliestCollective(ranks, holdsSelected);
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
