#pragma once

#include "model/document.h"
#include "widgets/common/bar_list.h"
#include "widgets/common/card.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// The critical path, summed by what it runs through, or why there is none.
class PathCard : public Card {
public:
    explicit PathCard(Document& document);

    void showPath();

private:
    PathCard(Document& document, BarList* parts);

    Document& m_document;
    BarList* m_parts;
    TextBlock* m_note = new TextBlock("Note on the critical path");
};

}  // namespace roofwalk
