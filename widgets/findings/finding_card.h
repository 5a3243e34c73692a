#pragma once

#include <QBoxLayout>
#include <QFrame>

#include "model/document.h"

namespace roofwalk {

// One finding in full. A click anywhere on it selects its ops.
class FindingCard : public QFrame {
public:
    FindingCard(Document& document, std::size_t row);

    std::size_t row() const { return m_row; }

private:
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

    Document& m_document;
    std::size_t m_row;
    QBoxLayout* m_paths;
};

}  // namespace roofwalk
