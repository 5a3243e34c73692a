#pragma once

#include "analysis/ranks/ranks.h"
#include "widgets/canvas/excerpt_canvas.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// One collective on every rank, aligned at its end, over what the rank that came last was doing.
class CollectivePanel : public QWidget {
public:
    // `onStep` gets -1 for the collective before, and 1 for the next.
    CollectivePanel(Document& document, const std::function<void(int)>& onStep);

    ExcerptCanvas& canvas() { return *m_canvas; }
    // A row of the open run's Ranks::collectives.
    void showCollective(std::size_t row);
    void forget();

private:
    void readLateRank(const std::shared_ptr<const Ranks>& ranks, std::size_t row);
    void showWords();

    Document& m_document;
    ExcerptCanvas* m_canvas;
    TextBlock* m_words = new TextBlock("Chosen collective");
    std::optional<std::size_t> m_row;
    std::string m_note;  // on the late rank's trace
    JobRunner m_reading;
};

// Whether the open profile holds this rank's events. A file of merged ranks holds several.
bool isInOpenFile(const Document& document, const RankStats& rank);

}  // namespace roofwalk
