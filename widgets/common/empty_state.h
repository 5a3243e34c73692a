#pragma once

#include <QWidget>

#include "model/document.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// Why a view has nothing to show, and what to do about it.
struct EmptyReason {
    QString title;
    QString advice;
    QString remedy;  // a button's text, if one click helps
    Callback runRemedy;
};

// Tells apart "hidden by the search", "outside the range" and "not in this trace". Nothing when
// there are ops to show.
std::optional<EmptyReason> whyNoOps(Document& document);

// Nothing when the run supports all that a view `needs`.
std::optional<EmptyReason> whyUnsupported(const Document& document, Capabilities needs);

// Shows `content`, or in its place the reason that there is none.
class EmptyState : public QWidget {
public:
    explicit EmptyState(QWidget* content);

    void setReason(std::optional<EmptyReason> reason);

private:
    QWidget* m_content;
    QWidget* m_notice = new QWidget;
    QLabel* m_title = plainLabel({}, uiFont(1.1, QFont::DemiBold));
    QLabel* m_advice = mutedLabel();
    QToolButton* m_remedy;
    Callback m_runRemedy;
};

}  // namespace roofwalk
