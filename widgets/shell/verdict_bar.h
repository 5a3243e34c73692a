#pragma once

#include "widgets/common/document_view.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

class SpanBar;

// The verdict and its outlook, beside the split of the span that it rests on.
class VerdictBar : public DocumentView {
public:
    explicit VerdictBar(Document& document);

private:
    void showSnapshot() override;
    void resizeEvent(QResizeEvent* event) override;
    void showHeadline();

    TextBlock* m_sentence = new TextBlock("Verdict", 0);
    SpanBar* m_span;
};

}  // namespace roofwalk
