#include "widgets/ranks/collective_panel.h"

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/ranks/aligned.h"

namespace roofwalk {
namespace {

struct LateRankReading {
    std::shared_ptr<const Excerpt> excerpt;
    std::string failure;  // if there is none
};

// "Collective 3 of 8: allreduce, 1.00 MB, in step 5."
std::string collectiveTitle(const Ranks& ranks, std::size_t row) {
    const MatchedCollective& matched = ranks.collectives[row];
    std::string title = "Collective " + formatCount(static_cast<std::int64_t>(row) + 1) + " of " +
                        formatCount(std::ssize(ranks.collectives)) + ": " + matched.collective.name;
    if (matched.collective.bytes) title += ", " + formatBytes(*matched.collective.bytes);
    if (matched.step) title += ", in step " + std::to_string(*matched.step);
    return title + ".";
}

}  // namespace

bool isInOpenFile(const Document& document, const RankStats& rank) {
    const std::vector<RankStats>& ranks = document.profile().peers->all->ranks;
    const std::int64_t number = document.source().rank.value_or(ranks.front().rank);
    const auto open = std::ranges::find(ranks, number, &RankStats::rank);
    return open != ranks.end() && open->file == rank.file;
}

CollectivePanel::CollectivePanel(Document& document, const std::function<void(int)>& onStep)
    : m_document(document),
      m_canvas(new ExcerptCanvas("collective on every rank",
                                 [](std::optional<ExcerptCanvas::Place>) {})) {
    QHBoxLayout* heading = rowLayout(nullptr, 2);
    heading->addWidget(m_words, 1, Qt::AlignVCenter);
    heading->addWidget(iconButton(Glyph::Back, "Previous collective", [onStep] { onStep(-1); }));
    heading->addWidget(iconButton(Glyph::Forward, "Next collective", [onStep] { onStep(1); }));
    QVBoxLayout* layout = columnLayout(this, 2);
    layout->addLayout(heading);
    layout->addWidget(m_canvas);
    document.watch(m_reading);
}

void CollectivePanel::showCollective(std::size_t row) {
    const std::shared_ptr<const Ranks>& ranks = m_document.profile().peers->all;
    if (std::exchange(m_row, row) != row) {
        m_canvas->setExcerpts(
            {std::make_shared<const Excerpt>(collectiveOnRanks(*ranks, ranks->collectives[row]))});
        m_canvas->showAll();
        readLateRank(ranks, row);
    }
    showWords();
}

void CollectivePanel::forget() {
    m_reading.cancelQuietly();
    m_row.reset();
    m_canvas->setExcerpts({});
}

// Only the ranks' digests are in memory, so another rank's trace is read again, and not kept.
void CollectivePanel::readLateRank(const std::shared_ptr<const Ranks>& ranks, std::size_t row) {
    const MatchedCollective& matched = ranks->collectives[row];
    m_note.clear();
    if (matched.longestWait() == Nanos{}) return m_reading.cancel();
    const RankStats& late = ranks->ranks[matched.parts[matched.last].rank];
    const auto open = isInOpenFile(m_document, late) ? m_document.breakdown().profile : nullptr;
    const Source source{.path = late.file, .rulesFile = m_document.source().rulesFile};
    if (!open) m_note = "Reading its trace…";
    m_reading.start(
        [ranks, row, open, source](const Job& job) -> LateRankReading {
            try {
                const std::shared_ptr<const Profile> profile = open ? open : openRun(source, job);
                auto excerpt = lateRankExcerpt(*profile, *ranks, ranks->collectives[row], job);
                if (!excerpt) return {nullptr, "Its trace has changed. Reload to see what it did."};
                return {std::make_shared<const Excerpt>(std::move(*excerpt)), {}};
            } catch (const Error& error) {
                return {nullptr, error.what()};
            }
        },
        [this](LateRankReading reading) {
            m_note = std::move(reading.failure);
            if (reading.excerpt)
                m_canvas->setExcerpts({m_canvas->excerpts().front(), reading.excerpt});
            showWords();
        });
}

void CollectivePanel::showWords() {
    const Ranks& ranks = *m_document.profile().peers->all;
    const MatchedCollective& matched = ranks.collectives[*m_row];
    const Prose arrival =
        matched.longestWait() == Nanos{}
            ? Prose("All ranks came together")
            : prose("Rank {} came last, {} after the first",
                    std::to_string(ranks.ranks[matched.parts[matched.last].rank].rank),
                    matched.longestWait());
    m_words->setContent(
        rich::text(prose("{} {}, and the transfer took {}. ", collectiveTitle(ranks, *m_row),
                         arrival, matched.transfer())) +
        rich::muted(m_note));
}

}  // namespace roofwalk
