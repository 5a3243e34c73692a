#pragma once

#include <QFrame>

#include "model/document.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// A failure, what became of the notes, or where an export went. It blocks nothing, and stays until
// it is closed or another run opens.
class MessageBar : public QFrame {
public:
    explicit MessageBar(Document& document);

private:
    void showMessage(const RichText& message, const char* look, const QIcon& icon);

    QLabel* m_icon = new QLabel;
    TextBlock* m_text = new TextBlock("Message");
};

}  // namespace roofwalk
