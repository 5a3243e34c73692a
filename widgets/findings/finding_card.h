#pragma once

#include <QBoxLayout>
#include <QFrame>

#include "model/document.h"
#include "widgets/common/text_block.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

// One finding in full. A click anywhere on it selects its ops.
class FindingCard : public QFrame {
public:
    FindingCard(Document& document, std::size_t row);

    std::size_t row() const { return m_row; }
    void showTick();

private:
    TextBlock& addText(QBoxLayout* layout, const QString& part);
    void addPath(const doc::Part& path);

    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

    Document& m_document;
    std::size_t m_row;
    QBoxLayout* m_paths;
    FixTick* m_tick;
};

}  // namespace roofwalk
