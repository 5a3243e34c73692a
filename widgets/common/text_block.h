#pragma once

#include <QTextBrowser>

#include "widgets/common/controls.h"
#include "widgets/common/rich_text.h"

class QTextTable;

namespace roofwalk {

// Invisible. A TextBlock puts it where no line may end, and leaves it out of what is copied.
inline constexpr QChar kWordJoiner{0x2060};

// A thin line under each row, in place of Qt's double borders.
void ruleTable(QTextTable& table);

// Selectable rich text that wraps, and is exactly as tall as it needs to be.
class TextBlock : public QTextBrowser {
public:
    // `inset` pixels stay clear on each side.
    explicit TextBlock(const QString& name, int inset = 6);

    // A link for the next setContent(). No link leads anywhere but to its callback.
    RichText link(RichText inner, Callback run);
    void setContent(const RichText& content);  // hides the block if there is none
    // For a click that neither follows a link nor selects text, and before a context menu.
    void onClick(Callback run);

    QSize minimumSizeHint() const override { return {em(4), 0}; }
    QSize sizeHint() const override { return minimumSizeHint(); }

protected:
    QMimeData* createMimeDataFromSelection() const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::vector<Callback> m_links;
    std::vector<Callback> m_nextLinks;
    Callback m_onClick;
    RichText m_content;
};

}  // namespace roofwalk
