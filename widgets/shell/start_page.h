#pragma once

#include <QFrame>

#include "model/document.h"
#include "widgets/common/card.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// What the window shows with no run open: where to drop one, recent files, the sample, and how to
// record a trace.
class StartPage : public QWidget {
public:
    explicit StartPage(Document& document);

    void setDropping(bool dropping);  // a file is held over the window

private:
    void showEvent(QShowEvent* event) override;
    void showContent();

    Document& m_document;
    QFrame* m_dropZone = new QFrame;
    TextBlock* m_recent = new TextBlock("Recent files");
    TextBlock* m_snippet = new TextBlock("Recording snippet");
};

}  // namespace roofwalk
